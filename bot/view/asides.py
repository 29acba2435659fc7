"""Free moves, talk and corrections, as the table sees them."""

from bot.game.asides.aside import Aside
from bot.game.asides.free_moves import Talk
from bot.view.views import AsideView, Said


def view(aside: Aside) -> AsideView:
    words = (Said(speech.hero, speech.author.name, speech.text) for speech in aside.said if not aside.is_private)
    listener, answer = (aside.listener, aside.answer) if isinstance(aside, Talk) else (None, "")
    return AsideView(aside.mark, aside.caption, aside.clues, next(words, None), listener, answer)
