"""Spelling a query's filters for services that take them in different ways."""

from datetime import UTC, datetime, timedelta

from forage.core import Query, Recency
from forage.core.search import RECENCY_DAYS, Filter

MAX_RESULTS = 20
_SHORTEST_QUERY = 100


def with_sites(query: Query, exclude: str = "-site:") -> str:
    return " ".join(filter(None, (query.text, site_operators(query, exclude))))


def site_operators(query: Query, exclude: str = "-site:") -> str:
    wanted = " OR ".join(f"site:{domain}" for domain in query.include)
    return " ".join(filter(None, (wanted, *(exclude + domain for domain in query.exclude))))


def clipped(
    text: str, operators: str = "", *, chars: int, words: int | None = None
) -> tuple[str, tuple[str, ...]]:
    """`text` and `operators` within a service's limits, and a note if words had to go.

    Operators that leave no room for the query are left out: domains are filtered afterwards anyway.
    """
    if len(operators) > chars - _SHORTEST_QUERY or (words and len(operators.split()) > words // 2):
        operators = ""
    room = chars - len(operators) - bool(operators)
    kept = " ".join(text.split(" ")[: words - len(operators.split()) if words else None])
    if len(kept) > room:
        kept = kept[: room + 1].rpartition(" ")[0] or kept[:room]
    notes = () if kept == text else (f"Only the query's first {len(kept)} characters fit this service.",)
    return f"{kept} {operators}".rstrip(), notes


def since(recency: Recency) -> datetime:
    return datetime.now(UTC) - timedelta(days=RECENCY_DAYS[recency])


def unapplied(query: Query, *, recency: bool = True, domains: bool = True) -> tuple[Filter, ...]:
    """The filters that `query` asks for, among those marked False."""
    missed: list[Filter] = []
    if query.recency and not recency:
        missed.append("recency")
    if (query.include or query.exclude) and not domains:
        missed.append("domains")
    return tuple(missed)
