"""Jina's search."""

from dataclasses import replace
from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, ForageError, Hit, Query, Reply
from forage.vendors import api
from forage.vendors.jina import KEY
from forage.vendors.queries import unapplied, with_sites


class _NoHits(ForageError):
    """Jina reports an empty result as an error."""


async def search(query: Query, ctx: Context) -> Findings:
    missed = unapplied(query, domains=True)
    try:
        reply = await ctx.http.get(
            "https://s.jina.ai/",
            params=[
                ("q", with_sites(replace(query, include=()))),
                ("count", query.limit),
                *(("site", domain) for domain in query.include),
            ],
            # Without X-Respond-With it also fetches every hit, and charges for it.
            headers=await api.bearer(ctx, KEY)
            | {"Accept": "application/json", "X-Respond-With": "no-content"},
            classify=api.classifier(_by_body),
        )
    except _NoHits:
        return Findings((), unapplied=missed)
    return Findings(reply.parse_json(parse), unapplied=missed)


def parse(body: Any) -> tuple[Hit, ...]:
    return tuple(
        api.hit(
            row.get("url"), row.get("title"), row.get("description") or row.get("content"), row.get("date")
        )
        for row in api.rows(body["data"])
    )


def _by_body(reply: Reply) -> ForageError | None:
    body = reply.json_or_none()
    said = api.optional_text(api.field(body, "message"))
    if said.startswith("No search results available"):
        return _NoHits("not_found", said)
    code = api.field(body, "code")
    if reply.status != 200 or code in (None, 200):
        return None
    return api.failed_inside_200(reply, code, said)


BACKEND = Backend(
    label="Jina",
    access="key",
    endpoint=Endpoint("https://s.jina.ai", "https://r.jina.ai"),
    settings=(KEY,),
    search=search,
    rank=55,
)
