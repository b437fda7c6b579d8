"""Keenable's public search."""

from datetime import UTC, datetime
from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, ForageError, Hit, Query, Reply
from forage.vendors import api
from forage.vendors.queries import MAX_RESULTS, since, unapplied


async def search(query: Query, ctx: Context) -> Findings:
    one_site = len(query.include) == 1
    missed = unapplied(query, recency=True, domains=one_site)
    body = {"query": query.text, "max_results": MAX_RESULTS if missed else query.limit}
    if query.recency:
        body["published_after"] = since(query.recency).date().isoformat()
    if one_site:
        body["site"] = query.include[0]
    reply = await ctx.http.post(
        "https://api.keenable.ai/v1/search/public",
        json=body,
        headers={"X-Keenable-Title": "forage"},
        classify=_classify,
    )
    spent = reply.headers.get("x-ratelimit-remaining") == "0"
    return Findings(reply.parse_json(parse), unapplied=missed, rest=(spent and _seconds_to_reset(reply)) or 0)


def parse(body: Any) -> tuple[Hit, ...]:
    return tuple(
        api.hit(
            row.get("url"),
            row.get("title"),
            row.get("snippet") or row.get("description"),
            row.get("published_at"),
        )
        for row in api.rows(body["results"])
    )


def _classify(reply: Reply) -> ForageError | None:
    if reply.status == 429:
        return api.used_up(reply, "Try later, or another backend.", _seconds_to_reset(reply))
    return api.challenge(reply)


def _seconds_to_reset(reply: Reply) -> float | None:
    try:
        reset = datetime.fromisoformat(reply.headers.get("x-ratelimit-reset", ""))
        return max(0.0, (reset - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None


BACKEND = Backend(
    label="Keenable", access="free", endpoint=Endpoint("https://api.keenable.ai"), search=search, rank=50
)
