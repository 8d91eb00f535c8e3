"""The part of the policy screen that shows a version's content and makes drafts from it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.policy import examples, labels, presenting, progress, signing, starter
from approvals.policy.editing import forms
from approvals.policy.editing.drafts import ChangeForm
from approvals.policy.editing.rules import RemoveRuleForm, RuleForm
from approvals.policy.editing.trying import ExampleForm, RemoveExampleForm, TryForm
from approvals.policy.models import LIVE, PENDING, Policy
from approvals.policy.signing import DRAFT
from core.console.actions import Done, action
from core.console.base import ConsoleAdmin, Context
from core.console.forms import ActionForm
from core.identity import roles
from tools import registry


def _changing(form: type[ChangeForm]) -> dict[str, Any]:
    return {"permission": DRAFT, "form": form, "when": progress.is_editable, "own_page": True}


def _may_edit(request: Any, policy: Policy) -> bool:
    return roles.may(request.user, DRAFT) and progress.is_editable(policy, request.user)


def _has_nothing_to_start_from(subject: None, user: Any) -> bool:
    return not Policy.objects.filter(state__in=[*PENDING, *LIVE]).exists()


class Editing(ConsoleAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [self.route("<pk>/try/", "try", self.try_request), *super().get_urls()]

    def content(self, request: HttpRequest, policy: Policy, other: Policy | None) -> Context:
        document = policy.document
        values = presenting.values(document)

        def under(*prefixes: str) -> list[tuple[str, presenting.Value]]:
            return [(place.rpartition(".")[2], each) for place, each in values.items() if place.startswith(prefixes)]

        return {
            "may_edit": _may_edit(request, policy),
            "values": [
                (name, each, isinstance(each.exact, tuple))
                for name, each in under("thresholds.", "currency", "time_zone")
            ],
            "currencies": [(code, under(f"other_currencies.{code}.")) for code in sorted(document.other_currencies)],
            "wordings": under("wording."),
            "rules": list(presenting.rules(document).values()),
            "tools_without_rules": [
                (name, labels.tool(name)) for name in registry.writes if not document.rules.get(name)
            ],
            "examples": [
                (each, examples.failure(document, each.exact)) for each in presenting.examples(document).values()
            ],
            "differences": other and presenting.differences(other.document, document),
        }

    def try_request(self, request: HttpRequest, policy: Policy) -> HttpResponse:
        form = TryForm(policy.document, request.GET)
        context = {
            "title": _("Try a request"),
            "form": form,
            "tools": [(name, labels.tool(name)) for name in registry.writes],
            "result": form.result() if form.is_valid() else None,
            "may_edit": _may_edit(request, policy),
        }
        return self.render(request, "approvals/editing/try.html", policy, context)

    @action(
        gettext_lazy("Draft the starter policy"), DRAFT, when=_has_nothing_to_start_from, on_list=True, tone="primary"
    )
    def start(self, form: ActionForm) -> Done:
        return self._drafted(starter.draft(by=form.user))

    @action(gettext_lazy("Import a file"), DRAFT, form=forms.ImportForm, on_list=True, own_page=True)
    def upload(self, form: forms.ImportForm) -> Done:
        return self._drafted(signing.draft(form.document(), note=form.cleaned_data["note"], by=form.user))

    @action(gettext_lazy("Edit thresholds"), **_changing(forms.EditForm))
    def edit(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Upload a list"), beside_part=True, **_changing(forms.ListForm))
    def upload_list(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Limits in another currency"), beside_part=True, **_changing(forms.CurrencyForm))
    def edit_currency(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Remove a currency"), beside_part=True, **_changing(forms.RemoveCurrencyForm))
    def remove_currency(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Edit labels"), beside_part=True, **_changing(forms.LabelsForm))
    def edit_labels(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Edit what a denied customer is told"), beside_part=True, **_changing(forms.WordingForm))
    def edit_wording(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Edit a rule"), beside_part=True, **_changing(RuleForm))
    def edit_rule(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Remove a rule"), beside_part=True, **_changing(RemoveRuleForm))
    def remove_rule(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Add an example"), beside_part=True, **_changing(ExampleForm))
    def add_example(self, form: ChangeForm) -> Done:
        return self._changed(form)

    @action(gettext_lazy("Remove an example"), beside_part=True, **_changing(RemoveExampleForm))
    def remove_example(self, form: ChangeForm) -> Done:
        return self._changed(form)

    def _changed(self, form: ChangeForm) -> Done:
        note = form.cleaned_data["note"]
        return self._drafted(signing.draft(form.document(), note=note, edits=form.subject, by=form.user))

    def _drafted(self, policy: Policy) -> Done:
        return Done(_("The draft is saved. Check it, then submit it."), self.url("change", policy))
