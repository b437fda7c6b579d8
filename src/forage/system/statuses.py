"""The usual meaning of HTTP error statuses."""

from typing import Any

from forage.core import ForageError, Kind, Reply, one_line
from forage.core.http import wait_hint

_QUOTED_CHARS = 200


def status_error(reply: Reply, *, credential: str, is_api: bool) -> ForageError:
    """`credential` says how to replace the key that was sent, and is empty when none was."""
    status = reply.status
    kind: Kind
    if status == 407:
        kind, hint = "network", "The proxy wants a valid user name and password in its URL."
    elif status in (401, 403) and credential:
        kind, hint = "auth", credential
    elif status in (401, 403, 451) or status >= 600:
        # With no key sent there is nothing for the user to correct, so a fallback chain goes on.
        kind, hint = "blocked", "It refuses this client or needs a login. Try another source."
    elif status in (402, 429):
        kind, hint = "quota", wait_hint(reply.retry_after, "Try again later, or use another source.")
    elif status in (408, 425) or status >= 500:
        kind, hint = "transient", wait_hint(reply.retry_after, "Try again shortly.")
    elif status in (404, 410) and not is_api:
        kind, hint = "not_found", "Check the URL, or search for the page's new address."
    elif status >= 400:
        kind, hint = (
            "bad_request",
            "Check the arguments and the service's settings." if is_api else "Check the URL.",
        )
    else:
        kind, hint = "bad_reply", "Check the URL."
    is_short_text = not is_api and reply.media_type == "text/plain" and len(reply.body) <= _QUOTED_CHARS
    said = one_line(_message_in(reply.json_or_none()) or (reply.text if is_short_text else ""), _QUOTED_CHARS)
    message = f"{reply.service} answered HTTP {status}" + (f": {said!r}." if said else ".")
    return ForageError(kind, message, hint, reply.retry_after)


def _message_in(body: Any) -> str:
    if isinstance(body, dict):
        keys = ("message", "error", "detail", "msg", "error_message")
        return next(filter(None, (_message_in(body.get(key)) for key in keys)), "")
    return body if isinstance(body, str) else ""
