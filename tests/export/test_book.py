import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from bot.export.book import lay_out
from bot.export.render import export
from bot.export.save_format import read_save
from tests.stories import CLINIC, CRYPT
from tests.support.saved_games import VERSION_1, begin, gather, play, tables_at

SOURCE = VERSION_1.decode()
SAVE = read_save(VERSION_1)


class Page(HTMLParser):
    def __init__(self, save, kind):
        super().__init__()
        self.tags, self.text = [], ""
        source = export(save, kind).decode()
        self.feed(source if kind == "book" else MarkdownIt().enable("table").render(source))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("kind", ["book", "markdown"])
def test_a_book_has_what_was_told_and_nothing_that_lies_ahead(kind):
    text = Page(SAVE, kind).text
    told = ["The Crypt", "The door grinds open", "Oswin: Tickle the eel", "rolled", "Gained amber key", "nerve"]
    assert [words for words in told if words not in text] == []
    assert not re.search("serpent|vault|crown|hollow|under the sea|king_awake", export(SAVE, kind).decode())


@pytest.mark.parametrize("kind", ["book", "markdown"])
def test_text_from_anyone_stays_text(kind):
    nasty = "1. <i x='y'>[a](b) `|#&lt;"
    names = "The Crypt|Hedda|Tickle the eel|The stair|nerve|amber key|The water is warmer|Study the carvings"
    page = Page(read_save(re.sub(names, lambda name: nasty + name[0][4:7], SOURCE).encode()), kind)
    assert page.tags == Page(SAVE, kind).tags
    assert page.text.count(nasty) >= 8


@pytest.mark.parametrize("kind", ["book", "markdown"])
def test_emphasis_is_kept(kind):
    page = Page(read_save(SOURCE.replace("is warmer", "is *<b>warmer* 2 * 3").encode()), kind)
    assert [tag for tag, _ in page.tags].count("em") == [tag for tag, _ in Page(SAVE, kind).tags].count("em") + 1
    assert "is <b>warmer 2 * 3" in page.text


def test_the_book_stands_alone_and_charts_every_meter():
    page = Page(SAVE, "book")
    assert not [tag for tag, attrs in page.tags if tag in ("script", "link") or "src" in attrs]
    assert [tag for tag, _ in page.tags].count("polyline") == len(["progress", "tide", "nerve", "Hedda", "Oswin"])
    assert lay_out(SAVE).lines[0].points == [(turn.number, turn.state.progress / 100) for turn in SAVE.turns]


def test_a_story_without_a_plot_takes_the_narrators_chapters():
    parts = lay_out(SAVE.but(scenario=SAVE.scenario.but(scenes=()))).parts
    assert [[passage.number for passage in part.passages] for part in parts] == [[0, 1], [2, 3]]


@pytest.mark.parametrize(("scenario", "places"), [(CRYPT, ["The stair", "The vault"]), (CLINIC, [None] * 5)])
async def test_a_story_is_a_book_from_its_opening_to_its_end(tmp_path, script, scenario, places):
    async with tables_at(tmp_path / "db", script.url) as tables:
        table = await begin(tables, scenario, "short")
        assert "To be continued" in Page(await gather(table), "book").text
        while not table.game.over:
            await play(table)
        save = (await gather(table)).but(chapters=())
    assert [part.place for part in lay_out(save).parts] == places
    assert all(table.turn.plan.ending.title in Page(save, kind).text for kind in ("book", "markdown"))
