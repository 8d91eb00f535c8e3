from django.db import models
from django.utils.translation import gettext_lazy as _

from core.runtime.triggers import APPEND_ONLY, NO_DELETE, Refusal


class Chain(models.Model):
    """The head of one task's or object's events. Writers of different chains share no lock."""

    name = models.CharField(primary_key=True, max_length=100)
    length = models.PositiveIntegerField()
    head = models.CharField(max_length=64)

    refusals = [*NO_DELETE, Refusal("no_rewind", "UPDATE", "NEW.length < OLD.length")]

    class Meta:
        default_permissions = ()


class AuditEvent(models.Model):
    chain = models.CharField(_("chain"), max_length=100)
    number = models.PositiveIntegerField(_("number"))
    at = models.DateTimeField(_("time"))
    kind = models.CharField(_("event"), max_length=60)
    actor = models.CharField(_("by"), max_length=200)
    # Text, because a JSON column may respell what was hashed.
    data = models.TextField()
    personal_digest = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    refusals = APPEND_ONLY

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit events")
        default_permissions = ["view"]
        constraints = [models.UniqueConstraint(fields=["chain", "number"], name="audit_chain_never_forks")]

    def __str__(self) -> str:
        return f"{self.chain} #{self.number}"


class PersonalData(models.Model):
    """The part of an event that is about a customer. The event holds only its salted digest."""

    chain = models.CharField(max_length=100)
    number = models.PositiveIntegerField()
    customer_id = models.CharField(max_length=128, db_index=True)
    salt = models.CharField(max_length=32)
    data = models.TextField()

    refusals = [Refusal("no_update", "UPDATE")]

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["chain", "number"], name="audit_one_personal_part")]
