"""Who has seen personal data unmasked."""

from django.utils import timezone

from core.audit.trail import Personal, record
from core.identity.models import User

REVEAL = "core.reveal_personal_data"
READS = "reads"


def log_read(*, by: User, customer_id: str, what: str) -> None:
    """Call it before showing the data. `what` names the record, such as `task:<id>`, and holds nothing personal."""
    # A chain for each person and day: readers share no lock, and old days can expire.
    chain = f"{READS}:{by.pk}:{timezone.now().date()}"
    record(chain, "personal_data.read", by.actor, {"what": what}, Personal(customer_id, {}) if customer_id else None)
