"""Builds the model client from the environment."""

import os
from typing import Annotated, Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from core.errors import Invalid
from core.formats import jsontext
from integrations.llm.completions import ChatCompletions, Format
from integrations.services import deadline, registry
from integrations.services.chat import SIMULATED_MODEL, ModelClient
from integrations.services.registry import Backend, NotConfigured
from integrations.transport import variables
from integrations.transport.auth import StaticKey
from integrations.transport.caller import Caller, standing_headers

URL, KEY, NAME = "COUNTERSIGN_MODEL_URL", "COUNTERSIGN_MODEL_KEY", "COUNTERSIGN_MODEL_NAME"
RESERVED = {"model", "messages", "response_format", "stream", "n"}


class Options(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERSIGN_MODEL_", env_ignore_empty=True)

    format: Format = "json_schema"
    extra: Annotated[dict[str, Any], NoDecode] = Field(default_factory=dict, validate_default=False)
    timeout: float = Field(default=deadline.DEFAULT_SECONDS, gt=0, le=600)

    @field_validator("extra", mode="before")
    @classmethod
    def _read_extra(cls, text: str) -> Any:
        fields = jsontext.loads(text)
        if isinstance(fields, dict) and (clashes := RESERVED & fields.keys()):
            raise ValueError(f"It cannot set {', '.join(sorted(clashes))}.")
        return fields


def _build() -> Backend:
    if not any(map(os.environ.get, (URL, KEY, NAME))):
        raise NotConfigured(f"{URL} is not set")
    try:
        options = Options()
    except ValidationError as error:
        lines = (f"COUNTERSIGN_MODEL_{each.field.upper()}: {each.message}" for each in Invalid.of(error).problems)
        raise ImproperlyConfigured("\n".join(lines)) from None
    caller = Caller(
        standing_headers(), StaticKey(variables.secret(KEY)) if os.environ.get(KEY) else None, options.timeout
    )
    client = ChatCompletions(
        caller, variables.url(URL).rstrip("/"), variables.text(NAME), options.format, options.extra
    )
    return Backend(client, simulated=client.model == SIMULATED_MODEL)


def register() -> None:
    registry.register("openai", ModelClient, _build)
