import json
import os
import re
import subprocess
import sys

from PIL import Image

from tests.cli.host import TOKEN


def test_the_terminal_paints_on_request_for_a_file_and_the_book(tmp_path, script):
    typed = "/picture scene.png\n/picture scene.jpg\n/export tale.html\n/settings pictures off\n/picture\n"
    command = [sys.executable, "-c", "from bot.cli.main import main; main()", "play", "--json", "drowned-crown"]
    settings = os.environ | {"HEARTHTALE_DATA_DIR": "data", "HEARTHTALE_SERVER_URL": script.url}
    done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", env=settings, cwd=tmp_path)
    _, misnamed, made, _, _, off = map(json.loads, done.stdout.splitlines())
    assert ".jpg" in misnamed["error"]
    assert made["page"]["Picture"][1] == "scene.jpg"
    assert "turned off" in off["error"]
    with Image.open(tmp_path / "scene.jpg") as image:
        assert image.size == script.size
    assert (tmp_path / "tale.html").read_text("utf-8").count("data:image/jpeg") == len(script.pictures) == 1


def test_doctor_says_what_was_found_and_makes_nothing(host, script, easel, monkeypatch):
    def report():
        return dict(re.findall(r"(?m)^\w+ +(Pictures|Voice) +(.*(?:\n {19}.*)*)", host.run("doctor")[1]))

    monkeypatch.setattr("bot.media.local_voice.is_installed", lambda: False)
    host.set(DISCORD_TOKEN=TOKEN)
    assert all("narrator's KoboldCpp" in report()[subject] for subject in ("Pictures", "Voice"))
    script.has_media = False
    assert ("--sdmodel" in (found := report())["Pictures"], "--extra voice" in found["Voice"]) == (True, True)
    host.set(HEARTHTALE_PICTURE_URL=easel.url, HEARTHTALE_SPEECH_URL=script.url)
    assert ("answers" in (found := report())["Pictures"], "--ttsmodel" in found["Voice"]) == (True, True)
    easel.password = "secret"
    assert "HEARTHTALE_PICTURE_KEY" in report()["Pictures"]
    assert script.pictures == easel.pictures == script.clips == []
    host.set(HEARTHTALE_PICTURE_URL="ftp://easel")
    assert "HEARTHTALE_PICTURE_URL: give an address" in host.run("doctor")[1]
