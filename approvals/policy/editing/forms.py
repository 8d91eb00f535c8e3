from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.policy import files, presenting, signing
from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from approvals.policy.values import SEPARATORS, read_threshold
from core.console.forms import ActionForm, ProseField
from core.errors import Declined, Problem
from core.formats.yamltext import MAX_BYTES
from tools.facts import NUMERIC, Kind

THRESHOLD = "threshold_"
UNITS = {"days": _("In days."), "hours": _("In hours."), "texts": _("One entry on each line.")}


class ThresholdField(forms.CharField):
    def __init__(self, name: str, policy: PolicyDocument) -> None:
        self.kind: Kind = policy.kinds.get(name, "text")
        given = policy.thresholds[name]
        unit = (
            gettext("In %(currency)s.") % {"currency": policy.currency}
            if self.kind == "money"
            else UNITS.get(self.kind, "")
        )
        widget: forms.Widget = forms.TextInput({"inputmode": "decimal"} if self.kind in NUMERIC else {})
        if isinstance(given, tuple):
            widget, given = forms.Textarea({"rows": min(len(given) + 2, 12)}), "\n".join(given)
        super().__init__(
            label=presenting.label(name, policy),
            help_text=unit,
            initial=given,
            widget=widget,
            required=self.kind != "texts",
        )

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if self.kind == "texts" and SEPARATORS.search(text):
            raise forms.ValidationError(_("Put each entry on a line of its own, without commas or quotes."))
        given = [line for line in text.splitlines() if line.strip()] if self.kind == "texts" else text
        try:
            return read_threshold(given, self.kind)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class DraftForm(ActionForm):
    note = ProseField(label=_("Reason for the change"), help_text=_("The signers will read it."), required=False)


class EditForm(DraftForm):
    currency = forms.CharField(
        label=_("Currency"), help_text=_("A request in any other goes to a supervisor."), min_length=3, max_length=3
    )
    time_zone = forms.CharField(
        label=_("Time zone"), help_text=_("Daily limits start again at its midnight."), max_length=64
    )

    def prepare(self) -> None:
        policy = self.subject.document
        names = presenting.threshold_names(policy)
        self.fields.update({THRESHOLD + name: ThresholdField(name, policy) for name in names})
        self.order_fields([*(THRESHOLD + name for name in names), "currency", "time_zone"])
        self.initial = {"currency": policy.currency, "time_zone": policy.time_zone}
        if self.subject.state in signing.PENDING:
            self.initial["note"] = self.subject.note

    def explanation(self) -> list[str]:
        lines = [gettext("This makes a new draft. Nothing changes until business and legal have both signed it.")]
        if self.subject.state in signing.PENDING:
            lines.append(gettext("The version that you are editing is withdrawn, with any signature on it."))
        return lines

    def field_for(self, problem: Problem) -> str | None:
        name = problem.field.replace("thresholds.", THRESHOLD)
        return name if name in self.fields else None

    def document(self) -> PolicyDocument:
        given, before = self.cleaned_data, self.subject.document
        thresholds = {name: given[THRESHOLD + name] for name in before.thresholds}
        after = lint(
            before.as_data()
            | {"thresholds": thresholds, "currency": given["currency"], "time_zone": given["time_zone"]}
        )
        if after.digest == before.digest and given["note"] == self.subject.note:
            raise Declined(gettext("Nothing is changed."))
        return after


class ImportForm(DraftForm):
    file = forms.FileField(
        label=_("Policy file"),
        help_text=_("A thresholds.yaml of at most 1 MB."),
        widget=forms.FileInput({"accept": ".yaml,.yml"}),
    )
    field_order = ["file"]

    def explanation(self) -> list[str]:
        return [gettext("This makes a new draft. Nothing changes until business and legal have both signed it.")]

    def field_for(self, problem: Problem) -> str | None:
        return None

    def document(self) -> PolicyDocument:
        return files.read(self.cleaned_data["file"].read(MAX_BYTES + 1))
