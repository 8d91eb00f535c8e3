from functools import cached_property
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from core.audit.models import AuditEvent
from core.cases.models import Case
from workflows.engine.effects import late_results_chain
from workflows.engine.models import Effect
from workflows.engine.states import OPEN


class UnknownOutcome(Case):
    """A case about a write that may or may not have been made."""

    class Meta:
        proxy = True
        verbose_name = _("unknown outcome")
        verbose_name_plural = _("unknown outcomes")
        default_permissions = ()

    @cached_property
    def effect(self) -> Effect:
        """The task's open effect or, once the case is closed, the last that had been sent by then."""
        effects = list(Effect.objects.filter(task=UUID(self.origin)).select_related("record", "undoes", "task"))
        if self.closed_at:
            return next((each for each in reversed(effects) if each.first_sent_at <= self.opened_at), effects[0])
        return next((each for each in effects if each.state in OPEN), effects[-1])

    @property
    def sending(self) -> str:
        """What a person's word is about. It does not hold for a later send, another state or new evidence."""
        late_results = AuditEvent.objects.filter(chain=late_results_chain(self.effect.key)).count()
        return f"{self.effect.key}:{self.effect.sends}:{self.effect.state}:{late_results}"
