"""The `hearthtale` command. Each subcommand imports what it needs, so that the light ones start at once."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli import scenario as scenario_commands
from bot.game.errors import Refused
from bot.game.scenario import Length, Scenario
from bot.game.settings import Difficulty, Reply, Settings
from bot.llm.errors import ModelError

if TYPE_CHECKING:
    from bot.cli.config import Config
    from bot.table.tavern import Tavern

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.add_typer(scenario_commands.app, name="scenario")


@app.callback(invoke_without_command=True)
def run(context: typer.Context) -> None:
    """An AI Dungeon Master for Discord. With no command, runs the bot."""
    if context.invoked_subcommand is None:
        from bot.cli import config
        from bot.cli.serve import serve

        serve(config.load())


@app.command()
def play(
    scenario: Annotated[
        str | None, typer.Argument(help="A name, a file or a save. Without one, lists the names.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the luck.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Continue your last unfinished game of it.")] = False,
    difficulty: Difficulty = "normal",
    length: Annotated[Length | None, typer.Option(help="About 12, 30 or 100 turns, or no end.")] = None,
    reply: Annotated[Reply, typer.Option(help="How long each scene is.")] = "normal",
    hero: Annotated[str | None, typer.Option(help="The name of one of the scenario's heroes.")] = None,
) -> None:
    """Play in the terminal. The game is saved after every turn."""
    from bot.cli import config as configuration
    from bot.cli import play as terminal
    from bot.cli.exporting import find_save
    from bot.cli.screens import JsonScreen, RichScreen
    from bot.table import saving

    config = configuration.load()
    if scenario is None:
        scenario_commands.list_()
        return
    save = find_save(scenario)
    chosen = saving.cast(save) if save else find_scenario(scenario, config)
    played = next((each for each in chosen.heroes if each.name.casefold() == (hero or "").casefold()), None)
    if hero and not played:
        raise Refused(f"The heroes of {chosen.title} are: {', '.join(h.name for h in chosen.heroes) or 'none'}.")
    settings = Settings(difficulty=difficulty, length=length or chosen.length, reply=reply, rating=chosen.rating)
    screen = JsonScreen() if json else RichScreen(interactive=sys.stdin.isatty())

    async def session(tavern: "Tavern") -> None:
        # Piped input leaves no thinking time to draft in.
        tavern.house.queue.idle_work = screen.interactive
        luck = None if seed is None else str(seed)
        if resume:
            table = await terminal.resume(tavern, chosen)
        elif save:
            table = await saving.load(tavern, save, terminal.PLAYER, seed=luck, hero=played)
        else:
            table = await terminal.begin(tavern, chosen, settings, luck, played)
        await terminal.Session(table, screen).run()

    with suppress(KeyboardInterrupt):
        in_tavern(config, config.data_dir / "terminal.db", session)


@app.command()
def doctor() -> None:
    """Check the token, the model server and the data folder, and say how to mend each fault."""
    from bot.cli import config
    from bot.cli.doctor import examine

    raise typer.Exit(0 if examine(config.load()) else 1)


@app.command()
def backup(
    folder: Annotated[Path | None, typer.Argument(help="A new folder. Default: one in the data folder.")] = None,
) -> None:
    """Copy every game and scenario. The bot can keep running."""
    from bot.cli import config
    from bot.cli.backup import back_up

    typer.echo(back_up(config.load(), folder))


@app.command("eval")
def evaluate(
    suite: Annotated[
        Literal["play", "memory", "recall"], typer.Option(help="recall is the part of memory that needs no narrator.")
    ] = "play",
    story: Annotated[list[str] | None, typer.Option(help="For memory and recall. Default: the held-out ones.")] = None,
    distance: Annotated[
        list[int] | None, typer.Option(min=1, help="For memory and recall, in turns. Default: 20, 100 and 300.")
    ] = None,
    turns: Annotated[int, typer.Option(min=1)] = 60,
    grammar: Annotated[bool, typer.Option(help="Without one, the parser alone carries each turn.")] = True,
    reply: Annotated[Reply, typer.Option(help="How long each scene is.")] = "normal",
    seed: int = 1,
    scenario: Annotated[list[str] | None, typer.Option(help="Default: each one that has dice.")] = None,
    transcript: Annotated[
        typer.FileTextWrite | None, typer.Option(encoding="utf-8", help="Write every reply here.")
    ] = None,
) -> None:
    """Score the connected model on games played by simulated players, or on what it remembers."""
    from tempfile import TemporaryDirectory

    from bot.cli import config as configuration
    from bot.cli.evaluate import Evaluation
    from bot.library.catalog import Catalog

    config = configuration.load()
    config = config.model_copy(update={"grammar": config.grammar and grammar})
    if suite != "play":
        from bot.cli.memory_suite import command

        report = command.score(config, story or (), distance or (), transcript, narrator=suite == "memory")
        typer.echo("\n".join(report))
        return
    scenarios = [find_scenario(name, config) for name in scenario or ()]
    scenarios = scenarios or [each for each in Catalog(config.scenario_dir).scenarios().values() if each.dice]

    async def score(tavern: "Tavern") -> None:
        tavern.house.queue.idle_work = False
        evaluation = Evaluation(tavern, Settings(length="short", reply=reply), seed, transcript)
        await evaluation.play(scenarios, turns)
        typer.echo("\n".join(evaluation.report()))

    with TemporaryDirectory() as folder:
        in_tavern(config, Path(folder) / "eval.db", score)


def find_scenario(name: str, config: "Config") -> Scenario:
    from bot.library.catalog import Catalog, find
    from bot.library.check import read_scenario
    from bot.library.reading import read_file

    if name.lower().endswith(".json") or Path(name).is_file():
        try:
            return read_scenario(read_file(Path(name)))
        except Refused as refusal:
            raise Refused(f"{name}: {refusal}") from None
    return find(name, Catalog(config.scenario_dir).scenarios())


def in_tavern(config: "Config", database: Path, work: Callable[["Tavern"], Awaitable[None]]) -> None:
    from bot.cli import connect
    from bot.table.tavern import Tavern

    server = connect.model_server(config)

    async def run() -> None:
        # A script is over too soon for a download.
        house = await connect.open_house(database, server, connect.meaning_model(config, fetch=sys.stdin.isatty()))
        try:
            connect.tell(await connect.describe(server))
            await work(Tavern(house))
        finally:
            await house.close()

    asyncio.run(run())


def main() -> None:
    try:
        app()
    except (Refused, ModelError) as error:
        typer.echo(str(error), err=True)
        sys.exit(1)
