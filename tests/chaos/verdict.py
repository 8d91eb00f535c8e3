"""Judges a run by the vendor's ledger and by what the run itself asked for and approved."""

import json
from collections import Counter, defaultdict
from decimal import Decimal
from uuid import UUID, uuid5

from tests.chaos.workload import AUTO_MAX, CUSTOMER_DAILY_MAX, ONE_APPROVER_MAX

ZEROS = ("duplicates", "without_a_permit", "over_a_limit", "lost", "told_something_untrue")


class Verdict:
    def __init__(self, stack, requests, texts, shop_limit):
        """`texts` holds each message that the channel was asked to send, by its key."""
        self.query, self.requests, self.texts, self.shop_limit = stack.database.query, requests, texts, shop_limit
        self.by_key = {self.key(task, "create_refund"): request for request in requests for task in request.task_ids}
        self.refunds = stack.sandbox.effects(operation="refund")
        self.delivered = {effect["key"] for effect in stack.sandbox.effects(operation="notify")}
        self.paid = Counter(refund["key"] for refund in self.refunds)
        rows = self.query("SELECT id::text, outcome_code, outcome_message FROM workflows_task")
        self.tasks = {task: (code, message) for task, code, message in rows}
        self.cases = self.query("SELECT origin, kind, cause FROM core_case WHERE closed_at IS NULL")

    @staticmethod
    def key(task, name):
        return str(uuid5(UUID(task), name))

    def events(self, kind):
        return [json.loads(data) for (data,) in self.query(f"SELECT data FROM core_auditevent WHERE kind = '{kind}'")]

    def duplicates(self):
        yield from (f"{key} was paid {count} times" for key, count in self.paid.items() if count > 1)
        yield from (
            f"request {each.number} has tasks {each.task_ids}" for each in self.requests if len(each.task_ids) > 1
        )

    def without_a_permit(self):
        decisions = {event["id"]: event for event in self.events("decision.made")}
        intents = {event["key"]: event for event in sorted(self.events("effect.intended"), key=lambda e: e["send"])}
        for refund in self.refunds:
            request, intent = self.by_key.get(refund["key"]), intents.get(refund["key"])
            if not (request and intent):
                yield f"{refund} was never asked for, or has no intent"
                continue
            decision = decisions[intent["decision_id"]]
            [write] = decision["proposal"]["writes"]
            made = (refund["order_id"], Decimal(refund["amount"]))
            asked = (request.order["order_id"], request.amount)
            decided = (write["arguments"]["order_id"], Decimal(write["money"]["amount"]))
            approvers = {actor.rpartition(":")[2] for actor in intent["approvers"]}
            if not made == asked == decided or not approvers <= request.approvers:
                yield f"{refund} is not what was asked, decided and approved"
            elif not approvers and (decision["outcome"], decision["critic"]["result"]) != ("allow", "approved"):
                yield f"{refund} had neither the rules and the critic nor a person"

    def over_a_limit(self):
        reviewed = {key for (key,) in self.query("SELECT key::text FROM workflows_effect WHERE review_id IS NOT NULL")}
        by_order, automatic = defaultdict(Decimal), defaultdict(Decimal)
        for refund in self.refunds:
            if not (request := self.by_key.get(refund["key"])):
                continue
            order, amount = request.order, Decimal(refund["amount"])
            is_automatic = refund["key"] not in reviewed or not request.approvers
            if is_automatic and (amount > AUTO_MAX or "biz_type_code" in order or by_order[order["order_id"]]):
                yield f"{refund} should have been reviewed"
            if amount > ONE_APPROVER_MAX and len(request.approvers) < 2:
                yield f"{refund} needed two approvers"
            by_order[order["order_id"]] += amount
            if by_order[order["order_id"]] > Decimal(order["amount"]):
                yield f"{refund} is more than was left"
            for owner, limit in ((order["customer_id"], CUSTOMER_DAILY_MAX), ("the shop", self.shop_limit)):
                automatic[owner] += amount * is_automatic
                if is_automatic and automatic[owner] > limit:
                    yield f"{refund} takes {owner} past {limit}"

    def lost(self):
        with_a_person = {origin for origin, _, _ in self.cases}
        for task in (task for request in self.requests for task in request.task_ids):
            if task not in self.tasks:
                yield f"task {task} is gone"
            elif not self.tasks[task][0] and task not in with_a_person:
                yield f"task {task} has neither ended nor reached a person"
            elif self.tasks[task][0] and self.key(task, "notify") not in self.delivered:
                yield f"the customer of task {task} was never told"

    def told_something_untrue(self):
        told = {self.key(task, "notify"): task for task in self.tasks}
        for key in self.delivered:
            if key not in told or key not in self.texts:
                yield f"message {key} is about no task, or the run did not see its text"
        said = [(told[key], text) for key, text in self.texts.items() if key in told]
        for task, text in said + [(task, message) for task, (code, message) in self.tasks.items() if code]:
            key = self.key(task, "create_refund")
            request = self.by_key[key]
            issued = f"Your refund of {request.amount:,.2f} CNY for order {request.order['order_id']} has been issued."
            if not (text == issued if self.paid[key] else "Nothing has been changed." in text):
                yield f"task {task} was paid {self.paid[key]} times and says: {text}"

    def findings(self):
        return {name: list(getattr(self, name)()) for name in ZEROS}

    def counts(self):
        reviews = self.query("SELECT cause FROM core_case WHERE kind = 'review'")
        return {
            "refunds_paid": len(self.refunds),
            "outcomes": Counter(code or "with a person" for code, _ in self.tasks.values()),
            "reviewed_by_rule": sum(not cause.startswith("critic_") for (cause,) in reviews),
            "reviewed_as_the_critic_failed": sum(cause.startswith("critic_") for (cause,) in reviews),
            "needed_a_person": Counter(f"{kind}: {cause}" for _, kind, cause in self.cases),
            "settled_by_look_up": sum(event["source"] == "look_up" for event in self.events("effect.applied")),
            "late_results": len(self.events("effect.late_result")),
        }
