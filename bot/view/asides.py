"""Free moves, talk and corrections, as the table sees them."""

from bot.game.story.effects import Clue, Heal, Regard
from bot.game.turn import Aside
from bot.view.views import AsideView, Said


def view(aside: Aside) -> AsideView:
    if aside.kind == "note":
        return AsideView(aside.kind, f"{aside.by.name} sent the narrator a private note.", (), None, None, "")
    if aside.kind == "correction":
        return AsideView(aside.kind, f"Corrected by {aside.by.name}: {aside.deed}", (), None, None, "")
    # An item's first effect only uses it up.
    shown = aside.effects[1:] if aside.kind == "use" else [each for each in aside.effects if isinstance(each, Regard)]
    results = [f"{effect.caption}." for effect in shown if effect.caption]
    results += [f"Health +{effect.heal}." for effect in aside.effects if isinstance(effect, Heal)]
    return AsideView(
        kind=aside.kind,
        caption=" ".join(filter(None, [aside.deed, *results])),
        clues=tuple(effect.clue for effect in aside.effects if isinstance(effect, Clue)),
        said=next((Said(speech.hero, speech.author.name, speech.text) for speech in aside.said), None),
        listener=aside.listener,
        answer=aside.answer,
    )
