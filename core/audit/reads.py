"""Who has seen personal data unmasked."""

from datetime import timedelta

from django.utils import timezone

from core.audit.models import AuditEvent
from core.audit.trail import Personal, record
from core.formats.jsontext import canonical
from core.identity.models import User

REVEAL = "core.reveal_personal_data"
READS = "reads"
ONE_READ = timedelta(minutes=10)


def log_read(*, by: User, customer_id: str, what: str, page: bool = False) -> None:
    """Call it before showing the data. `what` names the record, such as `task:<id>`, and holds nothing personal.

    A `page` may refresh itself, so the same person's looks at it within ten minutes are one read.
    """
    # A chain for each person and day: readers share no lock, and old days can expire.
    chain = f"{READS}:{by.pk}:{timezone.now().date()}"
    lately = AuditEvent.objects.filter(chain=chain, at__gte=timezone.now() - ONE_READ)
    if page and lately.filter(data=canonical({"what": what})).exists():
        return
    record(chain, "personal_data.read", by.actor, {"what": what}, Personal(customer_id, {}) if customer_id else None)
