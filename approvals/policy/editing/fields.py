"""A form field for each kind of value."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from approvals.policy.document import read_currency
from approvals.policy.editing import lists
from approvals.policy.values import read_threshold
from tools.facts import NUMERIC, Kind


def unit(kind: Kind, currency: str) -> str:
    return {
        "money": _("In %(currency)s.") % {"currency": currency} if currency else "",
        "days": _("In days."),
        "hours": _("In hours."),
        "texts": _("One entry on each line. You can paste a spreadsheet's column or row, without its heading."),
    }.get(kind, "")


def read_typed(text: str, kind: Kind, read: Callable[[Any, Kind], Any] = read_threshold) -> Any:
    try:
        return lists.pasted(text) if kind == "texts" else read(text, kind)
    except ValueError as error:
        raise forms.ValidationError(str(error)) from None


class CurrencyField(forms.CharField):
    def clean(self, value: Any) -> str:
        try:
            return read_currency(super().clean(value))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class ValueField(forms.CharField):
    """Gives the value in its one spelling, or None for an optional one that is left empty."""

    def __init__(
        self, kind: Kind, given: Any = None, read: Callable[[Any, Kind], Any] = read_threshold, **options: Any
    ) -> None:
        self.kind, self.given, self.read = kind, given, read
        widget: forms.Widget = forms.TextInput({"inputmode": "decimal"} if kind in NUMERIC else {})
        if kind == "texts":
            widget, given = forms.Textarea({"rows": min(len(given or ()) + 2, 12)}), "\n".join(given or ())
            options["required"] = False
        super().__init__(initial=given, widget=widget, **options)

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        # A file can hold an entry that could not be pasted, and an untouched list must stay as it is.
        if self.kind == "texts" and text.replace("\r\n", "\n") == self.initial:
            return self.given
        return read_typed(text, self.kind, self.read) if text or self.kind == "texts" else None
