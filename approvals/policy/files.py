"""`thresholds.yaml`, a policy's file form."""

from typing import Any

from approvals.policy import examples
from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from core.errors import Invalid
from core.formats import yamltext


def read(source: bytes | str) -> PolicyDocument:
    return yamltext.load(source, lint)


def check(source: bytes | str) -> PolicyDocument:
    """As `read`, but a failing example is a problem too."""

    def passing(data: Any) -> PolicyDocument:
        policy = lint(data)
        if problems := examples.problems(policy):
            raise Invalid(problems)
        return policy

    return yamltext.load(source, passing)


def _by_name(named: dict[str, Any]) -> dict[str, Any]:
    return {name: _by_name(each) if isinstance(each, dict) else each for name, each in sorted(named.items())}


def write(policy: PolicyDocument) -> str:
    # PostgreSQL keeps no order of keys, and two exports should differ only where the policies do.
    data = policy.as_data()
    data |= {part: _by_name(each) for part, each in data.items() if isinstance(each, dict)}
    for example in data.get("examples", ()):
        if "facts" in example:
            example["facts"] = _by_name(example["facts"])
    return yamltext.dump(data)
