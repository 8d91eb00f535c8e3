import json
from decimal import Decimal
from typing import Any


def dumps(value: Any) -> str:
    """JSON in which a Decimal is a number with the same digits, which the json module cannot write."""
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{dumps(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dumps, value)) + "]"
    return json.dumps(value, allow_nan=False)
