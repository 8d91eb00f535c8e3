"""One mapped system: sends an endpoint's request, and sorts the reply into success or a kind of failure."""

from typing import Any, NamedTuple

import httpx

from integrations.adapters.rest.mapping import Endpoint, Mapping
from integrations.adapters.rest.templates import Values
from integrations.services import registry
from integrations.services.failures import NotFound, NotNow, Refused, Unknown, VendorFailure
from integrations.transport import variables
from integrations.transport.auth import Auth, Credentials, OAuth, StaticKey
from integrations.transport.caller import Caller, standing_headers

KINDS: dict[str, type[VendorFailure]] = {
    "refused": Refused,
    "not_found": NotFound,
    "not_now": NotNow,
    "none": NotFound,
}


class Answer(NamedTuple):
    status: int
    data: Any


def _auth(mapping: Mapping, base_url: str, headers: dict[str, str]) -> Auth | None:
    if key := mapping.auth.key:
        return StaticKey(variables.secret(key.secret_env), key.header, key.prefix)
    if oauth := mapping.auth.oauth:
        credentials = Credentials(
            variables.url(oauth.token_url_env) if oauth.token_url_env else f"{base_url}{oauth.token_path}",
            variables.text(oauth.client_id_env),
            variables.secret(oauth.client_secret_env),
            oauth.scope,
            oauth.credentials_in,
            tuple(headers.items()),
        )
        return registry.shared(credentials, lambda: OAuth(credentials))
    return None


class Vendor:
    def __init__(self, mapping: Mapping) -> None:
        self.mapping = mapping
        self._base_url = variables.url(mapping.base_url_env).rstrip("/")
        headers = standing_headers(mapping.staging_header)
        self._caller = Caller(headers, _auth(mapping, self._base_url, headers))

    def call(self, endpoint: Endpoint, values: Values) -> Answer:
        name, envelope = self.mapping.name, self.mapping.replies
        try:
            request = endpoint.request.build(self._base_url, values)
        except (ValueError, httpx.InvalidURL) as error:
            raise NotNow(f"nothing was sent to {name}: {error}") from None
        reply = self._caller.send(request)
        data = reply.json()
        if reply.ok and reply.body and data is None:
            raise Unknown(f"{name} answered HTTP {reply.status} with a body that is not JSON")
        code = envelope.code.word(data) if envelope.code else None
        if envelope.success:
            clean = code in envelope.success
        else:
            clean = envelope.code is None or envelope.code.find(data) in (None, "")
        if reply.ok and clean:
            return Answer(reply.status, data)
        listed = [rule for rule in endpoint.errors if rule.matches(reply.status, code)]
        # The rule that says most wins, wherever it stands in the file.
        listed.sort(key=lambda rule: (rule.code is None, rule.status is None))
        kind = KINDS[listed[0].means] if listed else reply.unlisted_failure
        detail = f"{name} answered HTTP {reply.status}"
        if code is not None:
            detail += f" with code {code}"
        elif envelope.code and reply.ok:
            detail += f" without its `{envelope.code}` field"
        if envelope.message and (message := envelope.message.word(data)):
            detail += f": {message}"
        raise kind(self._caller.redact(detail))

    def unreadable(self, what: str) -> Unknown:
        return Unknown(self._caller.redact(f"the reply from {self.mapping.name} {what}"))
