"""DuckDuckGo's HTML results page."""

from forage.backends._engines import blocked_statuses
from forage.core import Backend, Context, Endpoint, Findings, Pace, Query
from forage.core.patterns import regex
from forage.vendors.queries import clipped, site_operators

# `!w`, `w!` and a leading backslash redirect to another site. Phrases match so that they are left alone.
_COMMAND = regex(r'"[^"]*"|(?<!\S)([!\\][^\s"]+|[^\s"]+!)(?!\S)')


async def search(query: Query, ctx: Context) -> Findings:
    from forage.backends._engines.duckduckgo import parse

    literal = _COMMAND.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], query.text)
    text, notes = clipped(literal, site_operators(query), chars=499)
    params = {"q": text, "kl": "wt-wt"}
    if query.recency:
        params["df"] = query.recency[0]
    reply = await ctx.http.get(
        "https://html.duckduckgo.com/html/",
        params=params,
        headers={"Referer": "https://html.duckduckgo.com/", "Sec-Fetch-Site": "same-origin"},
        browser=True,
        classify=blocked_statuses(202, 403),
    )
    return Findings(await ctx.offload(parse, reply.text), notes=notes)


BACKEND = Backend(
    label="DuckDuckGo",
    access="scraped",
    endpoint=Endpoint("https://html.duckduckgo.com"),
    search=search,
    rank=10,
    # Faster than this gets the address blocked, browsers included, and an early retry renews the block.
    pace=Pace(gap=10.0, count=10, window=600.0),
    rest_when_blocked=1800.0,
)
