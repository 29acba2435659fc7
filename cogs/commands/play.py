"""What any player can do: sit down, vote, write, speak and strike."""

from contextlib import suppress
from typing import Any, get_args

from discord import ButtonStyle, app_commands, ui
from discord.ext import commands
from pydantic import ValidationError

from bot.game import seating, voting
from bot.game.errors import Refused
from bot.game.heroes import Hero, Skill
from bot.table.moves import Moves
from bot.view import journal
from cogs.context import Context, Interaction
from cogs.router import clicked
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Route, button, field, form, menu, options, row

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
        await _write_in(Context(interaction), action)

    @app_commands.command(description="Speak in character. The next scene will hear it")
    @app_commands.describe(words="What your hero says")
    async def say(self, interaction: Interaction, words: app_commands.Range[str, 1, voting.MAX_ACTION]) -> None:
        await _say(Context(interaction), words)

    @app_commands.command(description="How to play")
    async def help(self, interaction: Interaction) -> None:
        await how_to_play(Context(interaction))


@clicked
async def how_to_play(context: Context) -> None:
    await context.reply_privately(_HELP, heading="## How to play")


@clicked
async def vote(context: Context) -> None:
    await context.moves.vote(context.choice)
    await context.acknowledge("Your vote is in.")


@clicked
async def direct(context: Context) -> None:
    await context.moves.direct(int(context.choice))
    await context.acknowledge("It is on the ballot.")


@clicked
async def write(context: Context) -> None:
    voting.open_to_votes(context.table.game, context.route.turn)
    seating.seat_for(context.table.game, context.actor.person)
    action = field("action", "What do you try?", voting.MAX_ACTION, hint="Wedge the door shut with the oar")
    await context.open_form(form("Something else", context.route.to("written"), action))


@clicked
async def written(context: Context) -> None:
    await _write_in(context, context.answers["action"])


async def _write_in(context: Context, action: str) -> None:
    await context.moves.write_in(action)
    await context.acknowledge("It is on the ballot, with your vote.")


@clicked
async def say_form(context: Context) -> None:
    words = field("words", "What do you say?", voting.MAX_ACTION, hint="We come in peace. Mostly.")
    await context.open_form(form("Speak in character", context.route.to("said"), words))


@clicked
async def said(context: Context) -> None:
    await _say(context, context.answers["words"])


async def _say(context: Context, words: str) -> None:
    await context.moves.say(words)
    await context.acknowledge("The next scene will hear it.")


@clicked
async def try_again(context: Context) -> None:
    await context.moves.try_again()
    await context.acknowledge("Trying again.")


@clicked
async def join(context: Context) -> None:
    if context.table.game.status == "lobby" and context.table.game.seat_of(context.actor.person.id):
        raise Refused("You are already at the table.")
    await _sit_down(context, None)


async def _sit_down(context: Context, hero: Hero | None) -> None:
    table = context.table
    if table.game.seat_of(context.actor.person.id) is None:
        context.bot.checks.require(context, "join")
    await context.moves.join(hero)
    seat = table.game.seat_of(context.actor.person.id)
    welcome = f"You play {seat.hero.name}, {seat.hero.role}." if seat and seat.hero else "You are in."
    if table.head is None:
        await context.acknowledge(welcome)
        return
    # On the first turn, the card is the whole story.
    recap = await journal.recap(table.services.store, table.game, table.turn) if table.turn.number else ""
    if context.route.verb == "join" and context.route.detail:
        # The vote that brought them here counts, unless it has closed meanwhile.
        with suppress(Refused):
            await context.moves.vote(context.route.detail)
    swap = [row(button("Choose another hero", Route("heroes", table.game.id)))] if table.scenario.heroes else []
    await context.reply_privately(
        recap and f"The story so far:\n\n{markup.prose(recap)}", *swap, heading=f"**{plain(welcome)}**"
    )


@clicked
async def heroes(context: Context) -> None:
    scenario, route = context.table.scenario, context.route
    free = {hero.name: hero for hero in seating.free_heroes(context.table.game, scenario)}
    skills = {name: f" (good at {hero.skill})" if scenario.dice else "" for name, hero in free.items()}
    names = {name: f"{name}, {hero.role}{skills[name]}" for name, hero in free.items()}
    choices = options(names, notes={name: hero.about or "" for name, hero in free.items()})
    ready_made = [menu("Ready-made heroes…", route.to("hero_chosen"), choices)] if free else []
    await context.reply_privately("Who will you be?", *ready_made, row(button("Make my own…", route.to("hero_form"))))


@clicked
async def hero_chosen(context: Context) -> None:
    await _sit_down(context, next(hero for hero in context.table.scenario.heroes if hero.name == context.choice))


@clicked
async def hero_form(context: Context) -> None:
    skills: ui.Select[Any] = ui.Select(custom_id="skill", options=options({s: s.capitalize() for s in get_args(Skill)}))
    fields = (
        field("name", "Name", 32),
        field("role", "Role", 32, hint="Retired pirate"),
        ui.Label(text="Good at", component=skills),
        field("about", "One line about them", 200, required=False),
    )
    await context.open_form(form("Your hero", context.route.to("hero_made"), *fields))


@clicked
async def hero_made(context: Context) -> None:
    answers = {name: " ".join(value.split()) or None for name, value in context.answers.items()}
    try:
        hero = Hero.model_validate(answers)
    except ValidationError:
        raise Refused("A hero needs a name, a role and something to be good at.") from None
    await _sit_down(context, hero)


@clicked
async def leave(context: Context) -> None:
    await context.moves.leave()
    await context.acknowledge("You have left the table. Click any option to come back.")


@clicked
async def hint(context: Context) -> None:
    table = context.table
    lines = journal.hint(table.scenario, table.game, table.turn, context.actor.person.id)
    await context.reply_privately("\n\n".join(map(plain, lines)), heading="**A hint**")


@clicked
async def ping(context: Context) -> None:
    await context.moves.toggle_ping()
    seat = seating.seat_for(context.table.game, context.actor.person)
    await context.acknowledge("You will be pinged when a vote opens." if seat.ping else "No more pings.")


@clicked
async def strike(context: Context) -> None:
    if not context.route.detail:
        confirm = button("Strike it", context.route.to("strike", "yes"), ButtonStyle.danger)
        await context.reply_privately(
            "The scene is removed and told again, with the same outcome. Nobody learns who asked.", row(confirm)
        )
        return
    await context.rewind(Moves.strike)
    await context.acknowledge("Struck. To keep a topic out for good, list it under More.")
