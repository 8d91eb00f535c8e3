"""The dossier of one write: the answers, the sealed events that they come from, and a signature on both."""

from typing import Any, Literal
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from core.audit import evidence, keys, reads, sealing
from core.audit.broken import Broken
from core.audit.documents import Signed, Time
from core.audit.evidence import Evidence
from core.audit.keys import Trusted
from core.errors import Missing
from core.identity import roles
from core.identity.models import User
from workflows.engine.models import Effect, Task
from workflows.engine.run import chain
from workflows.proof import chains
from workflows.proof.answers import answers, decision_for

DOWNLOAD = "core.download_dossier"


class Dossier(Signed):
    purpose = "dossier"

    format: Literal["countersign-dossier-1"] = "countersign-dossier-1"
    effect: str
    made_at: Time
    masked: bool
    answers: dict[str, Any]
    evidence: list[Evidence]

    def check(self, trusted: Trusted) -> None:
        for each in self.evidence:
            each.check(trusted)
        if doubt := self.doubt(trusted):
            raise Broken(_("the dossier: %(cause)s") % {"cause": doubt})


def _gather(key: str, task_id: UUID, personal: bool) -> dict[str, Evidence]:
    found: dict[str, Evidence] = {}
    trusted = keys.trusted()

    def add(names: set[str], *, required: bool = True) -> None:
        more = evidence.gather(names, personal=personal)
        for name in sorted(names):
            if name in more:
                more[name].check(trusted)
                found[name] = more[name]
            elif required:
                raise Broken.event(name, 1, _("it is missing"))

    add({chain(task_id)})
    # A rollback undoes a write on the strength of the decision that another task made.
    for asked in found[chain(task_id)].events[:1]:
        if earlier := asked.facts.get("rolls_back"):
            add({chain(earlier)})
    # And that a write was undone is told by the rollback's chain.
    add({chain(pk) for pk in Task.objects.filter(rolls_back=task_id).values_list("pk", flat=True)}, required=False)
    events = [event for each in found.values() for event in each.events]
    intent, decided = decision_for(key, events)
    add(chains.beside(events), required=False)
    if intent.facts["approvers"]:
        add({chains.review_chain(intent.facts["review_id"])})
    add({f"policy:{decided.facts['policy_number']}"})
    return found


def make(key: UUID, *, unmasked_for: User | None = None) -> Dossier:
    """Raises Broken rather than sign what does not verify. An unmasked one is logged as that person's read."""
    if unmasked_for:
        roles.require(unmasked_for, reads.REVEAL)
    task_id = Effect.objects.filter(key=key).values_list("task_id", flat=True).first()
    if task_id is None:
        raise Missing(_("There is no write with that key."))
    sealing.seal()
    found = _gather(str(key), task_id, personal=bool(unmasked_for))
    if unmasked_for:
        customer_id = next((p.customer_id for each in found.values() for p in each.personal if p.customer_id), "")
        reads.log_read(by=unmasked_for, customer_id=customer_id, what=f"dossier:{key}")
    return Dossier(
        effect=str(key),
        made_at=timezone.now(),
        masked=not unmasked_for,
        answers=answers(str(key), found),
        evidence=list(found.values()),
    ).signed(keys.signer())
