"""The service's settings, from options or ``COMFORTD_*`` variables."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from comfortd.models.manifest import default_directory


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="COMFORTD_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    workers: int = Field(default=1, ge=1)
    models: Path = Field(default_factory=default_directory)
    access_log: bool = False
