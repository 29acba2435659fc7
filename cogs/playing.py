"""What any player can do: sit down, vote, write, speak and strike."""

from contextlib import suppress
from typing import Any, get_args

from discord import ButtonStyle, app_commands, ui
from discord.ext import commands
from pydantic import ValidationError

from bot.game import seating, voting
from bot.game.errors import Refused
from bot.game.scenario import Hero, Skill
from bot.table import journal
from bot.table.moves import Moves
from cogs import markup
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Interaction, Visit
from cogs.widgets import Route, button, field, form, menu, options, row

_HELP = """\
An AI narrator runs a story for everyone in the channel. `/adventure start` opens a game.

**Each turn**, press an option's number to vote for it, or **Something else…** to put your own on the ballot. \
The vote closes when everyone has voted, or when the countdown ends.

**The odds** under an option are the chance that it works. Bolder options gain more and hurt more, \
and ★ marks one that suits the hero. Fill **Progress** before the clock under it fills, and keep someone standing.

**Journal** has the story so far, the party and a map, and answers questions. **More** lets you speak in character, \
get a hint, or **Strike this scene**, which has it retold without anyone learning who asked. \
The host's tools are there too.

If chat buries the card, `/adventure show` brings it back. For quick typists: `/act`, `/say`, `/ask` and `/remember`.

`/scenario` lists, writes and uploads stories, and `/adventure export` makes yours into a book.

-# Ordinary chat is never read."""


class Playing(commands.Cog):
    @app_commands.command(description="Put an action of your own on the ballot")
    @app_commands.describe(action="What you try. An option's number or text is a vote for it")
    async def act(self, interaction: Interaction, action: app_commands.Range[str, 1, voting.MAX_ACTION]) -> None:
        await _write_in(Visit(interaction), action)

    @app_commands.command(description="Speak in character. The next scene will hear it")
    @app_commands.describe(words="What your hero says")
    async def say(self, interaction: Interaction, words: app_commands.Range[str, 1, voting.MAX_ACTION]) -> None:
        await _say(Visit(interaction), words)

    @app_commands.command(description="How to play")
    async def help(self, interaction: Interaction) -> None:
        await how_to_play(Visit(interaction))


@clicked
async def how_to_play(visit: Visit) -> None:
    await visit.whisper(_HELP, heading="## How to play")


@clicked
async def vote(visit: Visit) -> None:
    await visit.moves.vote(visit.choice)
    await visit.done("Your vote is in.")


@clicked
async def direct(visit: Visit) -> None:
    await visit.moves.direct(int(visit.choice))
    await visit.done("It is on the ballot.")


@clicked
async def write(visit: Visit) -> None:
    voting.open_to_votes(visit.table.game, visit.route.turn)
    seating.seat_for(visit.table.game, visit.actor.person)
    action = field("action", "What do you try?", voting.MAX_ACTION, hint="Wedge the door shut with the oar")
    await visit.ask(form("Something else", visit.route.to("written"), action))


@clicked
async def written(visit: Visit) -> None:
    await _write_in(visit, visit.answers["action"])


async def _write_in(visit: Visit, action: str) -> None:
    await visit.moves.write_in(action)
    await visit.done("It is on the ballot, with your vote.")


@clicked
async def say_form(visit: Visit) -> None:
    words = field("words", "What do you say?", voting.MAX_ACTION, hint="We come in peace. Mostly.")
    await visit.ask(form("Speak in character", visit.route.to("said"), words))


@clicked
async def said(visit: Visit) -> None:
    await _say(visit, visit.answers["words"])


async def _say(visit: Visit, words: str) -> None:
    await visit.moves.say(words)
    await visit.done("The next scene will hear it.")


@clicked
async def try_again(visit: Visit) -> None:
    await visit.moves.try_again()
    await visit.done("Trying again.")


@clicked
async def join(visit: Visit) -> None:
    if visit.table.game.status == "lobby" and visit.table.game.seat_of(visit.actor.person.id):
        raise Refused("You are already at the table.")
    await _sit_down(visit, None)


async def _sit_down(visit: Visit, hero: Hero | None) -> None:
    table = visit.table
    if table.game.seat_of(visit.actor.person.id) is None:
        visit.bot.door.require(visit, "join")
    await visit.moves.join(hero)
    seat = table.game.seat_of(visit.actor.person.id)
    welcome = f"You play {seat.hero.name}, {seat.hero.role}." if seat and seat.hero else "You are in."
    if table.head is None:
        await visit.done(welcome)
        return
    # On the first turn, the card is the whole story.
    recap = await journal.recap(table.house.store, table.game, table.turn) if table.turn.number else ""
    if visit.route.verb == "join" and visit.route.detail:
        # The vote that brought them here counts, unless it has closed meanwhile.
        with suppress(Refused):
            await visit.moves.vote(visit.route.detail)
    swap = [row(button("Choose another hero", Route("heroes", table.game.id)))] if table.scenario.heroes else []
    await visit.whisper(recap and f"The story so far:\n\n{markup.prose(recap)}", *swap, heading=f"**{plain(welcome)}**")


@clicked
async def heroes(visit: Visit) -> None:
    scenario, route = visit.table.scenario, visit.route
    free = {hero.name: hero for hero in seating.free_heroes(visit.table.game, scenario)}
    skills = {name: f" (good at {hero.skill})" if scenario.dice else "" for name, hero in free.items()}
    names = {name: f"{name}, {hero.role}{skills[name]}" for name, hero in free.items()}
    choices = options(names, notes={name: hero.about or "" for name, hero in free.items()})
    ready_made = [menu("Ready-made heroes…", route.to("hero_chosen"), choices)] if free else []
    await visit.whisper("Who will you be?", *ready_made, row(button("Make my own…", route.to("hero_form"))))


@clicked
async def hero_chosen(visit: Visit) -> None:
    await _sit_down(visit, next(hero for hero in visit.table.scenario.heroes if hero.name == visit.choice))


@clicked
async def hero_form(visit: Visit) -> None:
    skills: ui.Select[Any] = ui.Select(custom_id="skill", options=options({s: s.capitalize() for s in get_args(Skill)}))
    fields = (
        field("name", "Name", 32),
        field("role", "Role", 32, hint="Retired pirate"),
        ui.Label(text="Good at", component=skills),
        field("about", "One line about them", 200, required=False),
    )
    await visit.ask(form("Your hero", visit.route.to("hero_made"), *fields))


@clicked
async def hero_made(visit: Visit) -> None:
    answers = {name: " ".join(value.split()) or None for name, value in visit.answers.items()}
    try:
        hero = Hero.model_validate(answers)
    except ValidationError:
        raise Refused("A hero needs a name, a role and something to be good at.") from None
    await _sit_down(visit, hero)


@clicked
async def leave(visit: Visit) -> None:
    await visit.moves.leave()
    await visit.done("You have left the table. Click any option to come back.")


@clicked
async def hint(visit: Visit) -> None:
    table = visit.table
    lines = journal.hint(table.scenario, table.game, table.turn, visit.actor.person.id)
    await visit.whisper("\n\n".join(map(plain, lines)), heading="**A hint**")


@clicked
async def ping(visit: Visit) -> None:
    await visit.moves.toggle_ping()
    seat = seating.seat_for(visit.table.game, visit.actor.person)
    await visit.done("You will be pinged when a vote opens." if seat.ping else "No more pings.")


@clicked
async def strike(visit: Visit) -> None:
    if not visit.route.detail:
        confirm = button("Strike it", visit.route.to("strike", "yes"), ButtonStyle.danger)
        await visit.whisper(
            "The scene is removed and told again, with the same outcome. Nobody learns who asked.", row(confirm)
        )
        return
    await visit.rewind(Moves.strike)
    await visit.done("Struck. To keep a topic out for good, list it under More.")
