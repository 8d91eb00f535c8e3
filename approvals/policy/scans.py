"""The paper copy of a sign-off sheet. It is evidence only, and brings nothing into force."""

import hashlib

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from approvals.policy.models import Policy, PolicyState, Scan
from approvals.policy.signing import DRAFT
from core.audit.history import chain_of
from core.audit.trail import record
from core.errors import Conflict, Invalid, Problem
from core.formats.text import storable
from core.identity import roles
from core.identity.models import User

MAX_MEGABYTES = 10
MAX_SCANS = 20
OPENINGS = {"pdf": b"%PDF-", "png": b"\x89PNG\r\n\x1a\n", "jpg": b"\xff\xd8\xff"}


def _refusal(message: str) -> Invalid:
    return Invalid([Problem(("file",), message)])


@transaction.atomic
def attach(policy: Policy, file: UploadedFile, *, by: User) -> Scan:
    roles.require(by, DRAFT)
    if Policy.objects.select_for_update().get(pk=policy.pk).state == PolicyState.DRAFT:
        raise Conflict(_("A draft has no sheet to sign. Submit it first."))
    if (file.size or 0) > MAX_MEGABYTES * 1_000_000:
        raise _refusal(_("The file is larger than %(limit)d MB.") % {"limit": MAX_MEGABYTES})
    content = file.read()
    extension = next((name for name, opening in OPENINGS.items() if content.startswith(opening)), None)
    if extension is None:
        raise _refusal(_("That is not a PDF, PNG or JPEG file."))
    sha256 = hashlib.sha256(content).hexdigest()
    if policy.scans.filter(sha256=sha256).exists():
        raise _refusal(_("This file is attached already."))
    if policy.scans.count() >= MAX_SCANS:
        raise _refusal(_("A version can have %(limit)d scans at most.") % {"limit": MAX_SCANS})
    record(chain_of(policy), "policy.scan_attached", by.actor, {"sha256": sha256, "size": len(content)})
    name = storable(file.name or "", 200)
    return Scan.objects.create(policy=policy, name=name, extension=extension, content=content, sha256=sha256, by=by)
