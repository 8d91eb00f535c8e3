"""Copies each django-simple-history record into the audit log, where it cannot be changed."""

from typing import Any

from django.db import models

from core.audit.trail import SYSTEM, record

CHANGES = {"+": "created", "~": "changed", "-": "deleted"}
CONTACT_DETAILS = {"email", "first_name", "last_name"}


def chain_of(instance: models.Model) -> str:
    return f"{instance._meta.model_name}:{instance.pk}"


def record_change(instance: models.Model, history_instance: Any, history_user: Any, **_: Any) -> None:
    names = [field.attname for field in history_instance.tracked_fields]
    data = {name: getattr(instance, name) for name in names if name not in CONTACT_DETAILS}
    for field in history_instance._history_m2m_fields:
        data[field.name] = sorted(map(str, getattr(instance, field.name).all()))
    kind = f"{instance._meta.model_name}.{CHANGES[history_instance.history_type]}"
    record(chain_of(instance), kind, history_user.actor if history_user else SYSTEM, data)
