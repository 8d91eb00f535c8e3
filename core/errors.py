"""Why a request was turned down, in words for whoever made it. The API, admin and CLI each show these."""

from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _
from pydantic import ValidationError

Path = tuple[str | int, ...]


class Declined(Exception):
    status = 400
    code = "declined"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code


class Forbidden(Declined):
    status = 403
    code = "forbidden"


class Missing(Declined):
    status = 404
    code = "not_found"


class Conflict(Declined):
    status = 409
    code = "conflict"


class TooLarge(Declined):
    status = 413
    code = "too_large"


class Unprocessable(Declined):
    status = 422
    code = "unprocessable"


class Unavailable(Declined):
    status = 503
    code = "unavailable"


class Problem(NamedTuple):
    path: Path
    message: str
    line: int | None = None

    @property
    def field(self) -> str:
        return ".".join(map(str, self.path))

    def __str__(self) -> str:
        line = _("line %(number)d") % {"number": self.line} if self.line else ""
        return ": ".join(filter(None, [line, self.field, self.message]))


class Invalid(Declined):
    """Input that cannot be read, with each cause and its place."""

    code = "invalid"

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def of(cls, error: ValidationError) -> "Invalid":
        wording = {"extra_forbidden": _("This name is not known."), "missing": _("This is required.")}
        return cls(
            Problem(found["loc"], wording.get(found["type"]) or found["msg"].removeprefix("Value error, "))
            for found in error.errors(include_url=False, include_input=False)
        )
