"""The outcome of trying one service, and the report of many."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from forage.core import ForageError, Kind

LEFT_OUT = "Your config leaves it out."
TRY_ALL = "--all tries it."


@dataclass(frozen=True)
class Check:
    """`backend` is a backend's id or a reader's probe. `kind` is the error's, when it failed.

    `recorded` is the file that holds its exchanges.
    """

    backend: str
    state: Literal["ok", "failed", "skipped"]
    message: str
    seconds: float | None = None
    kind: Kind | None = None
    remedy: str = ""
    recorded: str = ""

    @classmethod
    def failed(cls, name: str, error: ForageError, seconds: float | None = None) -> "Check":
        return cls(name, "failed", error.message, seconds, error.kind, error.hint)

    def as_dict(self, subject: Literal["backend", "reader"] = "backend") -> dict[str, Any]:
        fields = asdict(self)
        return {subject: fields.pop("backend"), **fields}


def checks_text(title: str, checks: Sequence[Check]) -> str:
    left_out = [check.backend for check in checks if check.message == LEFT_OUT]
    rows = [check for check in checks if check.message != LEFT_OUT]
    width = max((len(check.backend) for check in rows), default=0)
    lines = [title]
    for check in rows:
        took = "" if check.seconds is None else f"{check.seconds:.1f} s"
        message = f"{check.kind}: {check.message}" if check.kind else check.message
        lines.append(
            f"  {check.state:<7}  {check.backend:<{width}}  {took:>7}  {message} {check.remedy}".rstrip()
        )
    if left_out:
        lines.append(f"  Left out by your config, and tried only with --all: {', '.join(left_out)}")
    return "\n".join(lines)


def recordings_text(checks: Sequence[Check]) -> str:
    failed = [check for check in checks if check.state == "failed"]
    lines = ["Recorded" if failed else "Nothing failed, so nothing was recorded."]
    lines += (f"  {check.recorded}" for check in failed if check.recorded)
    if any(check.recorded for check in failed):
        lines.append(
            "  Keys, cookies, IP and mail addresses were removed. Read each file before you share it."
        )
    if missing := [check.backend for check in failed if not check.recorded]:
        lines.append(f"  No reply that could be replayed: {', '.join(missing)}")
    return "\n".join(lines)
