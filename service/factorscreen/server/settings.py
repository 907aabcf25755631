"""Settings, read from `FACTORSCREEN_*` environment variables."""

import os
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from factorscreen.server.memory import allowed_bytes


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FACTORSCREEN_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("factorscreen"))
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    max_body_mb: PositiveInt = 512
    max_large_requests: PositiveInt = 4
    request_memory_mb: PositiveInt = Field(default_factory=lambda: allowed_bytes() // 2**21)
    max_queued_jobs: PositiveInt = 1000
    job_seconds: PositiveFloat = 3600
    job_memory_mb: PositiveInt = 8192
    jobs_per_worker: PositiveInt = 2
    # One core stays free for screenings.
    job_threads: PositiveInt = Field(default_factory=lambda: max((os.cpu_count() or 1) - 1, 1))
    heartbeat_file: Path | None = None
    retention_days: int | None = Field(default=None, ge=1, le=36_500)

    @field_validator("database_url")
    @classmethod
    def _must_parse(cls, secret: SecretStr | None) -> SecretStr | None:
        try:
            if secret:
                make_url(secret.get_secret_value())
        except (ArgumentError, ValueError):  # whose messages may quote the password
            raise ValueError("write it as sqlite:///path or postgresql://user@host/name") from None
        return secret

    @property
    def url(self) -> URL:
        if self.database_url is None:
            return URL.create("sqlite", database=str(self.data_dir / "factorscreen.db"))
        url = make_url(self.database_url.get_secret_value())
        if url.drivername in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        return url

    @property
    def admin_key_file(self) -> Path:
        """Each database has its own, so that starting on one never overwrites another's key."""
        url = self.url
        if url.get_backend_name() == "sqlite":
            return Path(f"{url.database}.admin-key")
        return self.data_dir / f"{url.host or 'local'}-{url.port or 5432}-{url.database}.admin-key"
