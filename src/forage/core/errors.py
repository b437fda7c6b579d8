"""The one error type that crosses every boundary."""

from typing import Literal, get_args

Kind = Literal[
    "auth",
    "bad_request",
    "quota",
    "transient",
    "network",
    "blocked",
    "timeout",
    "bad_reply",
    "not_found",
    "refused",
    "too_large",
    "unsupported",
    "missing_tool",
    "config",
]
KINDS: tuple[Kind, ...] = get_args(Kind)


class ForageError(Exception):
    """An expected failure: `message` says who failed and why, `hint` what to do next.

    Branch on `kind`, never on wording. `retry_after` is the wait in seconds that a service asked for.
    """

    def __init__(self, kind: Kind, message: str, hint: str = "", retry_after: float | None = None) -> None:
        super().__init__(kind, message, hint, retry_after)
        self.kind: Kind = kind
        self.message = message
        self.hint = hint
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".rstrip()

    def as_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "message": self.message, "hint": self.hint}


class NeedsLogin(ForageError):
    """No third party could read it either, so none is told the address."""


class ScriptShell(ForageError):
    """The page's content is not in its markup. Its source, a browser or a third party may have it."""


class Conclusive(ForageError):
    """A reader's failure that the ordinary page would only hide: that page lacks what was asked for."""
