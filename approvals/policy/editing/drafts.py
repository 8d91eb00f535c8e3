"""What the editor's forms share: each changes one part of a version, and the result is a new draft."""

from collections.abc import Container, Iterable
from typing import Any

from django import forms
from django.http import Http404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.policy import files, signing
from approvals.policy.document import PolicyDocument
from approvals.policy.labels import LANGUAGES, qualified
from approvals.policy.lint import lint
from core.console.forms import ActionForm, ProseField
from core.errors import Declined, Invalid, Problem
from core.formats.yamltext import MAX_BYTES

Data = dict[str, Any]


class DraftForm(ActionForm):
    note = ProseField(label=_("Reason for the change"), help_text=_("The signers will read it."), required=False)

    def explanation(self) -> list[str]:
        return [gettext("This makes a new draft. Nothing changes until business and legal have both signed it.")]

    def document(self) -> PolicyDocument:
        raise NotImplementedError


class ChangeForm(DraftForm):
    def prepare(self) -> None:
        self.policy: PolicyDocument = self.subject.document
        self.chosen: dict[str, str] = {}
        self.add_fields()
        self.fields["note"] = self.fields.pop("note")
        if self.subject.state in signing.PENDING:
            self.initial["note"] = self.subject.note

    def add_fields(self) -> None:
        """Adds the form's own fields, with the version's values in them."""

    def change(self, data: Data) -> None:
        """Applies the form to the version's content."""
        raise NotImplementedError

    def choose(self, name: str, known: Container[str]) -> str:
        """The part that the link to this page named. It is posted back with the form."""
        self.chosen[name] = str((self.data if self.is_bound else self.request.GET).get(name, ""))
        if self.chosen[name] not in known:
            raise Http404
        return self.chosen[name]

    def carried(self) -> dict[str, str]:
        return self.chosen

    def add_texts(self, prefix: str, label: Any, texts: dict[Any, str], **options: Any) -> None:
        for code, language in LANGUAGES.items():
            kind = forms.CharField if "max_length" in options else ProseField
            self.fields[f"{prefix}_{code}"] = kind(
                label=qualified(label, language), initial=texts.get(code), required=False, **options
            )

    def texts(self, prefix: str) -> dict[str, str]:
        return {code: self.cleaned_data[f"{prefix}_{code}"] for code in LANGUAGES}

    def explanation(self) -> list[str]:
        lines = super().explanation()
        if self.subject.state in signing.PENDING:
            lines.append(gettext("The version that you are editing is withdrawn, with any signature on it."))
        return lines

    def decline(self, error: Declined) -> None:
        if not isinstance(error, Invalid):
            return super().decline(error)
        # A place in the file form would mean nothing here.
        for problem in error.problems:
            self.add_error(self.field_for(problem), problem.message)
        return None

    def document(self) -> PolicyDocument:
        data: Data = {"other_currencies": {}, "labels": {}, "wording": {}, "examples": []} | self.policy.as_data()
        self.change(data)
        after = lint(data)
        if after.digest == self.policy.digest and self.cleaned_data["note"] in (
            self.subject.note,
            self.initial.get("note", ""),
        ):
            raise Declined(gettext("Nothing is changed."))
        if len(files.write(after).encode()) > MAX_BYTES:
            raise Invalid([Problem((), gettext("With this change the policy would be larger than 1 MB."))])
        return after


def drop_thresholds(data: Data, names: Iterable[str]) -> None:
    """With their labels, and their amounts in other currencies."""
    for name in names:
        for part in (data["thresholds"], data["labels"], *data["other_currencies"].values()):
            part.pop(name, None)
    data["other_currencies"] = {code: amounts for code, amounts in data["other_currencies"].items() if amounts}
