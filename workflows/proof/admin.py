"""The screens of `proof`."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from core.audit import checkups, erasure, reads, tombstones
from core.audit.broken import Broken
from core.audit.export import download
from core.audit.models import AuditEvent, Erasure
from core.console.actions import Done, action
from core.console.base import ConsoleAdmin, Context
from core.console.lists import PAGE_SIZE, page_of
from core.errors import Conflict, Declined
from core.formats.jsontext import loads
from core.identity import roles
from workflows.proof import chains, dossier, files, screen
from workflows.proof.forms import EraseForm, ExportForm, RevealForm, SearchForm, VerifyForm


def _file(content: bytes, name: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


def _broken(error: Broken) -> Conflict:
    return Conflict(_("The audit log is broken at %(place)s.") % {"place": error})


def _around(event: AuditEvent) -> list[AuditEvent]:
    near = (event.number - PAGE_SIZE, event.number + PAGE_SIZE)
    return list(AuditEvent.objects.filter(chain=event.chain, number__range=near).order_by("number"))


@admin.register(AuditEvent)
class AuditAdmin(ConsoleAdmin):
    list_template = "audit/events.html"
    detail_template = "audit/chain.html"

    @property
    def title(self) -> str:
        return _("Audit")

    def heading(self, event: AuditEvent) -> str:
        return screen.about([event.chain])[event.chain]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_safe(self._dossier))
        return [path("dossier/<uuid:key>/", view, name="core_auditevent_dossier"), *super().get_urls()]

    def listing(self, request: Any) -> Context:
        form = SearchForm(request.GET, label_suffix="")
        page = page_of(request, form.events())
        return {"search": form, "page": page, "rows": screen.rows(page.rows), **screen.status()}

    def detail(self, request: Any, event: AuditEvent) -> Context:
        return self._chain(event, _around(event), {})

    def _chain(self, event: AuditEvent, events: list[AuditEvent], personal: dict[int, Any]) -> Context:
        return {
            "rows": [(row, personal.get(row.event.number)) for row in screen.rows(events)],
            "task_id": chains.tasks_of([event.chain]).get(event.chain),
            "writes": screen.writes_of(event.chain),
        }

    def _dossier(self, request: Any, key: UUID) -> HttpResponse:
        if not roles.may(request.user, dossier.DOWNLOAD):
            raise PermissionDenied
        if (form := request.GET.get("format", "html")) not in files.CONTENT_TYPES:
            raise Http404
        try:
            made = dossier.make(key, unmasked_for=request.user if request.GET.get("unmasked") == "1" else None)
        except (Broken, Declined) as error:
            refusal = _broken(error) if isinstance(error, Broken) else error
            page = self.admin_site.page  # type: ignore[attr-defined]
            return page(request, "console/refused.html", {"title": refusal.message}, refusal.status)
        return _file(files.write(made, form), f"dossier-{key}.{form}", files.CONTENT_TYPES[form])

    @action(gettext_lazy("Verify"), checkups.VERIFY, form=VerifyForm, on_list=True, tone="primary")
    def verify(self, form: VerifyForm) -> Done:
        try:
            verified = checkups.run(start=form.start(), by=form.user)
        except Broken as error:
            raise _broken(error) from None
        return Done(_("The log is intact. Events checked: %(events)s. Seals checked: %(seals)s.") % verified._asdict())

    @action(gettext_lazy("Export"), download.EXPORT, form=ExportForm, on_list=True)
    def download(self, form: ExportForm) -> HttpResponse:
        content = download.period(form.bound("start"), form.bound("end"), by=form.user)
        return _file(content, "audit-{start}-{end}.jsonl".format(**form.cleaned_data), "application/x-ndjson")

    @action(gettext_lazy("Show personal data"), reads.REVEAL, form=RevealForm, when=screen.has_personal_data)
    def reveal(self, form: RevealForm) -> HttpResponse:
        event, events = form.subject, _around(form.subject)
        # Shown in this reply and not after a redirect, so that no address shows it without being logged.
        context = self._chain(event, events, screen.reveal(events, by=form.user))
        return self.render(form.request, self.detail_template, event, context | {"address": self.url("change", event)})


@admin.register(Erasure)
class ErasureAdmin(ConsoleAdmin):
    list_template = "audit/erasures.html"

    def listing(self, request: Any) -> Context:
        events = Erasure.objects.filter(chain=tombstones.REMOVALS, kind=erasure.ERASED_EVENT).order_by("-number")
        page = page_of(request, events)
        return {"page": page, "rows": [(event, loads(event.data)) for event in page.rows]}

    @action(gettext_lazy("Erase a customer"), erasure.ERASE, form=EraseForm, on_list=True, tone="danger")
    def erase(self, form: EraseForm) -> Done:
        erasure.erase(**form.cleaned_data, by=form.user)
        return Done(_("The customer's personal data has been erased."))
