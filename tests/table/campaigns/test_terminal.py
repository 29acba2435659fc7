"""A campaign through the real command, in its own process."""

from bot.library.parsing.scenario_file import dump
from tests.cli.test_play import hearthtale, play  # noqa: F401
from tests.support.table_fixture import prompt_of
from tests.table.campaigns.stories import FERRY, HOOKS, campaign_model


def test_a_sequel_is_chosen_and_played_across_restarts(play, script, tmp_path):  # noqa: F811
    (tmp_path / "ferry.json").write_text(dump(FERRY), "utf-8")
    script.answer = campaign_model()
    _, early, _, finale, offered, bad, undo = play("ferry.json", "--seed", "1", typed="/next\n1\n1\n/next\n9\n/undo\n")
    assert "to its end first" in early["error"]
    assert (finale["outcome"], finale["actions"]) == ("win", [])
    assert offered["actions"] == bad["actions"] == list(HOOKS.values())
    assert bad["error"] == "There is no option 9."
    assert "follows from this ending" in undo["error"]

    typed = "/advance wits\n2\n/talk Odile: Remember us?\n/ask Where is the tin whistle?\n/move-on\n/export all.save\n"
    resumed, advanced, opening, _, _, moved, _ = play("ferry.json", "--resume", typed=typed)
    assert resumed["actions"] == advanced["actions"] == list(HOOKS.values())
    assert (opening["turn"], opening["outcome"]) == (0, None)
    assert opening["inventory"] == ["rope", "silver bell", "boat hook"]
    assert "Odile" in opening["people"]
    assert "Advance: +2 on rolls that take wits" in opening["page"]["Hedda, Rower"]
    talk, asked = (next(p for p in map(prompt_of, script.requests) if cue in p) for cue in ("You play", "Question: "))
    assert "You feel devoted" in talk
    assert 'Odile met the heroes at The bank in "The Ferry". It ended in victory: Across.' in talk
    assert "under the willow" in asked
    assert moved["actions"][0] == "Use the silver bell from The Ferry"

    before, after = play("ferry.json", "--resume", typed="1\n")
    assert before["turn"] == 1
    assert after["events"][0] == "Done: Clear the Cellar"
