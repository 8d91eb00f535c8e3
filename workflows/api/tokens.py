from datetime import datetime
from typing import cast

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request

from core.formats.text import Identifier
from core.identity import keys
from workflows.api import bodies
from workflows.api.access import IsService
from workflows.api.base import ERRORS, View, reply


class TokenRequest(bodies.Body):
    customer_id: Identifier


class Token(BaseModel):
    token: str
    expires_at: datetime


class CustomerTokens(View):
    permission_classes = [IsService]

    @extend_schema(
        operation_id="mint_customer_token",
        tags=["identity"],
        request=TokenRequest,
        responses={200: Token, **ERRORS},
    )
    def post(self, request: Request) -> HttpResponse:
        """Your system vouches for a customer that it has signed in. The agent gets only this token."""
        token, expires_at = keys.mint_token(
            cast(keys.Service, request.auth), bodies.read(request, TokenRequest).customer_id
        )
        return reply(Token(token=token, expires_at=expires_at))
