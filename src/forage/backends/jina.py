"""Jina's search."""

from dataclasses import replace
from typing import Any

from forage.backends import _api
from forage.backends._queries import unapplied, with_sites
from forage.core import Backend, Context, Endpoint, Findings, ForageError, Hit, Query, Reply, Secret

KEY = Secret("api_key", env="JINA_API_KEY", help="Create one at https://jina.ai/api-dashboard")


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
            headers=await _api.bearer(ctx, KEY)
            | {"Accept": "application/json", "X-Respond-With": "no-content"},
            classify=_api.classifier(_by_body),
        )
    except _NoHits:
        return Findings((), unapplied=missed)
    return Findings(reply.parse_json(parse), unapplied=missed)


def parse(body: Any) -> tuple[Hit, ...]:
    return tuple(
        _api.hit(
            row.get("url"), row.get("title"), row.get("description") or row.get("content"), row.get("date")
        )
        for row in _api.rows(body["data"])
    )


def _by_body(reply: Reply) -> ForageError | None:
    body = reply.json_or_none()
    said = _api.optional_text(_api.field(body, "message"))
    if said.startswith("No search results available"):
        return _NoHits("not_found", said)
    code = _api.field(body, "code")
    if reply.status != 200 or code in (None, 200):
        return None
    return _api.failed_inside_200(reply, code, said)


BACKEND = Backend(
    label="Jina",
    access="key",
    endpoint=Endpoint("https://s.jina.ai", "https://r.jina.ai"),
    settings=(KEY,),
    search=search,
    rank=55,
)
