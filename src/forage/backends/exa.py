"""Exa's search API."""

from forage.core import Backend, Context, Endpoint, Findings, Pace, Query, Secret
from forage.vendors import api, exa

KEY = Secret("api_key", env="EXA_API_KEY", help="Create one at https://dashboard.exa.ai/api-keys")


async def search(query: Query, ctx: Context) -> Findings:
    reply = await ctx.http.post(
        "https://api.exa.ai/search",
        json={
            "query": query.text,
            "type": "auto",
            "numResults": query.limit,
            "contents": {"highlights": True},
            **exa.filters(query),
        },
        headers={"x-api-key": await ctx.secret(KEY)},
        classify=api.challenge,
    )
    return reply.parse_json(exa.parse)


BACKEND = Backend(
    label="Exa",
    access="key",
    endpoint=Endpoint("https://api.exa.ai"),
    settings=(KEY,),
    search=search,
    setup="Set EXA_API_KEY, or use `exa-free`, which needs no key.",
    rank=10,
    pace=Pace(count=10, window=1.0),
)
