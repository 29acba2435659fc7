"""`hearthtale scenario`. The library is imported inside each command, so that `--help` starts at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from bot.game.errors import Refused

app = typer.Typer(help="Check, import and write scenarios.", no_args_is_help=True)


@app.command()
def check(file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)]) -> None:
    """Check a scenario file, and say how to mend each fault."""
    from bot.library.check import read_scenario
    from bot.library.reading import read_file

    with _reporting(file):
        scenario = read_scenario(read_file(file))
    _write(f'"{scenario.title}" is a valid scenario.\n')


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False)],
    into: Annotated[
        Path | None,
        typer.Option(metavar="SCENARIO_FILE", readable=False, help="Print this scenario with the file's lore added."),
    ] = None,
) -> None:
    """Convert a character card, lorebook, story cards or KoboldAI save to a scenario on standard output."""
    from bot.library.check import dump, read_scenario
    from bot.library.importers import attach_lore, import_file
    from bot.library.reading import read_file

    with _reporting(file):
        imported = import_file(read_file(file), file.name)
    scenario, notes = imported.scenario, list(imported.left_out)
    if into:
        with _reporting(into):
            scenario = attach_lore(read_scenario(read_file(into)), imported)
        if not imported.lore_only:
            notes.append("Only the file's lore was added, not its prompt or opening.")
    _write(dump(scenario))
    for note in notes:
        typer.echo(note, err=True)


@app.command()
def schema() -> None:
    """Print the JSON Schema of a scenario file, for an editor to check against."""
    from bot.library.check import json_schema

    _write(json_schema())


@contextmanager
def _reporting(file: Path) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        typer.echo(f"{typer.format_filename(file)}: {refusal}", err=True)
        raise typer.Exit(1) from None


def _write(text: str) -> None:
    """As bytes, so that a redirected scenario is UTF-8 whatever the locale."""
    typer.echo(text.encode(), nl=False)
