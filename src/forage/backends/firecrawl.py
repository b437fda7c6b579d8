"""Firecrawl's search, with a key or on its keyless tier."""

from typing import Any

from forage.backends import _api
from forage.core import Backend, Context, Endpoint, Findings, ForageError, Query, Reply, Secret

ORIGIN = "https://api.firecrawl.dev"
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
    return (await post(ctx, "search", body)).parse_json(parse)


async def post(ctx: Context, route: str, body: dict[str, Any]) -> Reply:
    keyed = ctx.origin(KEY) is not None
    return await ctx.http.post(
        f"{ORIGIN}/v2/{route}",
        json=body,
        headers=await _api.bearer(ctx, KEY) if keyed else {},
        classify=_api.classifier(lambda reply: _refusal(reply, keyed)),
    )


def parse(body: Any) -> Findings:
    data = body["data"]
    # With no hits `web` is left out; another list in its place means that the shape has changed.
    found = data["web"] if any(data.values()) or body["success"] is not True else []
    return Findings(
        tuple(_api.hit(row.get("url"), row.get("title"), row.get("description")) for row in _api.rows(found))
    )


def _refusal(reply: Reply, keyed: bool) -> ForageError | None:
    body = reply.json_or_none()
    if reply.status == 200 and _api.field(body, "success") is False:
        return _api.failed_inside_200(reply, None, body.get("error"))
    return None if keyed else _api.needs_key(reply, KEY)


BACKEND = Backend(
    label="Firecrawl",
    access="free",
    endpoint=Endpoint(ORIGIN),
    settings=(KEY,),
    search=search,
    rank=30,
)
