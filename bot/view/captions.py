"""The short phrases around a turn's narration, as plain text, the same in every front end."""

from bot.game import voting
from bot.game.game import Game
from bot.game.rules import dice, resolution
from bot.game.rules.dice import Outcome
from bot.game.scenario import Ending, Scenario
from bot.game.settings import Settings
from bot.game.state import State
from bot.game.turn import Act, Claims, Option, VoteResult

_OUTCOMES: dict[Outcome, str] = {
    "triumph": "Triumph",
    "success": "Success",
    "cost": "Success, at a cost",
    "failure": "Failure",
}


def stakes(scenario: Scenario, settings: Settings) -> str:
    """How to win, for the first card."""
    if not scenario.dice or settings.length == "endless":
        return ""
    standing = ", and keep a hero standing" if scenario.heroes else ""
    return f"Fill Progress before {scenario.clock.capitalize()} reaches 100{standing}."


def odds(game: Game, state: State, option: Option) -> str:
    """The risk and the chance that it works. When everyone acts, that is before each hero's own skill."""
    if option.risk is None:
        return ""
    pick = voting.pick_for(game, state, option)
    if game.settings.mode == "everyone" and len(game.party) > 1 and option.kind != "written":
        pick = pick._replace(hero=None)
    chance = dice.odds(*resolution.attempt(pick, state, game.settings.difficulty))
    suits = pick.hero is not None and pick.hero.skill == option.skill
    skill = f" · {option.skill}{' ★' if suits else ''}" if option.skill and game.party else ""
    return f"{option.risk.capitalize()} · {chance}%{skill}"


def at_risk(game: Game, state: State, option: Option) -> str | None:
    """Nobody in particular when everyone acts, since each who chooses it then takes their own risk."""
    hero = voting.pick_for(game, state, option).hero
    return hero.name if hero and option.risk and game.settings.mode == "vote" else None


def action(act: Act) -> str:
    return f"{act.hero}: {act.option.text}" if act.hero else act.option.text


def roll(act: Act) -> str:
    if act.roll is None:
        return ""
    face, bonus, target = act.roll.face, act.roll.bonus, act.roll.target
    sum_of = f"{face} {'+' if bonus > 0 else '−'} {abs(bonus)}" if bonus and face > 1 else str(face)
    return (
        f"{_OUTCOMES[act.roll.outcome]} · rolled {sum_of}, {'which always fails' if face == 1 else f'needed {target}'}"
    )


def victory(ending: Ending) -> str:
    return "Victory" if ending.outcome == "win" else "Defeat"


def vote_result(result: VoteResult) -> str:
    if result.tie:
        return "a tie, broken at random"
    return f"{result.votes} of {result.voters} votes" if result.voters > 1 else ""


def finds(claims: Claims) -> str:
    parts = (("Gained", claims.gained), ("Lost", claims.lost))
    return " · ".join(f"{verb} {', '.join(items)}" for verb, items in parts if items)


def waiting(ahead: int, seconds: float | None) -> str:
    if not ahead:
        return "The narrator is thinking…"
    estimate = f", about {max(5, round(seconds / 5) * 5)} s" if seconds else ""
    return f"Waiting for the narrator: {ahead} ahead of you{estimate}."
