"""A critic prompt, model and workflows, in words."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from core.console.wording import humanised

Parts = dict[str, str]
PROMPT, MODEL, WORKFLOW = "critic_prompt", "critic_model", "workflow:"


class Row(NamedTuple):
    label: str
    then: str
    now: str

    @property
    def changed(self) -> bool:
        return self.then != self.now


def _label(name: str) -> str:
    if name.startswith(WORKFLOW):
        return _("Workflow “%(name)s”") % {"name": humanised(name.removeprefix(WORKFLOW))}
    return _("Critic's instructions") if name == PROMPT else _("Critic's model")


def rows(then: Parts, now: Parts) -> list[Row]:
    return [Row(_label(name), then.get(name) or _("none"), now.get(name) or _("none")) for name in sorted(then | now)]
