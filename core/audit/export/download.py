"""The seals of a period as one file, for an auditor to take away."""

from datetime import datetime

from django.db.models import Max, Min, Sum
from django.utils.translation import gettext as _

from core.audit import sealing
from core.audit.documents import SignedSeal
from core.audit.export.lines import lines_of
from core.audit.models import Seal
from core.audit.trail import record
from core.errors import Missing, TooLarge
from core.identity import roles
from core.identity.models import User

EXPORT = "core.export_auditevent"
MOST_HEADS = 10_000


def period(start: datetime, end: datetime, *, by: User) -> bytes:
    roles.require(by, EXPORT)
    sealing.seal()
    found = Seal.objects.filter(at__gte=start, at__lt=end).aggregate(
        first=Min("number"), last=Max("number"), heads=Sum("size")
    )
    if not found["heads"]:
        raise Missing(_("Nothing was sealed on those days."))
    if found["heads"] > MOST_HEADS:
        raise TooLarge(_("That is too much to download. Choose fewer days, or take it from the continuous export."))
    record("downloads", "audit.exported", by.actor, {"first": found["first"], "last": found["last"]})
    # By number, since workers' clocks differ and a file with a gap would not verify.
    seals = list(Seal.objects.filter(number__range=(found["first"], found["last"])).order_by("number"))
    return b"".join(line for seal in seals for line in lines_of(SignedSeal.model_validate(seal)))
