"""`hearthtale backup`: the games and the host's scenarios. The token stays behind, and models can be fetched again."""

import shutil
from datetime import datetime
from pathlib import Path

from bot.cli.config import Config
from bot.game.errors import Refused
from bot.store import database


def back_up(config: Config, folder: Path | None) -> Path:
    if not (databases := config.databases):
        raise Refused(f"There are no games in {config.data_dir}. If the bot uses another, set HEARTHTALE_DATA_DIR.")
    folder = folder or config.data_dir / "backups" / f"{datetime.now():%Y-%m-%d-%H%M%S}"
    if folder.resolve().is_relative_to(config.scenario_dir.resolve()):
        raise Refused("The scenario folder is part of the backup, so it cannot hold it. Name another.")
    try:
        folder.mkdir(mode=0o700, parents=True)
    except FileExistsError:
        raise Refused(f"{folder} exists already, and is left as it is. Name a new folder.") from None
    except OSError as error:
        raise Refused(f"Cannot create {folder}: {error.strerror}.") from None
    try:
        for path in databases:
            database.back_up(path, folder / path.name)
        if config.scenario_dir.is_dir():
            shutil.copytree(config.scenario_dir, folder / config.scenario_dir.name)
    except BaseException as error:
        # Half a backup would be taken for a whole one.
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise Refused(f"Cannot copy the scenarios to {folder}: {error}") from None
        raise
    return folder
