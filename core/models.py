from core.identity.models import ServiceKey, User
