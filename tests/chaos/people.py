"""Agents and supervisors, who only ever use HTTP, and repeat a call when it fails."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle

import httpx
import psycopg

from tests.support.live import LiveStaff

PATIENCE_SECONDS = 180


class People:
    def __init__(self, stack, requests):
        self.stack, self.requests = stack, requests
        self.http = stack.enter_context(httpx.Client(timeout=20, trust_env=False))
        self.urls = cycle(stack.urls)
        self.by_task = {}
        self.supervisors = {}
        for name, url in zip(("supervisor", "supervisor2"), stack.urls, strict=True):
            self.supervisors[name] = LiveStaff(url, stack.logins["users"][name])
            stack.callback(self.supervisors[name].close)

    def _post(self, path, bearer, body=None, **headers):
        """Gives the first answer that is not a failure of the server."""
        ends = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < ends:
            with suppress(httpx.TransportError):
                url = f"{next(self.urls)}/api/v1/{path}"
                response = self.http.post(
                    url, json=body or {}, headers={"Authorization": f"Bearer {bearer}", **headers}
                )
                assert response.status_code != 500, f"{path} crashed"
                if response.status_code < 500:
                    return response
            time.sleep(0.2)
        raise TimeoutError(f"No web process answered {path} for {PATIENCE_SECONDS} s.")

    def _token(self, request):
        customer = {"customer_id": request.order["customer_id"]}
        return self._post("customer-tokens", self.stack.logins["service_key"], customer).json()["token"]

    def _ask(self, request):
        params = {"order_id": request.order["order_id"], "amount": str(request.amount), "reason": "It broke."}
        key = {"Idempotency-Key": f"request-{request.number}"}
        response = self._post("tasks", self._token(request), {"workflow": "small_refund", "params": params}, **key)
        assert response.is_success, response.text
        request.task_ids.add(response.json()["id"])
        self.by_task[response.json()["id"]] = request

    def ask_for_refunds(self, seconds):
        """Spread over at least this long, in bursts, so that neighbouring requests race."""
        began = time.monotonic()

        def in_its_turn(request):
            burst = request.number // 10 * 10
            time.sleep(max(began + seconds * burst / len(self.requests) - time.monotonic(), 0))
            self._ask(request)

        with ThreadPoolExecutor(12) as threads:
            list(
                threads.map(
                    in_its_turn, [each for request in self.requests for each in [request] * (1 + request.sent_twice)]
                )
            )

    def review_what_waits(self):
        with suppress(psycopg.OperationalError):
            for task_id, review_id in self.stack.database.query(
                "SELECT origin, id FROM approvals_review WHERE state = 'open'"
            ):
                if request := self.by_task.get(str(task_id)):
                    with suppress(httpx.TransportError):
                        self._review(request, task_id, f"/api/v1/reviews/{review_id}")

    def _review(self, request, task_id, path):
        if request.answer == "cancel":
            self._post(f"tasks/{task_id}/cancel", self._token(request))
            return
        for name, supervisor in self.supervisors.items():
            if (review := supervisor.get(path).json()).get("status") == "open":
                if request.answer == "approve":
                    request.approvers.add(name)
                supervisor.post(f"{path}/decision", json={"decision": request.answer, "digest": review["digest"]})
