"""The tools of every installed app. An app registers its own when it is ready."""

import re
from typing import Any, TypeVar

from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from tools.contract import ReadTool, Tool, WriteTool

MAX_VISIBLE = 12
T = TypeVar("T", bound=type[Tool[Any]])

reads: dict[str, ReadTool[Any]] = {}
writes: dict[str, WriteTool[Any]] = {}


def register(kind: T) -> T:
    tool = kind()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", tool.name) or find(tool.name):
        raise ImproperlyConfigured(f"The tool name {tool.name!r} is taken, or is not lower_snake_case.")
    for example in tool.examples:
        tool.parse(example)
    if isinstance(tool, WriteTool):
        writes[tool.name] = tool
    elif isinstance(tool, ReadTool):
        reads[tool.name] = tool
    return kind


def find(name: str) -> ReadTool[Any] | WriteTool[Any] | None:
    return reads.get(name) or writes.get(name)


def visible(scopes: frozenset[str]) -> list[Tool[Any]]:
    tools: list[Tool[Any]] = [*reads.values(), *writes.values()]
    return sorted((tool for tool in tools if tool.permission in scopes), key=lambda tool: -tool.priority)


@checks.register()
def check_count(**_: Any) -> list[checks.CheckMessage]:
    if (count := len(reads) + len(writes)) <= MAX_VISIBLE:
        return []
    return [checks.Warning(f"A caller can see {count} tools. Models choose worse past {MAX_VISIBLE}.", id="tools.W001")]
