"""The workflow files of every installed app that names a `workflow_dir`, and the versions that tasks began on."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core import checks

from core.errors import Invalid, Problem
from core.formats import yamltext
from core.versions.models import Version
from workflows.definitions.lint import lint
from workflows.definitions.schema import Workflow


def _files() -> Iterator[Path]:
    for app in apps.get_app_configs():
        if folder := getattr(app, "workflow_dir", None):
            if not Path(folder).is_dir():
                raise Invalid([Problem((), f"The workflow_dir of {app.name} is not a folder: {folder}")])
            # Editors and archivers leave hidden files beside the real ones.
            yield from sorted(Path(folder).glob("[!.]*.y*ml"))


@cache
def installed() -> dict[str, Workflow]:
    found: dict[str, Workflow] = {}
    for path in _files():
        try:
            workflow = yamltext.load(path.read_bytes(), lint)
        except Invalid as error:
            raise Invalid(Problem((), f"{path}: {problem}") for problem in error.problems) from None
        for other in found.values():
            if other.name == workflow.name or (other.tool, other.when) == (workflow.tool, workflow.when):
                raise Invalid([Problem((), f"{path}: {other.name} has the same name, or the same tool and `when`.")])
        found[workflow.name] = workflow
    return found


def for_tool(tool: str, params: dict[str, Any]) -> Workflow | None:
    """The most particular one that applies."""
    fitting = (each for each in installed().values() if each.tool == tool and each.applies_to(params))
    return max(fitting, key=lambda each: len(each.when), default=None)


@cache
def keep(name: str) -> str:
    """Stores today's version of a workflow, and gives its digest."""
    return Version.store("workflow", installed()[name].as_data()).digest


@cache
def version(digest: str) -> Workflow:
    return Workflow.model_validate(Version.objects.get(digest=digest).document)


@checks.register()
def check_files(**_: Any) -> list[checks.CheckMessage]:
    try:
        installed()
    except Invalid as error:
        return [checks.Error(str(problem), id="workflows.E001") for problem in error.problems]
    return []
