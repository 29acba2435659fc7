"""Scoring what the connected model reports about items, against model-labelled scenes."""

from importlib.resources import files
from typing import TextIO

from pydantic import TypeAdapter

from bot.eval.scores import Scores, row, with_progress, write
from bot.game.course.course import first_state
from bot.game.scenario import Choice, Scenario
from bot.game.settings import Settings
from bot.game.turn import Plan, Turn
from bot.narrator import probe
from bot.narrator.past import Past
from bot.narrator.replies import prose
from bot.narrator.request import Message, Request
from bot.table.services import Services

RIGHT = "Scenes whose items were all reported rightly"
CHANGED = "  of those with a change"
UNCHANGED = "  of those with none"

_CHOICES = (Choice(text="Take the road"), Choice(text="Follow the river"))
_SCENARIO = Scenario(
    title="Items", system_prompt="A tale of a long journey.", opening="You set out at dawn.", choices=_CHOICES
)
_QUESTION = "Write nothing but [STATS] and its lines, for the scene that you have just told."
_GRAMMAR = r'root ::= "[STATS]\n" (("gained: " | "lost: ") [^\[\]<>\n]+ "\n"){0,6}'
_TOKENS = 80


def cases() -> list[probe.Case]:
    return TypeAdapter(list[probe.Case]).validate_json(files("bot.eval").joinpath("item_cases.json").read_bytes())


def _request(case: probe.Case) -> Request:
    """A game's own rules and prompt, with the scene put in as the model's reply."""
    state, told = first_state(_SCENARIO, ""), _SCENARIO.opening or ""
    opening = Turn(id=1, parent=None, number=0, plan=Plan(state=state), narration=told, choices=(), state=state)
    asked = Past(_SCENARIO, Settings(), opening, (), 1).then(f"Carried: {', '.join(case.carried)}.\n\nGo on.")
    messages = (*asked, Message("assistant", case.scene), Message("user", _QUESTION))
    return Request(messages, _TOKENS, _GRAMMAR, creative=False)


async def run(services: Services, transcript: TextIO | None) -> list[str]:
    async def ask(request: Request) -> str:
        return await services.queue.submit(request, guild=0).result()

    scores = Scores([RIGHT, CHANGED, UNCHANGED])
    write(transcript, "# Items")
    for case in with_progress(cases(), "Items"):
        reply = await ask(_request(case))
        right = not probe.mistakes(prose.strip_reasoning(reply), case)
        scores.add(RIGHT, right)
        scores.add(CHANGED if case.gained or case.lost else UNCHANGED, right)
        write(
            transcript,
            f"{'Right' if right else 'WRONG'}: {case.scene}\nCarried: {', '.join(case.carried)}\n"
            f"Label: gained {list(case.gained)}, lost {list(case.lost)}\nReply: {reply!r}",
        )
    reply = await ask(probe.request())
    write(transcript, f"## The probe\n\n{reply}")
    return [*scores.rows(), row("The probe believes this model about items", "yes" if probe.passes(reply) else "no")]
