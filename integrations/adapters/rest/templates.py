"""A request as a mapping file describes it, with `$name` where a value goes."""

from collections.abc import Iterator, Mapping
from string import Template
from typing import Annotated, Any, Literal
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from core.errors import Path, Problem
from core.formats import jsontext
from integrations.transport.bodies import dumps

# YAML scalars are loaded as text, so a constant number, boolean or null is written {$json: 3}.
LITERAL = "$json"

HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderText = Annotated[str, StringConstraints(pattern=r"^[ -~]*$")]
UrlPath = Annotated[str, StringConstraints(pattern=r"^/[^?#\s]*$")]
Values = Mapping[str, Any]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def _leaves(node: Any, place: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _leaves(item, (*place, index))
    elif isinstance(node, dict) and LITERAL not in node:
        for key, item in node.items():
            yield from _leaves(item, (*place, key))
    elif node is not None:
        yield place, node


def _literal(node: dict[str, Any]) -> Any:
    if len(node) > 1 or not isinstance(node[LITERAL], str):
        raise ValueError
    return jsontext.loads(node[LITERAL])


def _fill(node: Any, values: Values) -> Any:
    """A value that is one `$name` keeps its type, and its key is left out if it is None."""
    if isinstance(node, list):
        return [_fill(item, values) for item in node]
    if isinstance(node, dict):
        if LITERAL in node:
            return _literal(node)
        filled = {key: _fill(item, values) for key, item in node.items()}
        return {key: item for key, item in filled.items() if item is not None or isinstance(node[key], dict)}
    for name, value in values.items():
        if node in (f"${name}", f"${{{name}}}"):
            return value
    return Template(node).substitute({name: "" if value is None else value for name, value in values.items()})


def _texts(template: dict[str, str], values: Values) -> dict[str, str]:
    return {name: str(value) for name, value in _fill(template, values).items()}


def _segment(name: str, value: Any) -> str:
    if value in (None, ""):
        raise ValueError(f"the path needs ${name}, which is empty")
    text = quote(str(value), safe="")
    # `quote` leaves dots alone, and a segment of dots would be resolved away.
    return text if text.strip(".") else text.replace(".", "%2E")


class Request(Section):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
    path: UrlPath
    query: dict[str, str] = {}
    headers: dict[HeaderName, HeaderText] = {}
    body: dict[str, Any] | None = Field(default=None, alias="json")
    form: dict[str, str] | None = None

    def _leaves(self) -> Iterator[tuple[Path, Any]]:
        return _leaves(self.model_dump(by_alias=True), ())

    def names(self) -> set[str]:
        texts = (leaf for _place, leaf in self._leaves() if isinstance(leaf, str))
        return {name for text in texts for name in Template(text).get_identifiers()}

    def problems(self, known: tuple[str, ...]) -> Iterator[Problem]:
        if self.body is not None and self.form is not None:
            yield Problem(("form",), "Give json or form, not both.")
        for place, leaf in self._leaves():
            if isinstance(leaf, dict):
                try:
                    _literal(leaf)
                except ValueError:
                    yield Problem(place, "$json stands alone and holds JSON text, as in {$json: true}.")
                continue
            if not Template(leaf).is_valid():
                yield Problem(place, "Write $name for a value, and $$ for a dollar sign.")
            # Free text cannot go in a header.
            allowed = [name for name in known if place[0] != "headers" or name == "key"]
            for name in Template(leaf).get_identifiers():
                if name not in allowed:
                    choices = ", ".join(f"${each}" for each in allowed) or "none"
                    yield Problem(place, f"${name} is not known here. Known: {choices}.")

    def build(self, base_url: str, values: Values) -> httpx.Request:
        """Raises ValueError or httpx.InvalidURL if the values cannot be sent."""
        path = Template(self.path)
        segments = {name: _segment(name, values[name]) for name in path.get_identifiers()}
        is_json = self.body is not None
        headers = httpx.Headers({"Content-Type": "application/json"} if is_json else {})
        headers.update(_texts(self.headers, values))
        return httpx.Request(
            self.method,
            base_url + path.substitute(segments),
            params=_texts(self.query, values) or None,
            headers=headers,
            content=dumps(_fill(self.body, values)) if is_json else None,
            data=_texts(self.form, values) if self.form else None,
        )
