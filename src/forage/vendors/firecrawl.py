"""Firecrawl's API, with a key or on its keyless tier."""

from typing import Any

from forage.core import Context, ForageError, Reply, Secret
from forage.vendors import api

ORIGIN = "https://api.firecrawl.dev"
KEY = Secret("api_key", env="FIRECRAWL_API_KEY", help="Create one at https://www.firecrawl.dev/app/api-keys")


async def post(ctx: Context, route: str, body: dict[str, Any]) -> Reply:
    keyed = ctx.origin(KEY) is not None
    return await ctx.http.post(
        f"{ORIGIN}/v2/{route}",
        json=body,
        headers=await api.bearer(ctx, KEY) if keyed else {},
        classify=api.classifier(lambda reply: _refusal(reply, keyed)),
    )


def _refusal(reply: Reply, keyed: bool) -> ForageError | None:
    body = reply.json_or_none()
    if reply.status == 200 and api.field(body, "success") is False:
        return api.failed_inside_200(reply, None, body.get("error"))
    return None if keyed else api.needs_key(reply, KEY)
