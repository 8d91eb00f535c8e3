"""Reads the critic's answer strictly. A verdict is never repaired: half a rejection can look like an approval."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

from core.formats import jsontext

THINKING = re.compile(r"\A<think>.*?</think>", re.DOTALL)
FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    reason: str
    verdict: Literal["approve", "reject"]


class Verdict(BaseModel):
    model_config = ConfigDict(frozen=True)

    result: Literal["approved", "rejected", "unreadable", "unavailable"]
    reason: str
    model: str = ""
    prompt: str = ""
    tokens: int = 0

    @property
    def approves(self) -> bool:
        return self.result == "approved"


def read(text: str) -> Answer | None:
    """Exactly one JSON object, which may be in a code fence and may follow a think block."""
    text = THINKING.sub("", text.strip()).strip()
    fenced = FENCED.fullmatch(text)
    try:
        return Answer.model_validate(jsontext.loads(fenced[1] if fenced else text))
    except ValueError:
        return None
