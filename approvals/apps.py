from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ApprovalsConfig(AppConfig):
    name = "approvals"
    verbose_name = _("Approvals")
    role_permissions = {
        "business": ["view_policy", "draft_policy", "sign_for_business"],
        "legal": ["view_policy", "draft_policy", "sign_for_legal"],
        "supervisor": ["view_review", "decide_review"],
        "auditor": ["view_review", "view_policy"],
    }

    def ready(self) -> None:
        for jobs in ("policy.schedule", "policy.in_use", "backtest.jobs"):
            import_module(f"approvals.{jobs}")
