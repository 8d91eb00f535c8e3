"""What must hold before a process may move money. Each refusal is one line that says what to change."""

from django.conf import settings
from django.core.checks.security.base import check_secret_key
from django.core.management import CommandError

from core.management import base
from core.management.data_folder import DEMO_SECRET
from integrations.services import backends
from workflows.demo.cast import is_demo_database

NEW_SECRET = "Set COUNTERSIGN_SECRET_KEY, the same for every process, to the output of: openssl rand -hex 32"


def _require_secret() -> None:
    if not settings.HAS_SECRET_KEY:
        raise CommandError(f"There is no secret key. {NEW_SECRET}")


def require_own_secret() -> None:
    _require_secret()
    if settings.SECRET_KEY.startswith(DEMO_SECRET):
        raise CommandError(f"The secret key is a demo's. {NEW_SECRET}")
    if check_secret_key(None):
        raise CommandError(f"The secret key is weak: it needs 50 or more random characters. {NEW_SECRET}")


def require_fit() -> None:
    base.require_checks()
    base.require_database()
    if not is_demo_database():
        require_own_secret()
        if settings.DEBUG:
            raise CommandError("Debug pages show secrets and customers' data. Unset COUNTERSIGN_DEBUG.")
    elif real := backends.real():
        raise CommandError(
            f"The demo seeded this database, and these services are real: {', '.join(real)}. "
            "Give them an empty database, and run: countersign setup"
        )
    _require_secret()


def require_reachable() -> None:
    if settings.SECURE_SSL_REDIRECT and not settings.SECURE_PROXY_SSL_HEADER:
        raise CommandError(
            "Only HTTPS is allowed, and this server speaks plain HTTP, so every request would be redirected. "
            "Put a proxy in front that ends TLS and sets X-Forwarded-Proto, and set COUNTERSIGN_TRUST_PROXY=true."
        )


def require_broker() -> None:
    if settings.EMBEDDED_BROKER:
        raise CommandError("A worker needs BROKER_URL. Without one, `countersign serve` runs a worker itself.")
