"""The backtest's part of the policy screen."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.backtest import presenting, starting, summary, wording
from approvals.backtest.figures import Figures
from approvals.backtest.forms import HistoryForm, PeriodForm
from approvals.backtest.history import columns, reading
from approvals.policy.models import PENDING, Policy, PolicyState
from approvals.policy.signing import DRAFT
from core.console.actions import Done, action
from core.console.base import ConsoleAdmin, Context
from core.console.forms import ActionForm
from core.console.lists import page_of
from core.identity.models import User


def _is_draft(policy: Policy, user: User) -> bool:
    return policy.state == PolicyState.DRAFT


def _can_be_shadowed(policy: Policy, user: User) -> bool:
    return policy.state in PENDING and policy.base_id is not None and not starting.is_shadowed(policy)


class Backtesting(ConsoleAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("backtest_template/", "backtest_template", self.backtest_template),
            self.route("<pk>/backtest_cases/", "backtest_cases", self.backtest_cases),
            *super().get_urls(),
        ]

    def backtest_of(self, request: HttpRequest, policy: Policy) -> Context:
        finished, shadow = (presenting.shown(policy, shadow=each) for each in (False, True))
        return {
            "latest_backtest": presenting.latest(policy),
            "backtest_result": finished and presenting.result(finished),
            "shadow_result": shadow and presenting.result(shadow),
        }

    def backtest_template(self, request: HttpRequest, subject: None) -> HttpResponse:
        headers = {"Content-Disposition": 'attachment; filename="past-refunds.csv"'}
        return HttpResponse(columns.template(), "text/csv; charset=utf-8", headers=headers)

    def backtest_cases(self, request: Any, policy: Policy) -> HttpResponse:
        is_shadow, chosen = "shadow" in request.GET, request.GET.get("show", "")
        backtest = presenting.shown(policy, shadow=is_shadow)
        context: Context = {"title": _("Cases in shadow mode") if is_shadow else _("Cases of the backtest")}
        if backtest:
            figures, rows = Figures.model_validate(backtest.figures), backtest.cases.order_by("pk")
            tabs = [(code, wording.move(code), tally.requests) for code, tally in wording.moves(figures)]
            if figures.rejected.requests:
                tabs.append(("rejected", _("Rejected or changed by a reviewer"), figures.rejected.requests))
            if chosen == "rejected":
                rows = rows.filter(rejected=True)
            elif chosen in figures.moves:
                rows = rows.filter(move=chosen)
            page = page_of(request, rows)
            cases = presenting.cases(backtest, page.rows, request.user)
            context |= {"page": page, "cases": cases, "tabs": tabs, "chosen": chosen}
            context["compared"] = summary.compared(summary.of(backtest))
        return self.render(request, "approvals/backtest/cases.html", policy, context)

    @action(
        gettext_lazy("Backtest another period"), DRAFT, form=PeriodForm, when=_is_draft, own_page=True, beside_part=True
    )
    def backtest(self, form: PeriodForm) -> Done:
        since, until = form.period()
        starting.over_a_period(form.subject, since=since, until=until, threshold=form.threshold, by=form.user)
        return Done(_("The backtest has started."))

    @action(
        gettext_lazy("Backtest past refunds from a file"),
        DRAFT,
        form=HistoryForm,
        when=_is_draft,
        own_page=True,
        beside_part=True,
    )
    def backtest_file(self, form: HistoryForm) -> Done:
        file, options = form.cleaned_data["file"], {k: form.cleaned_data[k] for k in ("date_order", "decimal_mark")}
        refunds, ignored = reading.read(file, file.name, form.subject.document, **options)
        starting.over_a_history(form.subject, refunds, threshold=form.threshold, by=form.user)
        message = _("The backtest of %(requests)s has started.") % {"requests": wording.requests(len(refunds))}
        if ignored:
            message += " " + _("These columns were not used: %(columns)s.") % {"columns": _(", ").join(ignored[:30])}
        return Done(message)

    @action(gettext_lazy("Start shadow mode"), DRAFT, when=_can_be_shadowed, beside_part=True)
    def start_shadow(self, form: ActionForm) -> Done:
        starting.start_shadow(form.subject, by=form.user)
        return Done(_("Shadow mode is on. It changes nothing for any customer."))

    @action(
        gettext_lazy("Stop shadow mode"),
        DRAFT,
        when=lambda policy, user: starting.is_shadowed(policy),
        beside_part=True,
    )
    def stop_shadow(self, form: ActionForm) -> Done:
        starting.stop_shadow(form.subject, by=form.user)
        return Done(_("Shadow mode is off."))
