"""Firecrawl's search, with a key or on its keyless tier."""

from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, Query
from forage.vendors import api
from forage.vendors.firecrawl import KEY, ORIGIN, post


async def search(query: Query, ctx: Context) -> Findings:
    body: dict[str, Any] = {"query": query.text, "limit": query.limit}
    if query.recency:
        body["tbs"] = f"qdr:{query.recency[0]}"
    # It refuses both lists at once; what is excluded is dropped afterwards.
    if query.include:
        body["includeDomains"] = list(query.include)
    elif query.exclude:
        body["excludeDomains"] = list(query.exclude)
    return (await post(ctx, "search", body)).parse_json(parse)


def parse(body: Any) -> Findings:
    data = body["data"]
    # With no hits `web` is left out; another list in its place means that the shape has changed.
    found = data["web"] if any(data.values()) or body["success"] is not True else []
    return Findings(
        tuple(api.hit(row.get("url"), row.get("title"), row.get("description")) for row in api.rows(found))
    )


BACKEND = Backend(
    label="Firecrawl",
    access="free",
    endpoint=Endpoint(ORIGIN),
    settings=(KEY,),
    search=search,
    rank=30,
)
