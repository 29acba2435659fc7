"""`hearthtale play`: from its options to a table in the terminal."""

import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress

from bot.cli.config import Config
from bot.cli.importing import find_scenario
from bot.cli.startup import COMMAND, with_tables
from bot.export import save_load
from bot.game.errors import Refused
from bot.game.play import dice_and_heroes
from bot.game.settings import for_new_game
from bot.table.registry import Tables
from bot.terminal.files import find_save
from bot.terminal.output import tell
from bot.terminal.screens import JsonScreen, RichScreen
from bot.terminal.session import PLAYER, Session, begin, resume_last


def play(
    config: Config,
    name: str,
    chosen: Mapping[str, object],
    *,
    hero: str | None,
    seed: int | None,
    resume: bool,
    json: bool,
) -> None:
    save = find_save(name)
    scenario = save_load.scenario_with_party(save) if save else find_scenario(name, config)
    played = next((each for each in scenario.heroes if each.name.casefold() == (hero or "").casefold()), None)
    own = hero if not (played or save or resume) else None
    described = own if own and ":" in own and (scenario.heroes or dice_and_heroes.offers_heroes(scenario)) else None
    if own and not described and dice_and_heroes.offers_heroes(scenario):
        played = dice_and_heroes.named(own)
    if hero and not (played or described):
        raise Refused(f"The heroes of {scenario.title} are: {', '.join(h.name for h in scenario.heroes) or 'none'}.")
    settings = for_new_game(scenario, **chosen)
    dice_and_heroes.require_offered(scenario, for_new_game(scenario), settings)
    screen = JsonScreen() if json else RichScreen(interactive=sys.stdin.isatty())
    luck = None if seed is None else str(seed)

    async def session(tables: Tables) -> None:
        # Piped input leaves no thinking time to draft in.
        tables.services.queue.idle_work = screen.interactive
        if resume:
            table = await resume_last(tables, save.campaign.title if save and save.campaign else scenario.title)
        elif save:
            table = await save_load.load(tables, save, PLAYER, seed=luck, hero=played)
        else:
            table = await begin(tables, scenario, settings, luck, described or played)
        playing = Session(tables, table, screen)
        try:
            await playing.run()
        finally:
            if screen.interactive and playing.can_resume:
                tell(f"\nThe game is saved. To carry on: {COMMAND} play {shlex.quote(name)} --resume")

    with suppress(KeyboardInterrupt):
        with_tables(config, config.data_dir / "terminal.db", session, config.media)
