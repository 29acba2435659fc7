from bot.game.asides.free_moves import UseItem
from bot.game.course.course import Course
from bot.game.settings import Settings
from bot.game.story.effects import Condition
from bot.game.story.item_effects import Gain
from bot.narrator import plan_text, questions
from bot.view import captions
from tests.stories import CRYPT
from tests.support.game_states import ANN, plan_with


def test_all_that_an_item_does_is_told_to_the_narrator_and_the_table():
    effects = Gain(gain="empty vial"), Condition(condition="giddy", hero="Hedda")
    used = UseItem(by=ANN, hero="Hedda", user="Hedda", item="1 potion", used_up=True, effects=effects)
    assert captions.aside_view(used).caption == "Hedda used 1 potion. Gained empty vial. Hedda is giddy."
    told = plan_text.cue(CRYPT, plan_with(None, asides=[used])).splitlines()[0]
    assert "empty vial" in told and "giddy" in told and told.count("potion") == 1


def test_an_answer_is_held_to_the_tables_rating_and_topics():
    course = Course(CRYPT, Settings(rating="family", avoid="spiders"))
    notes = " ".join(questions.present(course, plan_with(None).state, (), None, (), ()))
    assert "fit for children" in notes and "entirely: spiders" in notes
