"""A backtest's figures and cases in words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from approvals.backtest.figures import CRITIC, ERASED, NO_TOOL, UNKNOWN, Figures, Tally
from approvals.backtest.history.columns import settling
from approvals.rules.fields import fields_of
from core.console.wording import humanised
from core.formats.money import Money
from tools import registry

ORDER = ("allow", "review", "deny", UNKNOWN)


def outcome(code: str) -> str:
    return {
        "allow": _("Automatic"),
        "review": _("Review"),
        "deny": _("Denied"),
        "past": _("Paid in the past"),
        UNKNOWN: _("Cannot tell"),
    }[code]


def move(code: str) -> str:
    return " → ".join(map(outcome, dict.fromkeys(code.split(":"))))


def moves(figures: Figures) -> list[tuple[str, Tally]]:
    """Those that change something or may, with the newly automatic first."""
    changed = [
        (code, each) for code, each in figures.moves.items() if UNKNOWN in code or len(set(code.split(":"))) == 2
    ]
    return sorted(changed, key=lambda pair: (ORDER.index(pair[0].split(":")[1]), pair[0]))


def approvers(figures: Figures) -> list[tuple[str, Tally]]:
    labels = {"fewer": _("Still reviewed, by fewer approvers"), "more": _("Still reviewed, by more approvers")}
    return [(label, figures.approvers[way]) for way, label in labels.items() if way in figures.approvers]


def amounts(tally: Tally) -> list[str]:
    return [str(Money(amount=amount, currency=code)) for code, amount in sorted(tally.money.items())]


def requests(count: int) -> str:
    return ngettext("%(count)s request", "%(count)s requests", count) % {"count": f"{count:,}"}


def tally(counted: Tally) -> str:
    return _("; ").join([requests(counted.requests), *amounts(counted)])


def percent(part: Tally, figures: Figures) -> str:
    """Never none or all unless it is exactly so."""
    whole = figures.total().requests
    exact = 100 * part.requests / whole if whole else 0
    return f"{min(max(exact, 0.1), 99.9):.1f}%" if 0 < part.requests < whole else f"{exact:.0f}%"


def share(part: Tally, figures: Figures) -> str:
    return _("; ").join([percent(part, figures), tally(part)])


def fact(name: str) -> str:
    special = {
        ERASED: _("The customer's data was erased"),
        CRITIC: _("The critic objected"),
        NO_TOOL: _("The action no longer exists"),
    }
    labels = (fields[name].label for fields in map(fields_of, registry.writes.values()) if name in fields)
    return special.get(name) or str(next(labels, humanised(name)))


def lacks(figures: Figures, in_file: bool) -> list[str]:
    found = []
    for name, count in sorted(figures.lacking.items(), key=lambda pair: (-pair[1], pair[0])):
        words = {"fact": fact(name), "requests": requests(count)}
        if name in (ERASED, NO_TOOL):
            found.append(_("%(fact)s: %(requests)s.") % words)
        elif in_file and (column := settling(name)):
            message = _("The file does not give “%(fact)s” for %(requests)s. A column “%(column)s” would settle that.")
            found.append(message % (words | {"column": column.heading}))
        else:
            found.append(_("“%(fact)s” was not recorded for %(requests)s.") % words)
    return found
