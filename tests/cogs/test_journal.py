from bot.narrator.chapters import Chapter
from bot.narrator.questions import NO_ANSWER
from tests.support.discord_fixture import answer, buttons, words

CHAPTER = Chapter(
    first=0,
    last=0,
    text="They went down.",
    so_far="They woke the king.",
    people=("Quillon: the ferryman",),
    threads=("Who rang the bell?",),
)


async def facts(hall):
    return [
        (fact.text, fact.pinned) for fact in await hall.bot.tables.services.store.memories.facts(hall.table().game.id)
    ]


async def with_a_chapter(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.bot.tables.services.store.memories.keep_chapter(hall.table().game.id, CHAPTER)


async def test_the_journal_shows_the_story_people_threads_and_places_but_nothing_unreached(hall):
    await with_a_chapter(hall)
    page = answer(await hall.type(hall.bob, "journal"))
    assert all(text in words(page) for text in ("woke the king", "Quillon", "rang the bell", "Get down the stair"))
    assert "crown" not in words(page) and "Edit the story so far…" not in [button.label for button in buttons(page)]
    places = words(answer(await hall.press(hall.bob, "journal", "Map", on=page)))
    assert "The stair" in places and "vault" not in places


async def test_a_players_fact_waits_for_the_host_who_can_also_remove_it(hall, script):
    await hall.start(hall.ann, hall.bob)
    request = answer(await hall.type(hall.bob, "remember", fact="Oswin fears @everyone"))
    assert "@everyone" not in words(request)
    assert "Only the host" in words(answer(await hall.press(hall.bob, "pin", on=request)))
    assert await facts(hall) == [("Oswin fears @everyone", False)]
    await hall.press(hall.ann, "pin", on=request)
    await hall.type(hall.bob, "ask", question="What does he dread?")
    assert "Oswin fears" in str(script.requests[-1])
    [fact] = await hall.bot.tables.services.store.memories.facts(hall.table().game.id)
    await hall.pick(hall.ann, "unpin", str(fact.id), on=answer(await hall.type(hall.ann, "journal")))
    assert await facts(hall) == []


async def test_the_host_edits_the_summary_and_the_table_is_told(hall):
    await with_a_chapter(hall)
    form = await hall.press(hall.ann, "summary_form", on=answer(await hall.type(hall.ann, "journal")))
    await hall.fill(hall.ann, form, summary="The king sleeps on.")
    assert "The king sleeps on." in words(answer(await hall.type(hall.bob, "journal")))
    assert "Ann edited the story so far" in words(hall.card())


async def test_a_question_takes_no_turn_and_an_invented_answer_is_not_shown(hall, script):
    await hall.start(hall.ann, hall.bob)
    before = hall.table().game
    script.replies += ["The stair goes down into the dark.", "It was built by Ozymandias."]
    known = answer(await hall.type(hall.bob, "ask", question="Where does the stair go?"))
    unknown = answer(await hall.type(hall.bob, "ask", question="Who built the stair?"))
    assert "into the dark" in words(known) and NO_ANSWER in words(unknown) and known.flags.ephemeral
    assert hall.table().game == before


async def test_a_game_resumed_after_days_opens_with_a_recap(hall):
    await with_a_chapter(hall)
    assert "Previously" not in words(hall.card())
    await hall.restart(down_for=3 * 86400)
    await hall.press(hall.ann, "vote")
    assert "**Previously**\nThey woke the king." in words(hall.card())


async def test_speaking_asking_and_pinning_need_no_command(hall, script):
    await hall.start(hall.ann)
    await hall.fill(
        hall.ann, await hall.press(hall.ann, "say_form", on=await hall.more(hall.ann)), words="Who is there?"
    )
    assert "Who is there?" in words(hall.card())
    page = answer(await hall.press(hall.ann, "journal"))
    script.replies.append("The door grinds open.")
    asked = await hall.fill(hall.ann, await hall.press(hall.ann, "ask_form", on=page), question="What opens?")
    assert "The door grinds open." in words(answer(asked))
    await hall.fill(hall.ann, await hall.press(hall.ann, "fact_form", on=page), fact="We owe a song")
    assert "We owe a song" in words(answer(await hall.type(hall.ann, "journal")))
