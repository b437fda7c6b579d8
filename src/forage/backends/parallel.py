"""Parallel's keyless MCP endpoint."""

import json

from forage.core import Backend, Context, Endpoint, Findings, Hit, Query, Reply
from forage.vendors import api, mcp
from forage.vendors.queries import since, unapplied


async def search(query: Query, ctx: Context) -> Findings:
    reply = await mcp.call_tool(
        ctx,
        "https://search.parallel.ai/mcp",
        "web_search",
        {"objective": _objective(query), "search_queries": [query.text]},
        classify=api.challenge,
    )
    return Findings(reply.parse(parse), unapplied=unapplied(query))


def _objective(query: Query) -> str:
    """It has no filters, but its objective is free text that steers the ranking."""
    lines = [query.text]
    if query.include:
        lines.append(f"Only pages on {', '.join(query.include)}.")
    if query.exclude:
        lines.append(f"No pages on {', '.join(query.exclude)}.")
    if query.recency:
        lines.append(f"Published since {since(query.recency):%Y-%m-%d}.")
    return "\n".join(lines)


def parse(reply: Reply) -> tuple[Hit, ...]:
    result = mcp.tool_result(reply)
    body = result.get("structuredContent") or json.loads(mcp.text(result))
    return tuple(
        api.hit(row.get("url"), row.get("title"), row.get("excerpts"), row.get("publish_date"))
        for row in api.rows(body["results"])
    )


BACKEND = Backend(
    label="Parallel", access="free", endpoint=Endpoint("https://search.parallel.ai"), search=search, rank=40
)
