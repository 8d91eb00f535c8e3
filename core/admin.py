from core.identity.admin import PersonAdmin, ServiceKeyAdmin

__all__ = ["PersonAdmin", "ServiceKeyAdmin"]
