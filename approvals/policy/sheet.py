"""The sign-off sheet: all that a version's signers answer for, in the active language, to print and sign."""

from itertools import groupby

from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.backtest import summary
from approvals.policy import page, presenting, progress, terms
from approvals.policy.models import Policy, PolicyState
from approvals.policy.paper import Paper

PAIRS = (60, 110)


def write(policy: Policy) -> bytes:
    is_draft = policy.state == PolicyState.DRAFT
    footer = _("Draft: not for signing") if is_draft else policy.signing_digest
    paper = Paper(_("Sign-off sheet: policy version %(number)d") % {"number": policy.number}, f"{policy} · {footer}")
    _overview(paper, policy)
    _changes(paper, policy)
    if not is_draft:
        paper.heading(_("Backtest"))
        paper.table(PAIRS, summary.lines(policy.backtest_summary))
    _content(paper, policy)
    _in_use(paper, policy)
    if not is_draft:
        _signatures(paper, policy)
    return paper.as_bytes()


def _overview(paper: Paper, policy: Policy) -> None:
    drafted = f"{terms.local(policy.created_at, policy)} · {policy.created_by or _('the system')}"
    rows = [(_("State"), policy.get_state_display()), (_("Drafted"), drafted), *terms.dates(policy)]
    if policy.in_force_at:
        rows.append((_("In force from"), terms.local(policy.in_force_at, policy)))
    if policy.note:
        rows.append((_("Reason for the change"), policy.note))
    paper.table(PAIRS, [*rows, (_("Sheet made"), terms.local(timezone.now(), policy))])
    for warning in terms.warnings(policy):
        paper.paragraph(warning, bold=True)


def _changes(paper: Paper, policy: Policy) -> None:
    if not policy.base:
        return
    paper.heading(_("Changes from version %(number)d") % {"number": policy.base.number})
    if changes := presenting.changes(policy.base.document, policy.document):
        rows = [(label, old or "—", new or "—", mark) for label, old, new, mark in changes]
        paper.table((50, 50, 50, 20), rows, head=(_("What changes"), _("Before"), _("After"), _("Direction")))
    else:
        paper.paragraph(_("No value or rule differs."))


def _content(paper: Paper, policy: Policy) -> None:
    document = policy.document
    paper.heading(_("Thresholds"))
    paper.table((95, 75), [(each.label, each.text) for each in presenting.values(document).values()])
    for tool, rules in groupby(presenting.rules(document).values(), lambda rule: rule.tool):
        paper.heading(_("Rules: %(tool)s") % {"tool": tool})
        paper.table((10, 160), [(n, "\n".join([rule.sentence, *rule.notes])) for n, rule in enumerate(rules, 1)])
    if examples := presenting.examples(document):
        paper.heading(_("Examples"))
        paper.table(PAIRS, [(name, each.text) for name, each in examples.items()])


def _in_use(paper: Paper, policy: Policy) -> None:
    paper.heading(_("Also in use"))
    paper.paragraph(_("Engineers can change these without a signature. The signers are then told."), with_next=True)
    if any(given for _capacity, given in progress.signatures(policy)):
        paper.table((70, 50, 50), page.in_use_rows(policy), head=(_("Part"), _("When signed"), _("Now")))
    else:
        paper.table(PAIRS, [(row.label, row.now) for row in page.in_use_rows(policy)])


def _signatures(paper: Paper, policy: Policy) -> None:
    paper.heading(_("Signatures"))
    paper.paragraph(
        _("A signature is bound to this digest of the content, the dates and the backtest:"), with_next=True
    )
    paper.paragraph(policy.signing_digest, bold=True, with_next=True)
    paper.paragraph(_("Digest of the content alone: %(digest)s") % {"digest": policy.digest}, with_next=True)
    rows = []
    for capacity, given in progress.signatures(policy):
        name = given and (given.signer.get_full_name() or given.signer)
        signed = f"{name}\n{terms.local(given.signed_at, policy)}" if given else _("Not signed")
        rows.append((capacity.label, signed, "", ""))
    head = (_("Role"), _("Signed in Countersign"), _("Name and signature"), _("Date"))
    paper.table((22, 58, 60, 30), rows, head=head, height=22)
    paper.paragraph(_("This sheet is a record. A version comes into force only when both have signed in Countersign."))
