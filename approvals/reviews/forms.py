from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.reviews import origins, presenting
from core.console.forms import ActionForm, ProseField
from core.errors import Problem

PARAM = "param_"


class AnswerForm(ActionForm):
    carries = ("digest",)

    comment = ProseField(
        label=_("Comment"), help_text=_("For staff. The customer does not see it."), required=False, rows=2
    )

    def changes(self) -> dict[str, str] | None:
        return None


class ApproveForm(AnswerForm):
    def explanation(self) -> list[str]:
        review = self.subject
        lines = [str(review), *presenting.consequences(review.decision)]
        if len(review.approvals) + 1 < review.decision.approvers:
            lines.append(gettext("Nothing is sent until a second supervisor approves too."))
        return lines


class EditForm(AnswerForm):
    def prepare(self) -> None:
        params = presenting.in_order(origins.provider.params(self.subject.origin))
        self.asked = {name: str(value) for name, value in params.items() if isinstance(value, str | int)}
        claims = {name for write in self.subject.decision.proposal.writes for name in write.claims}
        for name, value in self.asked.items():
            field = ProseField(rows=2) if name in claims else forms.CharField()
            field.label, field.initial, field.required = presenting.param_label(name), value, bool(value)
            self.fields[PARAM + name] = field
        self.order_fields([PARAM + name for name in self.asked])

    def explanation(self) -> list[str]:
        return [
            gettext("The change goes through the same rules, with your approval in place of any earlier one."),
            *presenting.consequences(self.subject.decision),
        ]

    def field_for(self, problem: Problem) -> str | None:
        return PARAM + problem.field if problem.field in self.asked else None

    def changes(self) -> dict[str, str]:
        given = {name: self.cleaned_data[PARAM + name] for name in self.asked}
        return {
            name: new for name, new in given.items() if new != self.fields[PARAM + name].to_python(self.asked[name])
        }

    def clean(self) -> None:
        # Against a stale page the answer itself says what happened, and who did it.
        if not self.errors and self.cleaned_data["digest"] == self.subject.digest and not self.changes():
            raise forms.ValidationError(_("Nothing is changed. To approve it as it is, use Approve."))


class RejectForm(AnswerForm):
    comment = ProseField(label=_("Reason for rejecting"), help_text=_("For staff. The customer does not see it."))

    def explanation(self) -> list[str]:
        return [
            str(self.subject),
            gettext("Nothing is sent. The customer is told that it was not approved, and is offered a person."),
        ]
