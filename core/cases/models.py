import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Case(models.Model):
    """Work that waits for a person. What the work is, and what ends it, is the business of its kind."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(_("kind"), max_length=40)
    origin = models.CharField(max_length=100, db_index=True)
    """The id of what it is about, such as a task."""
    customer_id = models.CharField(_("customer"), max_length=128, blank=True)
    cause = models.CharField(_("cause"), max_length=100, blank=True)
    detail = models.TextField(_("detail"), blank=True)
    opened_at = models.DateTimeField(_("opened"), default=timezone.now)
    deadline = models.DateTimeField(_("deadline"), null=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("assigned to")
    )
    closed_at = models.DateTimeField(_("closed"), null=True)

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")
        default_permissions = ["view"]
        permissions = [("work_case", "Can claim, release and reassign cases")]
        constraints = [
            models.UniqueConstraint(
                fields=["origin", "kind"], condition=models.Q(closed_at=None), name="case_open_once"
            )
        ]
        indexes = [models.Index(fields=["kind", "deadline"], condition=models.Q(closed_at=None), name="case_queue")]

    def __str__(self) -> str:
        return f"{self.kind} {self.origin}"

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and timezone.now() > self.deadline
