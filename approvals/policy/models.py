from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from simple_history.models import HistoricalRecords

from approvals.policy.document import PolicyDocument
from core.runtime.triggers import APPEND_ONLY, NO_DELETE, Refusal, only_transitions
from core.versions.models import Version


class PolicyState(models.TextChoices):
    DRAFT = "draft", _("Draft")
    SUBMITTED = "submitted", _("Waiting for signatures")
    IN_FORCE = "in_force", _("In force")
    SUPERSEDED = "superseded", _("Superseded")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class Capacity(models.TextChoices):
    BUSINESS = "business", _("Business")
    LEGAL = "legal", _("Legal")


TRANSITIONS = {
    PolicyState.DRAFT: {PolicyState.SUBMITTED, PolicyState.WITHDRAWN},
    PolicyState.SUBMITTED: {PolicyState.IN_FORCE, PolicyState.WITHDRAWN},
    PolicyState.IN_FORCE: {PolicyState.SUPERSEDED},
}


class Policy(models.Model):
    """One version on its way into force. An edit makes a new one, so no signature outlives a change."""

    number = models.AutoField(_("version"), primary_key=True)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    state = models.CharField(_("state"), max_length=12, choices=PolicyState, default=PolicyState.DRAFT)
    base = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The policy in force when this one was drafted."""
    note = models.TextField(_("reason for the change"), blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("drafted by")
    )
    created_at = models.DateTimeField(_("drafted"), default=timezone.now)
    in_force_at = models.DateTimeField(_("in force from"), null=True)
    history = HistoricalRecords()

    refusals = [
        *NO_DELETE,
        only_transitions("state", TRANSITIONS),
        Refusal("content_is_fixed", "UPDATE", "OLD.version_id <> NEW.version_id"),
    ]

    class Meta:
        verbose_name = _("policy")
        verbose_name_plural = _("policies")
        default_permissions = ["view"]
        permissions = [
            ("draft_policy", "Can draft, submit and withdraw policies"),
            ("sign_for_business", "Can sign policies for business"),
            ("sign_for_legal", "Can sign policies for legal"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["state"], condition=models.Q(state="in_force"), name="one_policy_in_force")
        ]

    def __str__(self) -> str:
        return gettext("Policy version %(number)d") % {"number": self.number}

    @property
    def digest(self) -> str:
        return self.version_id

    @property
    def signing_digest(self) -> str:
        """What `signing.sign` takes."""
        return self.digest

    @cached_property
    def document(self) -> PolicyDocument:
        return PolicyDocument.model_validate(self.version.document)


class Signature(models.Model):
    policy = models.ForeignKey(Policy, models.PROTECT, related_name="signatures")
    capacity = models.CharField(_("signed for"), max_length=10, choices=Capacity)
    signer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("signer"))
    digest = models.CharField(max_length=64)
    signed_at = models.DateTimeField(_("signed"), default=timezone.now)

    refusals = APPEND_ONLY

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["policy", "capacity"], name="one_signature_per_capacity"),
            models.UniqueConstraint(fields=["policy", "signer"], name="one_signature_per_person"),
        ]
