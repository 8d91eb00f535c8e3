"""A cautious policy for a shop that has none. Like any other, it does nothing until it is signed."""

from importlib.resources import files as package_files

from django.utils.translation import gettext as _

from approvals.policy import files, signing
from approvals.policy.document import PolicyDocument
from approvals.policy.models import Policy
from core.identity.models import User


def document() -> PolicyDocument:
    return files.read(package_files("approvals.policy").joinpath("starter.yaml").read_bytes())


def draft(by: User | None = None) -> Policy:
    note = _("The starter policy. Check its currency, time zone and limits before you submit it.")
    return signing.draft(document(), note=note, by=by)
