"""What an auditor asks about one write, answered from audit events and nothing else."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from core.audit.documents import Event
from core.audit.evidence import Evidence
from core.audit.hashing import timestamp
from core.audit.models import Tombstone
from core.errors import Missing
from core.formats.jsontext import loads
from workflows.engine.states import EffectState

STATES = {f"effect.{state}": state for state in EffectState.values}
WITHHELD, SHOWN, ERASED = "withheld", "shown", "erased"


def decision_for(key: str, events: list[Event]) -> tuple[Event, Event]:
    """The write's last intent, and the decision that let it through."""
    intents = [event for event in events if event.kind == "effect.intended" and event.facts["key"] == key]
    for event in events if intents else ():
        if event.kind == "decision.made" and event.facts["id"] == intents[-1].facts["decision_id"]:
            return intents[-1], event
    raise Missing(_("The audit log no longer holds the events of this write."))


def _entry(event: Event, evidence: Evidence) -> dict[str, Any]:
    """Who did it and when, with its personal part as far as the evidence has it."""
    entry: dict[str, Any] = {"event": f"{event.chain} #{event.number}", "at": timestamp(event.at), "by": event.actor}
    if not event.personal_digest:
        return entry
    for part in evidence.personal:
        if part.number == event.number:
            return entry | {"personal": SHOWN, "customer": part.customer_id, "words": loads(part.data)}
    erased = any((each.kind, each.number) == (Tombstone.ERASED, event.number) for each in evidence.tombstones)
    return entry | {"personal": ERASED if erased else WITHHELD}


def _signatures(policy: list[Event]) -> list[Event]:
    """Those that brought it into force. A capacity is signed again only after its earlier signature was voided."""
    last = {event.facts["capacity"]: event for event in policy if event.kind == "policy.signed"}
    return sorted(last.values(), key=lambda event: event.number)


def answers(key: str, chains: Mapping[str, Evidence]) -> dict[str, Any]:
    events = [event for each in chains.values() for event in each.events]
    intent, decided = decision_for(key, events)
    intended, decision = intent.facts, decided.facts
    write, ruling = decision["proposal"]["writes"][0], decision["rulings"][0]

    def entry(event: Event, *names: str) -> dict[str, Any]:
        facts = event.facts
        return _entry(event, chains[event.chain]) | {"kind": event.kind} | {n: facts[n] for n in names if n in facts}

    own = [event for event in events if event.kind.startswith("effect.") and event.facts.get("key") == key]
    late = [event for event in events if event.chain == f"effect:{key}"]
    signatures = _signatures(chains[f"policy:{decision['policy_number']}"].events)
    review = [event for event in events if event.chain == f"review:{intended['review_id']}"]
    found = {
        "state": next(STATES[event.kind] for event in reversed(own) if event.kind in STATES),
        "reference": next((found for event in reversed(own) if (found := event.facts.get("reference"))), None),
        "asked": entry(chains[intent.chain].events[0], "workflow", "trace_id", "rolls_back"),
        "write": {name: write[name] for name in ("tool", "subject", "arguments", "money")},
        "undoes": intended["undoes"],
        "decided": entry(decided, "id", "outcome"),
        "facts": write["facts"] | ruling["seen"],
        "rules": ruling["checks"],
        "policy": {
            "number": decision["policy_number"],
            "digest": decision["policy_digest"],
            "terms": signatures[-1].facts["terms"] if signatures else None,
            "signatures": [entry(event, "capacity", "digest") for event in signatures],
        },
        "critic": decision["critic"],
        "approvers": intended["approvers"],
        "review": [entry(event, "digest") | {"edited": "edited_to" in event.facts} for event in review],
        "vendor": [entry(event, "send", "source", "state", "reference", "detail") for event in (*own, *late)],
        "before": intended["before"],
        "after": next((after for event in reversed(own) if (after := event.facts.get("after"))), None),
    }
    return to_jsonable_python(found)
