"""`thresholds.yaml`, a policy's file form."""

from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from core.formats import yamltext


def read(source: bytes | str) -> PolicyDocument:
    return yamltext.load(source, lint)


def write(policy: PolicyDocument) -> str:
    return yamltext.dump(policy.as_data())
