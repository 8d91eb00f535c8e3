from typing import Any

from django.db import models
from django.utils import timezone

from core.formats.jsontext import canonical, digest, loads
from core.runtime.triggers import APPEND_ONLY


class Version(models.Model):
    """A document that never changes, named by its digest: a policy, or a workflow."""

    digest = models.CharField(primary_key=True, max_length=64)
    kind = models.CharField(max_length=40)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    refusals = APPEND_ONLY

    class Meta:
        default_permissions = ()

    @classmethod
    def store(cls, kind: str, document: dict[str, Any]) -> "Version":
        fields = {"kind": kind, "text": canonical(document)}
        return cls.objects.get_or_create(digest=digest(document), defaults=fields)[0]

    @property
    def document(self) -> dict[str, Any]:
        document = loads(self.text)
        if digest(document) != self.digest:
            raise ValueError(f"The stored {self.kind} {self.digest} does not match its digest.")
        return document
