"""What any player can do: vote, write, speak and strike."""

from discord import ButtonStyle, app_commands
from discord.ext import commands

from bot.game.person import MAX_ACTION
from bot.game.play import voting
from bot.table.moves import Moves
from cogs.checks.gate import Cost
from cogs.commands.in_game.talking import say, talk
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import button, field, form, row

_HELP = """\
An AI narrator runs a story for everyone here. `/adventure start` opens a game, and the rest is on its card.
### Each turn
Press a number to vote. For an idea of your own, **reply to the card** or press **My idea…**. A reply can also ask a \
question, or say something to a character. A figure is the chance that an option works, and a good idea or the right \
item betters it. Every turn takes time, so finish before the clock reaches 100.
### Without a vote
- **Talk to…** speaks to anyone in the scene. They remember how you treat them.
- **Look** picks things up, and proposes going somewhere.
- **More** has your **Sheet**, the **Journal**, a hint, and **Strike this scene**, which has it retold. Nobody learns \
who asked.
### In a fight
Everyone acts at once. The card shows each foe's next move. A guard stops one blow, and turns a heavy one back.
-# `/adventure show` brings back a buried card. `/act`, `/say`, `/ask` and `/remember` are for quick typists. \
`/scenario` writes and uploads stories, and `/adventure export` makes a book. I read only replies to the card, and \
messages that mention me."""


def _say_cost(context: Context) -> Cost:
    return "reply" if context.interaction.namespace.to else "click"


class Playing(commands.Cog):
    @app_commands.command(description="Put an action of your own on the ballot", extras=costs("click"))
    @app_commands.describe(action="What you try. An option's number or text is a vote for it")
    async def act(self, interaction: Interaction, action: app_commands.Range[str, 1, voting.MAX_SLOW_ACTION]) -> None:
        await _write_in(Context(interaction), action)

    @app_commands.command(description="Speak to the party, or talk to someone in the scene", extras=costs(_say_cost))
    @app_commands.describe(words="What your hero says", to="Someone in the scene, who will answer at once")
    async def say(
        self,
        interaction: Interaction,
        words: app_commands.Range[str, 1, MAX_ACTION],
        to: app_commands.Range[str, 1, 32] | None = None,
    ) -> None:
        await (talk(Context(interaction), to, words) if to else say(Context(interaction), words))

    @app_commands.command(description="How to play", extras=costs("click"))
    async def help(self, interaction: Interaction) -> None:
        await how_to_play(Context(interaction))


@on_click("how_to_play", cost="click")
async def how_to_play(context: Context) -> None:
    await context.reply_privately(_HELP, heading="## How to play")


@on_click("vote", cost="click")
async def vote(context: Context) -> None:
    moves = context.moves
    await moves.vote(context.choice)
    await context.acknowledge("Your vote is in.")
    async with context.confirming():
        if aim := await moves.aim_to_recall():
            await context.reply_privately(plain(aim), heading="**Your secret aim is within reach**")


@on_click("direct", cost="click")
async def direct(context: Context) -> None:
    await context.moves.direct(int(context.choice))
    await context.acknowledge("It is on the ballot.")


@on_click("write", cost="click")
async def write(context: Context) -> None:
    context.moves.begin_typing()
    action = field(
        "action",
        "What do you try?",
        voting.longest_action(context.table.game.settings),
        hint="Wedge the door shut with the oar",
    )
    await context.open_form(form("An idea of your own", context.route.to("written"), action))


@on_click("written", cost="click")
async def written(context: Context) -> None:
    await _write_in(context, context.answers["action"])


async def _write_in(context: Context, action: str) -> None:
    await context.moves.write_in(action)
    await context.acknowledge("It is on the ballot, with your vote.")


@on_click("reread", cost="click")
async def reread(context: Context) -> None:
    await context.moves.reread(context.choice)
    await context.acknowledge("The narrator is weighing it up again.")


@on_click("try_again", cost="click")
async def try_again(context: Context) -> None:
    await context.moves.try_again()
    await context.acknowledge("Trying again.")


@on_click("hint", cost="click")
async def hint(context: Context) -> None:
    lines = context.views.hint(context.actor)
    await context.reply_privately("\n\n".join(map(plain, lines)), heading="**A hint**")


@on_click("ping", cost="click")
async def ping(context: Context) -> None:
    await context.moves.toggle_ping()
    pinged = context.views.allowed(context.actor).pinged
    await context.acknowledge("You will be pinged when a vote opens." if pinged else "No more pings.")


def _strike_cost(context: Context) -> Cost:
    """The first press only asks whether they are sure."""
    return "reply" if context.route.detail else "click"


@on_click("strike", cost=_strike_cost)
async def strike(context: Context) -> None:
    if not context.route.detail:
        confirm = button("Strike it", context.route.to("strike", "yes"), ButtonStyle.danger)
        await context.reply_privately(
            "The scene is removed and told again, with the same outcome. Nobody learns who asked.", row(confirm)
        )
        return
    await context.rewind(Moves.strike)
    await context.acknowledge("Struck. To keep a topic out for good, list it under More.")
