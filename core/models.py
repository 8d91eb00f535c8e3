from core.audit.models import AuditEvent, Chain, PersonalData
from core.cases.models import Case
from core.identity.models import ServiceKey, User
from core.outbox.models import OutboxMessage
from core.versions.models import Version

__all__ = ["AuditEvent", "Case", "Chain", "OutboxMessage", "PersonalData", "ServiceKey", "User", "Version"]
