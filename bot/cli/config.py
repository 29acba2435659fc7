"""The host's settings, from the environment, a `.env` file, or the one that set-up writes in the data folder."""

from pathlib import Path

import platformdirs
from dotenv import set_key
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.game.errors import Refused

DEFAULT_SERVER = "http://localhost:5001"


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HEARTHTALE_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    server_url: str | None = None
    api_key: SecretStr | None = None
    model: str | None = None
    template: str | None = None
    context: int | None = Field(None, ge=2048)
    parallel: int | None = Field(None, ge=1)
    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("hearthtale", appauthor=False))

    @property
    def saved_file(self) -> Path:
        return self.data_dir / "settings.env"

    @property
    def database(self) -> Path:
        return self.data_dir / "hearthtale.db"

    @property
    def scenario_dir(self) -> Path:
        return self.data_dir / "scenarios"

    def save(self, name: str, value: str) -> None:
        self.saved_file.touch(mode=0o600)
        set_key(self.saved_file, name, value)


def load() -> Config:
    try:
        data_dir = Config().data_dir.expanduser()
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Config(_env_file=(data_dir / "settings.env", ".env"), data_dir=data_dir)
    except ValidationError as error:
        faults = (f"HEARTHTALE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise Refused("\n".join(faults)) from None
    except UnicodeError:
        raise Refused("The .env file is not UTF-8. Save it again with that encoding.") from None
    except OSError as error:
        raise Refused(f"Cannot use {error.filename}: {error.strerror}.") from None
