"""A search of posts on X, through xAI."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import TYPE_CHECKING

from forage.backends import xai
from forage.core import ForageError, one_line
from forage.core.patterns import regex
from forage.runtime.call import Call

if TYPE_CHECKING:
    from forage.service.search_results import SearchResult

MAX_HANDLES = 20
_SECTION = "backends.xai"
_HANDLE = regex(
    r"(-?)(?:(?:https?://)?(?:www\.|mobile\.)?(?:x|twitter)\.com/)?@?(\w{1,20})/?(?:\?.*)?", re.ASCII
)


def x_search_available(call: Call) -> bool:
    """Whether there is an xAI credential. Touches no network and resolves no secret."""
    return xai.availability(call.context(_SECTION)) is not None


async def x_search(
    call: Call,
    query: str,
    *,
    from_date: str | date | None = None,
    to_date: str | date | None = None,
    handles: str | Iterable[str] = (),
) -> "SearchResult":
    """Both dates are days in UTC, and both are included. A handle that begins with `-` is left out."""
    from forage.routing.queries import MAX_LIMIT, build_query
    from forage.service.searching import present

    with call.reporting():
        call.require("search")
        text = build_query(query, MAX_LIMIT, None, ()).text
        options = {**_period(from_date, to_date), **_authors(handles)}
        if not x_search_available(call):
            raise ForageError("auth", "X search needs an xAI key or login.", hint=xai.BACKEND.setup)
        limit = call.time_limit("search", slow=True)
        hint = f"Try again, or raise search.{limit.name}."
        async with call.deadline(call.config.get("search", limit), "X search", hint) as timed:
            findings = await xai.search_x(text, options, timed.context(_SECTION))
        return await present(call, text, "xai", findings)


def _period(from_date: str | date | None, to_date: str | date | None) -> dict[str, str]:
    first, last = _day("from_date", from_date), _day("to_date", to_date)
    if first and last and first > last:
        raise ForageError("bad_request", f"from_date {first} is after to_date {last}.", hint="Swap them.")
    # xAI leaves its own `to_date` out.
    end = last + timedelta(days=1) if last and last < date.max else None
    return {name: day.isoformat() for name, day in (("from_date", first), ("to_date", end)) if day}


def _day(name: str, typed: str | date | None) -> date | None:
    text = str(typed or "").strip()
    if not text:
        return None
    parts = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?", text)
    try:
        return date(*map(int, parts.groups())) if parts else date.fromisoformat(text)
    except ValueError:
        message = f"{name} cannot be {one_line(text, 40)!r}."
        raise ForageError("bad_request", message, hint="Write a day as YYYY-MM-DD.") from None


def _authors(typed: str | Iterable[str]) -> dict[str, list[str]]:
    allowed: dict[str, str] = {}
    excluded: dict[str, str] = {}
    for item in re.findall(r"[^\s,;]+", typed if isinstance(typed, str) else " ".join(typed)):
        found = _HANDLE.fullmatch(item)
        if found is None:
            message = f"{one_line(item, 40)!r} is not a handle on X."
            raise ForageError("bad_request", message, hint="Write it like name, or -name to exclude it.")
        (excluded if found[1] else allowed).setdefault(found[2].lower(), found[2])
    # xAI takes only one of the two lists, and naming the authors already leaves everybody else out.
    kept = [handle for key, handle in allowed.items() if key not in excluded]
    if allowed and not kept:
        raise ForageError(
            "bad_request", "Every included handle is also excluded.", hint="Remove one of the two."
        )
    handles = kept or list(excluded.values())
    if len(handles) > MAX_HANDLES:
        raise ForageError("bad_request", f"There are over {MAX_HANDLES} handles.", hint="List fewer.")
    return {"allowed_x_handles" if kept else "excluded_x_handles": handles} if handles else {}
