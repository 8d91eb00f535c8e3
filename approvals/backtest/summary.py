"""What a backtest found, as it is signed."""

from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from approvals.backtest import starting, wording
from approvals.backtest.figures import Figures
from approvals.backtest.models import Backtest, BacktestState, Source
from approvals.backtest.recorded import Decisions
from approvals.backtest.turns import seize, take_turn
from approvals.policy.document import APPROVER_DAILY_MAX, PolicyDocument
from approvals.policy.models import Policy
from core.errors import Conflict

SMALL = 2000
"""Up to this many decisions are replayed while the person waits."""


def _caps(document: PolicyDocument) -> dict[str, Decimal]:
    signed = {code: document.thresholds_in(code) for code in (document.currency, *document.other_currencies)}
    return {code: Decimal(str(each[APPROVER_DAILY_MAX])) for code, each in signed.items() if APPROVER_DAILY_MAX in each}


def of(backtest: Backtest) -> dict[str, Any]:
    document, base = backtest.policy.document, backtest.policy.base
    zone = document.time_zone
    since, until = (at and f"{at.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" for at in (backtest.since, backtest.until))
    figures = Figures.model_validate(backtest.figures)
    return {
        "source": str(backtest.source),
        "since": since,
        "until": until,
        "time_zone": zone,
        "base": base.number if base else None,
        "cap_differs": _caps(document) != (_caps(base.document) if base else {}),
        "requests": figures.total().requests,
        **figures.model_dump(mode="json", include={"moves", "rejected", "approvers", "lacking"}),
    }


def _is_small(backtest: Backtest) -> bool:
    if backtest.total is not None:
        return backtest.total <= SMALL
    assert backtest.until
    return Decisions(backtest, backtest.until).rows()[: SMALL + 1].count() <= SMALL


def for_signing(policy: Policy) -> dict[str, Any]:
    """The summary of the draft's latest backtest. Nobody signs while a newer one is on its way."""
    backtests = policy.backtests.exclude(source=Source.SHADOW).order_by("-pk")
    latest = backtests.filter(state__in=[*starting.UNDER_WAY, BacktestState.FINISHED]).first()
    backtest = latest or starting.over_the_usual_period(policy)
    if backtest.state == BacktestState.RUNNING and _is_small(backtest):
        while seized := seize(backtest.pk, backtests.filter(state=BacktestState.RUNNING)):
            take_turn(seized)
        backtest.refresh_from_db()
    if backtest.state == BacktestState.FINISHED:
        return of(backtest)
    if latest and backtest.state in starting.UNDER_WAY:
        raise Conflict(_("The backtest is still running. Submit this version when it has finished."))
    raise Conflict(_("This version has no finished backtest. Run one, and then submit it."))


def period(summary: dict[str, Any]) -> str:
    words = summary | {"source": Source(summary["source"]).label}
    if summary["until"]:
        return _("%(source)s, from %(since)s to %(until)s (%(time_zone)s)") % words
    return _("%(source)s, since %(since)s (%(time_zone)s)") % words


def compared(summary: dict[str, Any]) -> str:
    if summary["base"]:
        return _("This version against version %(base)d, which it would replace, on the same requests.") % summary
    return _("This version against what really happened, since it replaces no version.")


def left_out(summary: dict[str, Any]) -> str:
    message = _("This version changes the approvers' daily cap. The effect of that is not backtested.")
    return message if summary["cap_differs"] else ""


def lines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    if not summary:
        return []
    figures, in_file = Figures.model_validate(summary), summary["source"] == Source.FILE
    found = [(_("Replayed"), period(summary))]
    if not summary["requests"]:
        return [*found, (_("Result"), _("There was nothing to replay, so the effect of this version is not known."))]
    found.append((_("In all"), wording.tally(figures.total())))
    found.append((_("Compared"), compared(summary)))
    if summary["base"] or not in_file:
        before = _("Automatic under version %(base)d") % summary if summary["base"] else _("Automatic at the time")
        found.append((before, wording.share(figures.total(then="allow"), figures)))
        found.append((_("Automatic under this version"), wording.share(figures.total(now="allow"), figures)))
    moves = [(wording.move(move), wording.tally(tally)) for move, tally in wording.moves(figures)]
    moves += [(label, wording.tally(tally)) for label, tally in wording.approvers(figures)]
    found += moves or [(_("Result"), _("No request would have had another outcome."))]
    if not in_file:
        label = _("Newly automatic, though a reviewer had rejected or changed them")
        found.append((label, wording.tally(figures.rejected)))
    if figures.lacking:
        found.append((_("Why some cannot be told"), " ".join(wording.lacks(figures, in_file))))
    if note := left_out(summary):
        found.append((_("Not backtested"), note))
    return found
