"""Model vendors' errors, classed by what the body says before what the status says."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from forage.core import ForageError, Kind, Reply, one_line
from forage.core.http import wait_hint
from forage.vendors import api
from forage.vendors.connection import Connection

_STATUSES: dict[int, Kind] = {
    401: "auth",
    402: "quota",
    403: "auth",
    408: "transient",
    425: "transient",
    426: "blocked",
    429: "quota",
}
_HINTS: dict[Kind, str] = {
    "quota": "Wait for the limit to reset, check the account's plan, or use another backend.",
    "bad_request": "Check the request and the `model` setting, or use another backend.",
    "blocked": "Reword the request, or use another backend.",
}
TRY_AGAIN = "Try again, or use another backend."


class UnknownModel(ForageError):
    """The service does not serve this model to this credential; another model may work."""


@dataclass(frozen=True)
class Faults:
    """One vendor's error vocabulary: lower-case `phrases` in a message or code, then exact `codes`."""

    codes: Mapping[str, Kind] = field(default_factory=dict)
    phrases: Mapping[str, Kind] = field(default_factory=dict)

    def classifier(self, connection: Connection) -> api.Classify:
        def classify(reply: Reply) -> ForageError | None:
            if reply.status < 400:
                return None
            body = reply.json_or_none()
            if body is None and reply.media_type != "text/html":
                body = reply.text
            return self.error(connection, body, status=reply.status, retry_after=reply.retry_after)

        return api.classifier(classify)

    def error(
        self, connection: Connection, body: Any, *, status: int = 0, retry_after: float | None = None
    ) -> ForageError:
        """`body` is an error in any of the vendors' shapes; `status` is 0 for one inside a 200."""
        fields = _flatten(body)
        codes = _codes(fields)
        said = next(
            (text for name in ("message", "msg", "detail", "error") if (text := _text(fields, name))), ""
        )
        words = " ".join([said, *codes]).lower()
        kinds = [
            *(kind for phrase, kind in self.phrases.items() if phrase in words),
            *(self.codes[code] for code in codes if code in self.codes),
        ]
        kind = (
            kinds[0]
            if kinds
            else _STATUSES.get(status, "bad_request" if 400 <= status < 500 else "transient")
        )

        reason = one_line(said or (codes[0] if codes else "no reason given")).rstrip(".")
        what = f"rejected the credential from {connection.source}" if kind == "auth" else "failed"
        message = f"{connection.label} {what}{f' (HTTP {status})' if status else ''}: {reason}."
        hint = connection.remedy if kind == "auth" else _HINTS.get(kind, TRY_AGAIN)
        if status == 426:
            hint = "The service wants a newer client. Update forage, or use another backend."
        wait = retry_after or _wait(fields)
        if wait and kind in ("quota", "transient"):
            hint = f"{wait_hint(wait, '')} Or use another backend."
        unknown_model = kind == "bad_request" and "model" in words
        return (UnknownModel if unknown_model else ForageError)(kind, message, hint, wait)


def no_search(label: str) -> ForageError:
    return ForageError(
        "transient",
        f"{label} answered without running a search, so the answer was dropped.",
        hint="Try again, choose a model that can search, or use another backend.",
    )


def declined(label: str, reason: str) -> ForageError:
    return ForageError("blocked", f"{label} declined to answer ({one_line(reason)}).", hint=_HINTS["blocked"])


def _flatten(body: Any) -> dict[str, Any]:
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return {"message": body}
    inner = body.get("error") or body.get("detail")
    return {**body, **inner} if isinstance(inner, dict) else body


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    return str(value) if isinstance(value, str | int) else ""


def _details(fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    details = fields.get("details")
    return [row for row in details if isinstance(row, dict)] if isinstance(details, list) else []


def _codes(fields: Mapping[str, Any]) -> list[str]:
    """The most specific first."""
    reasons = [_text(row, "reason") for row in _details(fields)]
    named = [_text(fields, name) for name in ("error_code", "code", "type", "status")]
    return [code for code in (*reasons, *named) if code]


def _wait(fields: Mapping[str, Any]) -> float | None:
    if isinstance(moment := fields.get("resets_at"), int | float):
        return max(0.0, moment - time.time())
    if isinstance(seconds := fields.get("reset_seconds"), int | float):
        return max(0.0, seconds)
    for row in _details(fields):
        whole_seconds = _text(row, "retryDelay").removesuffix("s").partition(".")[0]
        if whole_seconds.isdecimal():
            return float(whole_seconds)
    return None
