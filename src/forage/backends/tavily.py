"""Tavily, with a key or on its keyless tier."""

from dataclasses import replace
from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, ForageError, Query, Reply, Secret, Setting
from forage.vendors import api
from forage.vendors.queries import clipped

KEY = Secret("api_key", env="TAVILY_API_KEY", help="Create one at https://app.tavily.com")
ANSWER = Setting("answer", True, help="With a key, also ask for Tavily's written answer.", project=True)


async def search(query: Query, ctx: Context) -> Findings:
    keyed = ctx.origin(KEY) is not None
    text, notes = clipped(query.text, chars=400)
    wanted = {
        "query": text,
        "max_results": query.limit,
        "search_depth": "basic",
        "include_answer": keyed and ctx.setting(ANSWER),
        "time_range": query.recency,
        "include_domains": list(query.include),
        "exclude_domains": list(query.exclude),
    }
    reply = await ctx.http.post(
        "https://api.tavily.com/search",
        json={name: value for name, value in wanted.items() if value},
        headers=await api.bearer(ctx, KEY) if keyed else {"X-Tavily-Access-Mode": "keyless"},
        classify=api.classifier(lambda reply: _refusal(reply, keyed)),
    )
    return replace(reply.parse_json(parse), notes=notes)


def parse(body: Any) -> Findings:
    return Findings(
        tuple(
            api.hit(row.get("url"), row.get("title"), row.get("content"), row.get("published_date"))
            for row in api.rows(body["results"])
        ),
        answer=api.optional_text(body.get("answer")),
    )


def _refusal(reply: Reply, keyed: bool) -> ForageError | None:
    if reply.status not in (402, 429, 432, 433):
        return None if keyed else api.needs_key(reply, KEY)
    wait = api.field(reply.json_or_none(), "error", "retry_after_seconds")
    hint = "Check your plan at https://app.tavily.com" if keyed else "Try later, or set TAVILY_API_KEY."
    return api.used_up(reply, hint, wait if isinstance(wait, int) and 0 <= wait < 10**9 else None)


BACKEND = Backend(
    label="Tavily",
    access="free",
    endpoint=Endpoint("https://api.tavily.com"),
    settings=(KEY, ANSWER),
    search=search,
    rank=20,
)
