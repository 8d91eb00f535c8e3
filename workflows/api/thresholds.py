from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request

from approvals.policy.current import in_force
from approvals.policy.document import Threshold
from core.errors import Missing
from workflows.api.access import IsService, IsStaff
from workflows.api.base import ERRORS, View, reply


class SignedThresholds(BaseModel):
    version: int
    digest: str
    signatures: tuple[dict[str, str], ...]
    currency: str
    time_zone: str
    thresholds: dict[str, Threshold]


class Thresholds(View):
    permission_classes = [IsService | IsStaff]

    @extend_schema(operation_id="read_thresholds", tags=["policy"], responses={200: SignedThresholds, **ERRORS})
    def get(self, request: Request) -> HttpResponse:
        """The thresholds in force, and who signed them."""
        if (policy := in_force()) is None:
            raise Missing(_("No policy is in force."), code="no_policy")
        signed = {"version": policy.number, "digest": policy.digest, "signatures": policy.signatures}
        return reply(SignedThresholds.model_validate(dict(policy.document) | signed))
