"""Turning a search's arguments, as typed, into a `Query`."""

import re
from collections.abc import Iterable
from typing import cast

from forage.core import ForageError, Query, Recency, one_line, printable
from forage.core.search import RECENCY_DAYS
from forage.core.urls import within
from forage.system.urls import parse_url

LONGEST_QUERY = 2000
MAX_LIMIT = 20
MAX_DOMAINS = 50


def build_query(text: str, limit: int, recency: str | None, domains: str | Iterable[str]) -> Query:
    words = " ".join(printable(text).removeprefix("\ufeff").split())
    if not words:
        raise ForageError("bad_request", "The query is empty.", "Say what to search for.")
    if len(words) > LONGEST_QUERY:
        raise ForageError(
            "bad_request", f"The query is over {LONGEST_QUERY:,} characters.", "Keep only its key words."
        )
    check_range("limit", limit, 1, MAX_LIMIT)
    period = (recency or "").strip().lower()
    if period and period not in RECENCY_DAYS:
        raise ForageError(
            "bad_request", f"recency cannot be {one_line(period, 40)!r}.", "Use day, week, month or year."
        )
    return Query(words, limit, cast(Recency, period) or None, *_domains(domains))


def check_range(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise ForageError(
            "bad_request",
            f"{name} cannot be {one_line(repr(value), 40)}.",
            f"Use a number from {low} to {high}.",
        )


def _domains(typed: str | Iterable[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    items = re.findall(r"[^\s,;]+", typed if isinstance(typed, str) else " ".join(typed))
    if len(items) > MAX_DOMAINS:
        raise ForageError("bad_request", f"There are over {MAX_DOMAINS} domains.", "List fewer.")
    include = tuple(dict.fromkeys(_whole_site(_domain(item)) for item in items if not item.startswith("-")))
    exclude = tuple(dict.fromkeys(_domain(item[1:]) for item in items if item.startswith("-")))
    if include and all(within(domain, exclude) for domain in include):
        raise ForageError("bad_request", "Every included domain is also excluded.", "Remove one of the two.")
    return include, exclude


def _domain(typed: str) -> str:
    """People paste addresses, wildcards and `site:` operators; each stands for its domain."""
    bare = re.sub(r"(?i)^(site:)?([a-z]+://)?[*.]*", "", typed)
    try:
        host = parse_url(f"http://{bare}").host
    except ForageError:
        host = ""
    if not re.fullmatch(r"[a-z0-9_][a-z0-9_.-]{0,252}", host):
        raise ForageError(
            "bad_request",
            f"{one_line(typed.rpartition('@')[2], 60)!r} is not a domain.",
            "Write it like example.com, or -example.com to exclude it.",
        )
    return host


def _whole_site(host: str) -> str:
    return host.removeprefix("www.") if host.count(".") > 1 else host
