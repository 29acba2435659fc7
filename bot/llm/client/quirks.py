"""What a server's refusals and replies have shown about it. It is kept until the server or its model changes."""

from dataclasses import dataclass, field

_GRAMMAR_TRIES = 2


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
