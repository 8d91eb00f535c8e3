from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.backtest.on_policy import Backtesting
from approvals.policy import files, progress, signing
from approvals.policy.current import in_force
from approvals.policy.editing.admin import Editing
from approvals.policy.forms import SignForm, WithdrawForm
from approvals.policy.models import Capacity, Policy, PolicyState
from approvals.policy.signing import DRAFT, PENDING, signing_permission
from core.console.actions import Done, action
from core.console.base import Context
from core.console.forms import ActionForm
from core.console.lists import HOME_SIZE, Item, Need, page_of
from core.identity import roles
from core.identity.models import User


def _is(*states: PolicyState) -> Callable[[Policy, User], bool]:
    return lambda policy, user: policy.state in states and not progress.is_overtaken(policy)


def _signing(capacity: Capacity) -> dict[str, Any]:
    def when(policy: Policy, user: User) -> bool:
        return progress.lacks(policy, capacity, user) and not progress.is_overtaken(policy)

    return {"permission": signing_permission(capacity), "form": SignForm, "when": when, "tone": "primary"}


def _is_own_or_draft(policy: Policy, user: User) -> bool:
    return policy.state == PolicyState.DRAFT or (policy.state in PENDING and policy.created_by_id == user.pk)


def _is_put_to_them(policy: Policy, user: User) -> bool:
    return policy.state == PolicyState.SUBMITTED and policy.created_by_id != user.pk


@admin.register(Policy)
class PolicyAdmin(Editing, Backtesting):
    list_template = "approvals/policies.html"
    detail_template = "approvals/policy.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Policy]:
        return progress.loaded()

    def get_urls(self) -> list[URLPattern]:
        return [self.route("<pk>/export/", "export", self.export), *super().get_urls()]

    def listing(self, request: HttpRequest) -> Context:
        return {"page": page_of(request, progress.loaded()), "current": in_force()}

    def detail(self, request: HttpRequest, policy: Policy) -> Context:
        other = progress.compared_with(policy)
        return (
            self.content(request, policy, other)
            | self.backtest_of(request, policy)
            | {
                "policy": policy,
                "other": other,
                "signatures": progress.signatures(policy),
                "overtaken": progress.is_overtaken(policy),
                "withdrawal": progress.withdrawal(policy),
            }
        )

    def versions(self, policy: Policy) -> list[tuple[Any, dict[str, str]]]:
        records = policy.history.select_related("history_user").order_by("history_id")
        return [(each, {_("State"): each.get_state_display()}) for each in records]

    def needs(self, user: User) -> Need | None:
        if not roles.may(user, DRAFT):
            return None
        waiting = progress.waiting_for(user)
        items = [
            Item(f"{each} · {each.get_state_display()}", self.url("change", each), each.note)
            for each in waiting[:HOME_SIZE]
        ]
        empty = (
            _("No policy is waiting for you.")
            if in_force()
            else _("Import a thresholds.yaml to draft the first policy.")
        )
        return Need(_("Policies to sign"), self.url(), len(waiting), items, empty)

    def export(self, request: HttpRequest, policy: Policy) -> HttpResponse:
        headers = {"Content-Disposition": 'attachment; filename="thresholds.yaml"'}
        return HttpResponse(files.write(policy.document), "application/yaml; charset=utf-8", headers=headers)

    @action(gettext_lazy("Submit for signatures"), DRAFT, when=_is(PolicyState.DRAFT), tone="primary")
    def submit(self, form: ActionForm) -> Done:
        signing.submit(form.subject, by=form.user)
        return Done(_("Submitted. Business and legal can now sign it."))

    @action(gettext_lazy("Sign for business"), **_signing(Capacity.BUSINESS))
    def sign_for_business(self, form: SignForm) -> Done:
        return self._sign(form, Capacity.BUSINESS)

    @action(gettext_lazy("Sign for legal"), **_signing(Capacity.LEGAL))
    def sign_for_legal(self, form: SignForm) -> Done:
        return self._sign(form, Capacity.LEGAL)

    @action(gettext_lazy("Withdraw"), DRAFT, form=WithdrawForm, when=_is_own_or_draft, tone="danger")
    def withdraw(self, form: WithdrawForm) -> Done:
        signing.withdraw(form.subject, reason=form.cleaned_data["reason"], by=form.user)
        return Done(_("Withdrawn."))

    @action(gettext_lazy("Decline"), DRAFT, form=WithdrawForm, when=_is_put_to_them, tone="danger")
    def decline(self, form: WithdrawForm) -> Done:
        signing.withdraw(form.subject, reason=form.cleaned_data["reason"], by=form.user)
        return Done(_("Declined."))

    def _sign(self, form: SignForm, capacity: Capacity) -> Done:
        signing.sign(form.subject, capacity=capacity, digest=form.cleaned_data["digest"], by=form.user)
        if form.subject.state == PolicyState.IN_FORCE:
            return Done(_("Signed. This version is now in force."))
        return Done(_("Signed. Nothing changes until the other signer has signed too."))
