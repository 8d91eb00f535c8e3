"""YAML with every scalar kept as text, so that 010, NO and 18:00 stay what was typed. Errors name the line."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeVar

import yaml
from django.utils.translation import gettext as _
from pydantic import ValidationError

from core.errors import Invalid, Path, Problem
from core.formats import yaml_mistakes

MAX_BYTES = 1_000_000
MAX_DEPTH = 20

T = TypeVar("T")


def _line_of(event: Any) -> int:
    return event.start_mark.line + 1


def _refuse(event: Any, message: str, path: Path = ()) -> NoReturn:
    raise Invalid([Problem(path, message, _line_of(event))])


def _build(event: Any, events: Iterator[Any], path: Path, lines: dict[Path, int]) -> Any:
    lines.setdefault(path, _line_of(event))
    if isinstance(event, yaml.AliasEvent) or event.tag:
        _refuse(event, _("Aliases (*) and tags (!) are not allowed. Write the value out, in quotes."), path)
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if len(path) >= MAX_DEPTH:
        _refuse(event, _("It is nested more than %(depth)d deep.") % {"depth": MAX_DEPTH})
    if isinstance(event, yaml.SequenceStartEvent):
        items: list[Any] = []
        while not isinstance(item := next(events), yaml.SequenceEndEvent):
            items.append(_build(item, events, (*path, len(items)), lines))
        return items
    entries: dict[str, Any] = {}
    while not isinstance(key := next(events), yaml.MappingEndEvent):
        if not isinstance(key, yaml.ScalarEvent):
            _refuse(key, _("A key must be plain text."), path)
        place = (*path, key.value)
        if key.value in entries:
            _refuse(key, _("This key is given twice, first on line %(line)d.") % {"line": lines[place]}, place)
        lines[place] = _line_of(key)
        entries[key.value] = _build(next(events), events, place, lines)
    return entries


def _parse(source: bytes, lines: dict[Path, int]) -> Any:
    events = yaml.parse(source, Loader=yaml.CBaseLoader)
    documents: list[Any] = []
    for event in events:
        if isinstance(event, yaml.DocumentStartEvent):
            document = _build(next(events), events, (), lines)
            if document and documents:
                _refuse(event, _("The file holds a second document."))
            documents += [document] if document else []
    if not documents:
        raise Invalid([Problem((), _("The file is empty."), 1)])
    return documents[0]


def _line(path: Path, lines: dict[Path, int]) -> int:
    return lines.get(path) or _line(path[:-1], lines)


def load(source: bytes | str, build: Callable[[Any], T]) -> T:
    """Hands the file's data to `build`. Raises Invalid, with lines, for its errors and the file's."""
    source = source.encode(errors="surrogatepass") if isinstance(source, str) else source
    if len(source) > MAX_BYTES:
        raise Invalid([Problem((), _("The file is larger than 1 MB."))])
    lines: dict[Path, int] = {}
    try:
        data = _parse(source, lines)
    except yaml.MarkedYAMLError as error:
        raise Invalid([yaml_mistakes.of_syntax(error, source)]) from None
    except yaml.reader.ReaderError as error:
        raise Invalid([yaml_mistakes.of_encoding(error, source)]) from None
    try:
        return build(data)
    except (ValidationError, Invalid) as error:
        problems = (error if isinstance(error, Invalid) else Invalid.of(error)).problems
        located = [problem._replace(line=_line(problem.path, lines)) for problem in problems]
        raise Invalid(sorted(located, key=lambda problem: problem.line or 0)) from None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Outside double quotes, a reader takes these for line breaks and folds them.
        return super().represent_scalar(tag, value, '"' if set(value) & set("\x85\u2028\u2029") else style)


def dump(data: Any) -> str:
    """Text that `load` reads back as it was."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
