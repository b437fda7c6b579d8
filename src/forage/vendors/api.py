"""What the JSON search services have in common."""

from collections.abc import Callable
from typing import Any

from forage.core import Context, ForageError, Hit, Kind, Reply, Secret, one_line
from forage.core.http import wait_hint

Classify = Callable[[Reply], ForageError | None]

_WALL_SAMPLE = 200_000
_CHALLENGE_MARKS = (b"/cdn-cgi/challenge-platform/", b"cf_chl_")
_KINDS: dict[str, Kind] = {
    "400": "bad_request",
    "401": "auth",
    "402": "quota",
    "403": "auth",
    "422": "bad_request",
    "429": "quota",
}


def rows(value: Any) -> list[Any]:
    """`value`, which must be a list: an object or a string in its place would loop as if it were empty."""
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def hit(url: Any, title: Any = None, snippet: Any = None, date: Any = None) -> Hit:
    """Routing drops a hit with no address, and fails a reply with none. A snippet may be a list."""
    if isinstance(snippet, list):
        snippet = " … ".join(filter(None, map(optional_text, snippet)))
    return Hit(optional_text(url), optional_text(title), optional_text(snippet), optional_text(date))


def optional_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def field(body: Any, *path: str) -> Any:
    """The value at `path` in an error body, which may have any shape."""
    for key in path:
        body = body.get(key) if isinstance(body, dict) else None
    return body


async def bearer(ctx: Context, key: Secret) -> dict[str, str]:
    return {"Authorization": f"Bearer {await ctx.secret(key)}"}


def needs_key(reply: Reply, key: Secret) -> ForageError | None:
    """For a request that carried no key, at a service that also takes one."""
    if reply.status not in (401, 403):
        return None
    message = f"{reply.service} refuses this request without a key (HTTP {reply.status})."
    return ForageError("blocked", message, hint=f"Set {key.env[0]}. {key.help}")


def used_up(reply: Reply, hint: str, wait: float | None = None) -> ForageError:
    """In our own words, since some services' text urges an agent to pay."""
    wait = wait if reply.retry_after is None else reply.retry_after
    status = "" if reply.status == 200 else f" (HTTP {reply.status})"
    return ForageError(
        "quota",
        f"{reply.service} has reached its rate limit or quota{status}.",
        hint=f"{wait_hint(wait, '')} {hint}".strip(),
        retry_after=wait,
    )


def failed_inside_200(reply: Reply, code: Any, said: Any) -> ForageError:
    """For a service that puts its real status in the body."""
    kind = _KINDS.get(str(code), "transient")
    detail = one_line(" ".join(str(part) for part in (code, said) if part), 200)
    return ForageError(
        kind,
        f"{reply.service} reported an error: {detail or 'no reason given'}",
        hint="Check its API key."
        if kind == "auth"
        else wait_hint(reply.retry_after, "Try again later, or another backend."),
        retry_after=reply.retry_after,
    )


def challenge(reply: Reply) -> ForageError | None:
    """A firewall's page in place of the API's reply, whatever its status: not a verdict on the key."""
    if not reply.body.lstrip().startswith(b"<") or reply.status == 429:
        return None
    from forage.extraction.html import is_bot_wall

    page = reply.body[:_WALL_SAMPLE]
    marked = "cf-mitigated" in reply.headers or any(mark in page for mark in _CHALLENGE_MARKS)
    if marked or is_bot_wall(page):
        return ForageError(
            "blocked",
            f"{reply.service} answered with a bot challenge (HTTP {reply.status}).",
            hint="Try another backend, or another network.",
        )
    return None


def classifier(exceptions: Classify) -> Classify:
    """A challenge, then a service's own `exceptions` to the usual status table."""
    return lambda reply: challenge(reply) or exceptions(reply)
