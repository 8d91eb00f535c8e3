"""What a person is asked, and told, before settling an unknown outcome."""

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from core.console.forms import ActionForm, ProseField
from core.errors import Conflict
from workflows.console import effects, evidence
from workflows.engine.models import Effect
from workflows.engine.states import EffectState


def still_needed(effect: Effect) -> int:
    return max(effect.record.decision.approvers - len(effect.ruled_out_by), 0)


class WordForm(ActionForm):
    carries = ("sending",)

    def effect(self) -> Effect:
        """As the page showed it. The same key may since have been sent again, and be in doubt again."""
        if self.subject.closed_at:
            raise Conflict(_("This outcome is no longer unknown."))
        if self.cleaned_data["sending"] != self.subject.sending:
            raise Conflict(_("This has changed since you opened it. Look at it again."))
        return self.subject.effect


class HappenedForm(WordForm):
    reference = forms.CharField(
        label=gettext_lazy("Vendor's reference"),
        max_length=128,
        help_text=gettext_lazy("The vendor's own id for it, as its records show it."),
    )
    comment = ProseField(label=gettext_lazy("Comment"), required=False, rows=2)

    def prepare(self) -> None:
        self.initial["reference"] = self.subject.effect.reference

    def explanation(self) -> list[str]:
        return [
            effects.sentence(self.subject.effect),
            _("It is recorded as made, and is never sent again. The task goes on, and then the customer is told."),
        ]


class DidNotHappenForm(WordForm):
    comment = ProseField(label=gettext_lazy("Where did you look?"))

    def explanation(self) -> list[str]:
        effect = self.subject.effect
        if effect.state != EffectState.ACCEPTED:
            then = _("The write will be sent again. If it did happen after all, it may then be made twice.")
        elif effect.undoes:
            then = _("The undo is recorded as failed, and the task waits for a person. Nothing is sent again.")
        else:
            then = _("The customer will be told that it failed. Nothing is sent again.")
        said = [then, effects.sentence(effect)]
        if any(line.state in (EffectState.APPLIED, EffectState.ACCEPTED) for line in evidence.late_results(effect)):
            said.append(_("Take care: a worker reported late that the vendor took this write."))
        if (others := still_needed(effect) - 1) > 0:
            wait = ngettext(
                "Nothing happens until %(number)d more person says so too.",
                "Nothing happens until %(number)d more people say so too.",
                others,
            )
            said.append(wait % {"number": others})
        return [*said, _("If the vendor can be asked, it is asked once more first, and a write that it finds stands.")]
