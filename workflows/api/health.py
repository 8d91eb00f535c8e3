from typing import Literal

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request

from approvals.policy.current import in_force
from workflows.api.base import ERRORS, View, reply


class Health(BaseModel):
    status: Literal["ok"]


class Alive(View):
    authentication_classes = []

    @extend_schema(operation_id="healthz", tags=["health"], responses={200: Health})
    def get(self, request: Request) -> HttpResponse:
        """The process answers."""
        return reply(Health(status="ok"))


class Ready(View):
    authentication_classes = []

    @extend_schema(operation_id="readyz", tags=["health"], responses={200: Health, **ERRORS})
    def get(self, request: Request) -> HttpResponse:
        """The database answers. The broker need not: a task is safe once it is stored."""
        in_force()
        return reply(Health(status="ok"))
