"""A vendor can fail a write days after it said that it was applied."""

from uuid import UUID

from django.utils import translation
from django.utils.translation import gettext as _

from core.cases.actions import open_case
from workflows.engine import effects, endings, store
from workflows.engine.models import Effect
from workflows.engine.states import ENDED, FOLLOW_UP, EffectState, StepStatus


def reversed_by_vendor(key: UUID, *, evidence: str) -> bool:
    """Corrects the record and what the customer was told, and opens a follow-up.

    False if it changed nothing: the effect is not applied, or its task has not ended yet.
    """
    task_id, name = Effect.objects.values_list("task_id", "tool").get(key=key)
    with store.seized(task_id) as run:
        task, effect = run.task, run.effects[name]
        if task.status not in ENDED or effect.state != EffectState.APPLIED:
            store.let_be()
            return False
        effects.take_back(run, effect, EffectState.REVERSED, {"detail": evidence})
        run.step(name, StepStatus.FAILED, "reversed")
        run.announced = None
        with translation.override(task.language):
            message = _(
                "A correction: we told you “%(told)s” The provider has since reported that it did not go through. "
                "A member of our team will put this right."
            ) % {"told": effect.tool.confirmation(effect.write)}
        endings.tell(run, "reversed", message, key=run.key(f"reversed_{name}"))
        open_case(kind=FOLLOW_UP, origin=str(task.id), customer_id=task.customer_id, cause="reversed", detail=evidence)
    return True
