"""The folder of the embedded database and of a secret key that was made for it."""

import secrets

from django.conf import settings
from django.core.management import CommandError

from core.formats.private_files import write_private

# Django's own mark of a key that is not for production, so `check --deploy` knows it too.
DEMO_SECRET = "django-insecure-"


def create() -> None:
    try:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(error) from None


def keep_secret(*, prefix: str = "") -> None:
    """Makes a secret key, unless there is one, for this process and every later one on the folder."""
    if settings.HAS_SECRET_KEY:
        return
    settings.SECRET_KEY, settings.HAS_SECRET_KEY = prefix + secrets.token_urlsafe(48), True
    try:
        write_private(settings.SECRET_KEY_FILE, settings.SECRET_KEY)
    except OSError as error:
        raise _unusable(error) from None


def _unusable(error: OSError) -> CommandError:
    return CommandError(f"Cannot use {settings.DATA_DIR} as the data folder: {error.strerror}")
