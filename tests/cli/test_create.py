from bot.library.parsing.scenario_file import read_scenario
from tests.library.outline import NOTES, filling_in


def test_create_takes_a_file_of_notes_in_place_of_a_premise(host, script, tmp_path):
    script.answer = filling_in()
    (tmp_path / "world.md").write_text(NOTES, "utf-16")
    code, printed = host.run("scenario", "create", "--notes", "world.md")
    scenario = read_scenario(printed[: printed.rindex("}") + 1].encode())
    assert (code, scenario.lore[1].text) == (0, "Tam Reed: He keeps the ferry and fears herons.")


def test_create_needs_something_to_start_from(host, script):
    assert "what the story is about" in host.run("scenario", "create")[1]
    assert "none.md: The file cannot be read" in host.run("scenario", "create", "--notes", "none.md")[1]
    assert script.requests == []
