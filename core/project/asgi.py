import os
import re
from typing import Any

from django.conf import settings
from django.core.asgi import get_asgi_application

from core.errors import TooLarge
from core.runtime.body_limit import limit_body
from core.runtime.holding import Application, Holding, Receive, Send
from tools.results import ToolResult

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "core.project.settings")

SCAN = re.compile(r"/admin/approvals/policy/\d+/attach_scan/")
# Above the limit of a scan, so that one a little too large is refused by its form, in words.
SCAN_BODY = 20_000_000

_django = Holding(get_asgi_application())


def _limited(size: int) -> Application:
    refusal = TooLarge(f"The request's body is larger than {size // 1_000_000} MB.")
    return limit_body(_django, size, ToolResult.failed(refusal).model_dump())


_usual, _for_scans = _limited(settings.DATA_UPLOAD_MAX_MEMORY_SIZE), _limited(SCAN_BODY)


async def application(scope: Any, receive: Receive, send: Send) -> None:
    await (_for_scans if SCAN.fullmatch(scope.get("path", "")) else _usual)(scope, receive, send)
