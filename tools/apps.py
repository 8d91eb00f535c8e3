from importlib import import_module

from django.apps import AppConfig


class ToolsConfig(AppConfig):
    name = "tools"

    def ready(self) -> None:
        for name in ("query_order", "create_refund"):
            import_module(f"tools.catalog.{name}")
