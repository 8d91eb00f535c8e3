"""What every tool declares, and the two kinds: reads, and writes that need a permit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar, final

from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from core.errors import Invalid
from core.identity.models import Scope
from integrations.services.deadline import within
from integrations.services.writes import Offer, Receipt
from tools import permits
from tools.facts import Fact, Snapshot
from tools.writes import Write

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Arguments(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


A = TypeVar("A", bound=Arguments)
T = TypeVar("T")


@dataclass
class Context:
    """One look at the world for one customer, who comes from the token and never from arguments."""

    customer_id: str
    asked_at: datetime
    _answers: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    def once(self, read: Callable[..., T], *arguments: str) -> T:
        """Tools that need the same record share one call, and so see the same facts."""
        key = (read, *arguments)
        if key not in self._answers:
            self._answers[key] = read(*arguments)
        return self._answers[key]


class Tool(Generic[A]):
    name: ClassVar[str]
    label: ClassVar["StrOrPromise"]
    description: ClassVar[str]
    """For a model, in business words: no vendor, endpoint or class."""
    arguments: type[A]
    result: ClassVar[type[BaseModel]]
    read_only: ClassVar[bool]
    permission: ClassVar[Scope]
    risk: ClassVar[Literal["low", "medium", "high"]] = "low"
    timeout: ClassVar[float] = 10
    retries: ClassVar[int] = 3
    """How often the engine repeats a call that surely changed nothing, before it asks a person."""
    examples: ClassVar[list[dict[str, Any]]] = []
    priority: ClassVar[int] = 0
    """Higher is listed first."""

    def parse(self, given: Any) -> A:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            raise Invalid.of(error) from None

    def parse_some(self, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments that were given, checked and in their one spelling. A null was not given."""
        try:
            some = self._all_optional.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            raise Invalid.of(error) from None
        params = some.model_dump(mode="json", exclude_unset=True)
        return params if self.missing(params) else self.parse(params).model_dump(mode="json")

    def missing(self, params: dict[str, Any]) -> list[str]:
        return [name for name, each in self.arguments.model_fields.items() if each.is_required() and name not in params]

    @cached_property
    def _all_optional(self) -> type[Arguments]:
        fields: Any = {name: (each.rebuild_annotation(), None) for name, each in self.arguments.model_fields.items()}
        return create_model(self.arguments.__name__, __base__=Arguments, **fields)


class ReadTool(Tool[A], ABC):
    read_only = True
    permission = Scope.READ

    @abstractmethod
    def read(self, arguments: A, context: Context) -> BaseModel:
        """Raises Missing for what does not exist and, alike, for what is another customer's."""

    @final
    def run(self, arguments: A, context: Context) -> BaseModel:
        with within(self.timeout):
            return self.read(arguments, context)


class Sender(ABC):
    """The vendor's side of a write, or of its undo."""

    timeout: ClassVar[float] = 10
    retries: ClassVar[int] = 3

    @abstractmethod
    def offer(self) -> Offer: ...

    @abstractmethod
    def send(self, write: Write, key: str) -> Receipt:
        """Called by `run` alone."""

    @abstractmethod
    def look_up(self, write: Write, key: str) -> Receipt | None: ...

    @abstractmethod
    def sentence(self, write: Write) -> str:
        """The action, for staff."""

    @final
    def run(self, write: Write, permit: permits.Permit) -> Receipt:
        permits.check(permit, write)
        with within(self.timeout):
            return self.send(write, permit.key)


class Undo(Sender):
    """Takes a write back. It is given that write, with its reference in `undoes`, and a key of its own."""

    @abstractmethod
    def is_as_written(self, write: Write, now: Snapshot) -> bool:
        """False if anything has changed it since. The undo is then not sent, and a person is asked."""


class WriteTool(Tool[A], Sender):
    read_only = False
    permission = Scope.WRITE
    result = Receipt
    identifying: ClassVar[tuple[str, ...]]
    """The arguments that make two requests without a key the same request."""
    facts: ClassVar[dict[str, Fact]] = {}
    changes: ClassVar[tuple[str, ...]] = ()
    """The facts that it changes, which are kept from before and after."""
    moves_money: ClassVar[bool] = False
    undo: ClassVar[Undo | None] = None
    consequence: ClassVar["StrOrPromise"] = _("This cannot be undone.")
    """What a reviewer should know before approving."""

    @abstractmethod
    def subject(self, params: dict[str, Any]) -> str:
        """The likely `Write.subject`, before any vendor is asked. A wrong guess costs one more read."""

    @abstractmethod
    def propose(self, arguments: A, context: Context) -> Write:
        """Reads the facts and changes nothing. Raises Missing as a read does."""

    @abstractmethod
    def confirmation(self, write: Write) -> str:
        """What the customer is told once it is applied."""

    def snapshot(self, write: Write) -> Snapshot:
        return {name: write.facts.get(name) for name in self.changes}

    def observe(self, write: Write) -> Snapshot:
        """What the vendor says now of the facts that the write changes."""
        with within(self.timeout):
            fresh = self.propose(self.parse(write.arguments | write.claims), Context(write.owner, timezone.now()))
        return self.snapshot(fresh)
