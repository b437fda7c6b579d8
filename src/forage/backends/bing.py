"""Bing's RSS feed of results."""

from forage.backends._engines import blocked_statuses
from forage.core import Backend, Context, Endpoint, Findings, Query
from forage.vendors.queries import unapplied, with_sites


async def search(query: Query, ctx: Context) -> Findings:
    from forage.backends._engines.bing import parse_feed, related

    reply = await ctx.http.get(
        "https://www.bing.com/search",
        params={"format": "rss", "q": with_sites(query)},
        browser=True,
        classify=blocked_statuses(403),
    )
    hits = await ctx.offload(lambda: related(query.text, parse_feed(reply.text)))
    return Findings(hits, unapplied=unapplied(query, domains=True))


BACKEND = Backend(
    label="Bing (RSS)", access="scraped", endpoint=Endpoint("https://www.bing.com"), search=search, rank=20
)
