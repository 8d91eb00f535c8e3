"""The wiring that engineers own. Vendors' settings are read by `integrations`."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

Words = Annotated[
    list[str], NoDecode, BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
]


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COUNTERSIGN_", env_ignore_empty=True)

    database_url: str = Field("", validation_alias="DATABASE_URL")
    broker_url: str = Field("memory://localhost", validation_alias="BROKER_URL")
    data_dir: Path = Path("countersign-data")
    secret_key: str = ""
    debug: bool = False
    allowed_hosts: Words = ["127.0.0.1", "localhost", "[::1]"]
    apps: Words = []
    queue: str = "countersign"
    concurrency: PositiveInt = 32
    database_connections: PositiveInt = 16
    token_seconds: PositiveInt = 900
