"""`thresholds.yaml`, a policy's file form."""

from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from core.formats import yamltext


def read(source: bytes | str) -> PolicyDocument:
    return yamltext.load(source, lint)


def write(policy: PolicyDocument) -> str:
    data = policy.as_data()
    # PostgreSQL keeps no order of keys, and two exports should differ only where the policies do.
    return yamltext.dump(data | {part: dict(sorted(data[part].items())) for part in ("thresholds", "rules")})
