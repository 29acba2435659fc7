import os
import stat

import pytest
from filelock import FileLock

from bot.cli import config
from bot.game.errors import Refused
from bot.llm.engine import embedded
from tests.cli.host import TOKEN


def test_a_first_run_without_a_terminal_says_what_to_set(host):
    code, said = host.run()
    assert code == 1
    assert "discord.com/developers/applications" in said
    assert "Set DISCORD_TOKEN" in said


def test_a_first_run_asks_for_the_token_once_keeps_it_private_and_gives_the_invite_link(host):
    code, said = host.run(types=f" {TOKEN} \n")
    assert code == 0
    assert "authorize?client_id=42&scope=bot+applications.commands&permissions=309237763136" in said
    assert "Narrator: scripted on koboldcpp" in said
    assert TOKEN not in said
    if os.name == "posix":
        private = [host.data, host.data / "settings.env", host.data / "hearthtale.db"]
        assert [stat.S_IMODE(path.stat().st_mode) for path in private] == [0o700, 0o600, 0o600]
    assert host.run()[0] == 0
    assert len(host.bots) == 2


@pytest.mark.parametrize("typed", ["wrong", "\x16"])
def test_a_wrong_token_is_not_kept(host, typed):
    code, said = host.run(types=f"{typed}\n")
    assert (code, config.load().token) == (1, None)
    assert "did not accept that token" in said


def test_an_outage_at_discord_is_one_line(host):
    host.set(DISCORD_TOKEN=TOKEN)
    host.discord_status = 503
    assert host.run() == (1, "Discord answered with HTTP 503. Try again in a few minutes.\n")


def test_a_second_bot_is_refused_before_it_asks_or_opens_anything(host):
    host.data.mkdir()
    with FileLock(host.data / "bot.lock"):
        assert host.run(types="") == (1, f"Hearthtale is already running on {host.data}.\n")
    assert not (host.data / "hearthtale.db").exists()


def test_a_remembered_server_that_is_down_is_waited_for_and_never_replaced(host, script):
    host.set(DISCORD_TOKEN=TOKEN)
    host.run()
    script.stop()
    code, said = host.run(types="y\n")
    assert (code, host.downloads) == (0, [])
    assert "Turns will wait for it" in said


@pytest.mark.parametrize(("types", "downloads"), [(None, 0), ("n\n", 0), ("\n", 1)])
def test_with_no_server_a_model_is_downloaded_only_by_consent(host, script, types, downloads):
    host.set(DISCORD_TOKEN=TOKEN)
    script.stop()
    _, said = host.run(types=types)
    assert "No KoboldCpp answers" in said
    assert len(host.downloads) == downloads


def test_another_program_on_the_default_port_is_not_taken_for_a_server(host, script, monkeypatch):
    host.set(DISCORD_TOKEN=TOKEN)
    monkeypatch.setattr(script, "_look_up", lambda path, body: None)
    assert "Download" in host.run(types="n\n")[1]


def test_a_server_that_wants_a_password_is_found_and_the_setting_is_named(host, script):
    host.set(DISCORD_TOKEN=TOKEN)
    script.password = "sesame"
    assert "HEARTHTALE_API_KEY" in host.run()[1]
    assert len(host.bots) == 1


def test_a_remembered_model_is_used_until_its_file_is_deleted(host, script, monkeypatch, tmp_path):
    script.stop()
    monkeypatch.setattr(embedded, "start_engine", lambda *_, **__: (script.url, "key"))
    (model := tmp_path / "tiny.gguf").write_bytes(b"GGUF")
    host.set(DISCORD_TOKEN=TOKEN, HEARTHTALE_MODEL=model.name)
    host.run()
    host.set(HEARTHTALE_MODEL="")
    assert "Loading tiny.gguf" in host.run()[1]
    model.unlink()
    assert "Download" in host.run(types="n\n")[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("file", [".env", "data/settings.env"])
def test_settings_are_read_as_windows_editors_save_them(host, tmp_path, encoding, file):
    host.data.mkdir()
    lines = f"DISCORD_TOKEN = {TOKEN} \r\nHEARTHTALE_MODEL=C:\\Users\\Zoë B\\new.gguf\r\nHEARTHTALE_CONTEXT=\r\n"
    (tmp_path / file).write_bytes(lines.encode(encoding))
    config.load().save("HEARTHTALE_API_KEY", "sesame")
    loaded = config.load()
    assert (loaded.secrets, loaded.model, loaded.context) == ([TOKEN, "sesame"], r"C:\Users\Zoë B\new.gguf", None)


@pytest.mark.parametrize(
    ("file", "content", "advice"),
    [
        (".env.txt", b"DISCORD_TOKEN=x", "Rename it to .env"),
        (".env", b'HEARTHTALE_MODEL="C:\\new\\tiny.gguf"', "HEARTHTALE_MODEL: a backslash"),
        (".env", "HEARTHTALE_MODEL=Zoë.gguf".encode("cp1252"), "not UTF-8"),
        (".env", b"HEARTHTALE_CONTEXT=8k", "HEARTHTALE_CONTEXT: "),
        (".env", b"HEARTHTALE_GUILDS=My Server", "HEARTHTALE_GUILDS: give server ids"),
    ],
)
def test_a_mistake_in_the_settings_is_named(host, tmp_path, file, content, advice):
    (tmp_path / file).write_bytes(content)
    with pytest.raises(Refused, match=advice):
        config.load()


def test_the_environment_comes_before_dot_env_and_that_before_what_was_saved(host, tmp_path):
    for name in ("MODEL", "TEMPLATE", "SERVER_URL"):
        config.load().save(f"HEARTHTALE_{name}", "saved")
    (tmp_path / ".env").write_text("HEARTHTALE_MODEL=file\nHEARTHTALE_TEMPLATE=file")
    host.set(HEARTHTALE_MODEL="environment")
    loaded = config.load()
    assert (loaded.model, loaded.template, loaded.server_url) == ("environment", "file", "saved")


@pytest.mark.parametrize(("setting", "guilds"), [("", None), ("12", {12}), ("12, 34", {12, 34}), ("All", "all")])
def test_the_guilds_to_serve_are_a_list_or_all(host, setting, guilds):
    host.set(HEARTHTALE_GUILDS=setting)
    assert config.load().guilds == guilds
