"""Bocha, a search API for mainland China."""

from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, ForageError, Query, Reply, Secret
from forage.vendors import api

KEY = Secret("api_key", env="BOCHA_API_KEY", help="Create one at https://open.bochaai.com")


async def search(query: Query, ctx: Context) -> Findings:
    wanted = {
        "query": query.text,
        "count": query.limit,
        "summary": True,
        "freshness": f"one{query.recency.title()}" if query.recency else "noLimit",
        "include": "|".join(query.include),
        "exclude": "|".join(query.exclude),
    }
    reply = await ctx.http.post(
        "https://api.bochaai.com/v1/web-search",
        json={name: value for name, value in wanted.items() if value},
        headers=await api.bearer(ctx, KEY),
        classify=api.classifier(_by_body),
    )
    return reply.parse_json(parse)


def parse(body: Any) -> Findings:
    pages = body["data"]["webPages"]
    return Findings(
        tuple(
            api.hit(
                row.get("url"),
                row.get("name"),
                row.get("summary") or row.get("snippet"),
                row.get("datePublished"),
            )
            for row in ([] if pages is None else api.rows(pages["value"]))
        )
    )


def _by_body(reply: Reply) -> ForageError | None:
    body = reply.json_or_none()
    code = api.field(body, "code")
    if code in (None, 200, "200"):
        return None
    said = api.optional_text(body.get("message") or body.get("msg"))
    if str(code) == "403" or "enough money" in said:
        return api.used_up(reply, "Top up, or claim the free package, at https://open.bochaai.com")
    return api.failed_inside_200(reply, code, said) if reply.status == 200 else None


BACKEND = Backend(
    label="Bocha",
    access="key",
    endpoint=Endpoint("https://api.bochaai.com"),
    settings=(KEY,),
    search=search,
    rank=60,
)
