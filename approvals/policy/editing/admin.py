"""The part of the policy screen that shows a version's content and makes drafts from it."""

from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.policy import presenting, progress, signing
from approvals.policy.editing.forms import EditForm, ImportForm
from approvals.policy.models import Policy
from approvals.policy.signing import DRAFT
from core.console.actions import Done, action
from core.console.base import ConsoleAdmin, Context


class Editing(ConsoleAdmin):
    def content(self, request: HttpRequest, policy: Policy, other: Policy | None) -> Context:
        values, rules = presenting.values(policy.document), presenting.rules(policy.document)
        return {
            "values": values.values(),
            "rules": list(rules.values()),
            "differences": other and presenting.differences(other.document, policy.document),
        }

    @action(gettext_lazy("Import a file"), DRAFT, form=ImportForm, on_list=True, own_page=True)
    def upload(self, form: ImportForm) -> Done:
        return self._drafted(signing.draft(form.document(), note=form.cleaned_data["note"], by=form.user))

    @action(gettext_lazy("Edit thresholds"), DRAFT, form=EditForm, when=progress.is_editable, own_page=True)
    def edit(self, form: EditForm) -> Done:
        note = form.cleaned_data["note"]
        return self._drafted(signing.draft(form.document(), note=note, edits=form.subject, by=form.user))

    def _drafted(self, policy: Policy) -> Done:
        return Done(_("The draft is saved. Check it, then submit it."), self.url("change", policy))
