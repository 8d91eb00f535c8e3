import os

from django.conf import settings
from django.core.asgi import get_asgi_application

from core.errors import TooLarge
from core.runtime.body_limit import limit_body
from core.runtime.holding import Holding
from tools.results import ToolResult

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "core.project.settings")

too_large = ToolResult.failed(TooLarge("The request's body is larger than 2 MB.")).model_dump()
application = limit_body(Holding(get_asgi_application()), settings.DATA_UPLOAD_MAX_MEMORY_SIZE, too_large)
