"""What a model server can do: what it says, what the host says, and what its refusals have shown."""

from dataclasses import dataclass, field
from typing import Literal

from bot.llm.client.templates import SERVERS_OWN

ROOMY_CONTEXT = 8192
_GRAMMAR_TRIES = 2


@dataclass(frozen=True)
class ServerInfo:
    kind: Literal["koboldcpp", "llama.cpp", "vllm", "ollama", "lmstudio", "openai"]
    model: str
    context: int
    template: str = SERVERS_OWN
    """The prompt format and where it came from, for people to read."""
    parallel: int = 1
    slots: int = 0
    """KoboldCpp cache slots that the bot may use."""
    keeps_caches: bool = False
    """Several tables' prompts stay cached at once."""
    grammar: bool = False
    metered: bool = False
    """Every token is paid for, so nothing is written on speculation."""
    cloud: bool = False
    """The server passes requests on to a provider."""
    shared_context: bool = False
    """Some of the server's slots go unused, because they may all draw on one context."""
    guessed_model: bool = False
    """The server has several models, and the host has named none."""
    thinks: bool = False
    """The model reasons before every reply, and cannot be told not to."""
    paints: bool = False
    speaks: bool = False
    """KoboldCpp has an image model, or a speech model, beside the narrator."""


@dataclass(frozen=True)
class Overrides:
    model: str | None = None
    template: str | None = None
    context: int | None = None
    parallel: int | None = None
    grammar: bool = True

    def context_within(self, limit: int) -> int:
        """The host may use less of a context than the server has, but never more."""
        return min(self.context or limit, limit)


@dataclass
class Quirks:
    refused: set[str] = field(default_factory=set)
    """Request fields that it does not take."""
    effort: str | None = None
    """The least reasoning that it can be asked for, once there is cause to ask."""
    thinks: bool = False
    """It reasons whatever it is told, so replies need room for that."""
    grammar_failures: int = 0
    """Requests in a row that failed with a grammar and succeeded without."""
    shares_context: bool = False

    @property
    def breaks_on_grammars(self) -> bool:
        return self.grammar_failures >= _GRAMMAR_TRIES
