"""A machine for which xllamacpp has no wheel."""

import sys

import pytest

from tests.cli.host import TOKEN


@pytest.fixture(autouse=True)
def no_engine(host, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    host.set(DISCORD_TOKEN=TOKEN)


def test_the_bot_runs_on_a_server(host):
    code, printed = host.run()
    assert (code, "on koboldcpp" in printed, len(host.bots)) == (0, True, 1)


@pytest.mark.parametrize("command", [(), ("doctor",)])
def test_a_model_to_run_here_is_refused_before_it_is_downloaded(host, command):
    host.set(HEARTHTALE_MODEL="owner/repo")
    code, printed = host.run(*command)
    assert (code, "no build for this machine" in printed, host.downloads) == (1, True, [])


@pytest.mark.parametrize(("command", "types"), [((), "y\n"), ((), None), (("doctor",), None)])
def test_with_no_server_no_model_is_offered(host, script, command, types):
    script.stop()
    code, printed = host.run(*command, types=types)
    assert (code, "no build for this machine" in printed, host.downloads) == (1, True, [])
    assert "download" not in printed.lower()
