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


def unapplied(query: Query, *, recency: bool = False, domains: bool = False) -> tuple[Filter, ...]:
    """The filters that `query` asks for, less those marked as applied."""
    left: list[Filter] = []
    if query.recency and not recency:
        left.append("recency")
    if (query.include or query.exclude) and not domains:
        left.append("domains")
    return tuple(left)


def one_domain_list(query: Query, allow: str, block: str, most: int) -> tuple[dict[str, list[str]], bool]:
    """The filter for a service that takes one short list or the other, and whether it says everything."""
    if 0 < len(query.include) <= most:
        return {allow: list(query.include)}, not query.exclude
    if query.exclude:
        return {block: list(query.exclude[:most])}, not query.include and len(query.exclude) <= most
    return {}, not query.include
