"""One line about each mechanic, for the first card on which it matters."""

from collections.abc import Collection, Sequence

from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.story.state import State
from bot.game.turn import Option

LINES = {
    "fight": "In a fight everyone acts at once. A guard stops one blow, and turns a heavy one back.",
    "vote": "Press a number, or reply to this card with an idea of your own.",
    "odds": "A figure is the chance that the option works.",
    "clock": "Every turn takes time, and the story is lost if {clock} reaches 100.",
    "wounds": "Wounds last until they are tended. Resting heals everyone, and takes time.",
    "follower": "A companion makes rolls a little easier, and leaves if you treat people badly.",
    "talk": "Talk takes no turn. People tell their secrets to those whom they like.",
    "things": "Look shows what lies here to be taken, and where you can go.",
    "side": "An optional goal takes time, and earns a clue, a friend or a better ending.",
    "sheet": "Your Sheet, under More, has your hero's own move and secret aim.",
}


def due(course: Course, state: State, options: Sequence[Option], taught: Collection[str]) -> str | None:
    goals = course.goals_here(state)
    matters = {
        "fight": state.foes,
        "vote": True,
        "odds": course.scenario.dice and goals,
        "clock": course.timed and state.clock,
        "wounds": any(option.kind == "rescue" for option in options),
        "follower": state.followers and course.scenario.dice,
        "talk": presence.present(course, state),
        "things": state.things,
        "side": any(each.goal.side for each in goals),
        "sheet": state.acted,
    }
    wanted = ("fight", "vote") if state.foes else LINES
    return next((name for name in wanted if matters[name] and name not in taught), None)
