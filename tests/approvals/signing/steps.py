"""What signers do, by function call."""

from datetime import timedelta

from django.utils import timezone

from approvals.policy import signing
from approvals.policy.current import in_force
from approvals.policy.lint import lint
from approvals.policy.models import Policy
from core.identity.models import User


def person(name):
    return User.objects.get(username=name)


def hours(number):
    return None if number is None else timezone.now() + timedelta(hours=number)


def draft(shop, limit, start=None, end=None):
    """Another automatic limit, from and until so many hours from now."""
    policy = signing.draft(lint(shop.changed(refund_auto_max=limit)), by=person("business"))
    if start or end:
        signing.set_dates(policy, starts_at=hours(start), ends_at=hours(end), by=person("business"))
    return policy


def sign(policy, *capacities):
    for capacity in capacities or ("business", "legal"):
        signing.sign(policy, capacity=capacity, digest=policy.signing_digest, by=person(capacity))


def carry(policy, *replacing):
    signing.submit(policy, replacing=[each.number for each in replacing], by=person("business"))
    sign(policy)
    return policy


def limit():
    return in_force().document.thresholds["refund_auto_max"]


def states():
    return list(Policy.objects.order_by("pk").values_list("state", flat=True))
