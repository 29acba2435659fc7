import pytest

from bot.eval.memory_suite.story import PLANTED_BY, stories
from bot.eval.memory_suite.suite import Suite
from tests.support.table_fixture import prompt_of


@pytest.mark.parametrize("name", stories())
def test_each_answer_is_told_once_and_no_question_gives_it_away(name):
    story = stories()[name]
    turns = story.turns(PLANTED_BY + 300)
    assert story.turns(45) == turns[:46]
    for fact in story.facts:
        [turn] = [turn for turn in turns if fact.is_in(turn.model_dump_json(include={"narration", "choices"}))]
        assert turn.number <= PLANTED_BY and fact.told in turn.narration
        assert not fact.is_in(f"{fact.direct} {fact.paraphrased} {fact.action}")
        assert any(fact.was in earlier.narration for earlier in turns[: turn.number])
        assert not fact.was or not fact.is_answered_by(f"{fact.was} {fact.told}")


async def test_the_suite_scores_each_design_and_writes_its_summaries_once(table_fixture, script, tmp_path):
    story = stories()["salt-road"]
    story = story.but(facts=story.facts[:2])
    script.answer = lambda body: "Quillon." if "Question: " in prompt_of(body) else "They travelled."

    async def run():
        script.requests.clear()
        suite = Suite(table_fixture.services, tmp_path / "summaries")
        await suite.run(story, [1])
        return suite, sum("Question: " not in prompt_of(body) for body in script.requests)

    (first, written), (second, rewritten) = await run(), await run()
    assert (written, rewritten) == (2 + 5, 0) and first.marks == second.marks
    assert first.marks["Answered right, direct", 1, "hearthtale"] == [True, False]
    assert first.marks["In the prompt, direct", 1, "reference"] == [False, True]
    assert first.marks["In the prompt, direct", 1, "truncation"] == [True, True]
    assert any(line.startswith("Answered right, direct") and "1 of 2  50%" in line for line in first.report())
