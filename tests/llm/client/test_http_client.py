import pytest

from bot.llm.client.http_client import HttpClient
from bot.llm.client.server import ModelServer
from bot.llm.errors import ModelError
from tests.scripted_server import ScriptedServer


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("http://localhost:5001", "http://localhost:5001/v1"),
        ("http://localhost:5001/v1/", "http://localhost:5001/v1"),
        (" localhost:5001/#", "http://localhost:5001/v1"),
        ("https://example.com/api/v1/chat/completions", "https://example.com/api/v1"),
        ("https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
    ],
)
def test_an_address_may_be_written_in_any_usual_way(url, api):
    assert HttpClient(url, None).api == api


@pytest.mark.parametrize(
    ("host", "loopback", "public"),
    [
        ("localhost", True, False),
        ("[::1]", True, False),
        ("192.168.1.20", False, False),
        ("koboldcpp", False, False),
        ("desk.local", False, False),
        ("api.example.com", False, True),
    ],
)
def test_an_address_tells_how_far_stories_travel(host, loopback, public):
    link = HttpClient(f"http://{host}:5001", None)
    assert (link.loopback, link.public) == (loopback, public)


@pytest.mark.parametrize("url", ["", "ftp://localhost", "http://localhost:port", "http://localhost:99999"])
def test_an_impossible_address_names_the_setting(url):
    with pytest.raises(ModelError, match="HEARTHTALE_SERVER_URL"):
        ModelServer(url)


async def test_a_local_server_is_never_reached_through_a_proxy(serve, monkeypatch):
    with ScriptedServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert await serve().ask().result() == "Nothing happens."
        assert proxy.calls == []
