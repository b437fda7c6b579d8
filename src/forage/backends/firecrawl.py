"""Firecrawl's search, with a key or on its keyless tier."""

from typing import Any

from forage.backends import _api
from forage.core import Backend, Context, Endpoint, Findings, ForageError, Query, Reply, Secret

KEY = Secret("api_key", env="FIRECRAWL_API_KEY", help="Create one at https://www.firecrawl.dev/app/api-keys")


async def search(query: Query, ctx: Context) -> Findings:
    body: dict[str, Any] = {"query": query.text, "limit": query.limit}
    if query.recency:
        body["tbs"] = f"qdr:{query.recency[0]}"
    # It refuses both lists at once; what is excluded is dropped afterwards.
    if query.include:
        body["includeDomains"] = list(query.include)
    elif query.exclude:
        body["excludeDomains"] = list(query.exclude)
    reply = await ctx.http.post(
        "https://api.firecrawl.dev/v2/search",
        json=body,
        headers=await _api.bearer(ctx, KEY) if ctx.origin(KEY) else {},
        classify=_api.classifier(ctx, KEY, _by_body),
    )
    return reply.parse_json(parse)


def parse(body: Any) -> Findings:
    data = body["data"]
    # With no hits `web` is left out; another list in its place means that the shape has changed.
    found = data["web"] if any(data.values()) or not body["success"] else []
    return Findings(
        tuple(_api.hit(row.get("url"), row.get("title"), row.get("description")) for row in _api.rows(found))
    )


def _by_body(reply: Reply) -> ForageError | None:
    body = reply.json_or_none()
    if reply.status != 200 or _api.field(body, "success") is not False:
        return None
    return _api.failed_inside_200(reply, None, body.get("error"))


BACKEND = Backend(
    label="Firecrawl",
    access="free",
    endpoint=Endpoint("https://api.firecrawl.dev"),
    settings=(KEY,),
    search=search,
    rank=30,
)
