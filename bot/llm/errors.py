"""The ways a model can fail, in words that are safe to show to players."""

from bot.game.errors import Refused


class ModelError(Refused):
    """The message is shown in Discord, so it never holds an address, a key or story text."""

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient
        """Waiting may cure it."""


class PromptTooLongError(ModelError):
    def __init__(self) -> None:
        super().__init__("The story no longer fits in the model's context. The bot's owner can raise the context size.")


class NotAServerError(ModelError):
    def __init__(self) -> None:
        super().__init__("What answers is not a model server. Check HEARTHTALE_SERVER_URL.")


class RequestRejected(ModelError):
    """The server understood the request and will not serve it."""

    def __init__(self, status: int, field: str | None = None) -> None:
        super().__init__(f"The model server refused the request (HTTP {status}).")
        self.field = field
        """The request field that the server objected to, where it names one."""
