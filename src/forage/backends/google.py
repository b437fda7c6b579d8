"""Google's results page: plain HTTP first, then a browser if it asks for JavaScript."""

import asyncio
from dataclasses import replace
from urllib.parse import urlencode

from forage.backends._engines import blocked_statuses
from forage.core import Backend, Context, Endpoint, Findings, ForageError, Hit, Query, Reply
from forage.core.programs import CHROMIUM
from forage.system.statuses import status_error
from forage.vendors.queries import with_sites

# Since 2023 it is SOCS, not CONSENT, that keeps Europe's consent page away.
_HEADERS = {"Accept-Language": "en-US,en;q=0.9", "Cookie": "CONSENT=YES+; SOCS=CAESHAgBEhIaAB"}


async def search(query: Query, ctx: Context) -> Findings:
    from forage.backends._engines import google

    params = {"q": with_sites(query), "hl": "en"}
    if query.recency:
        params["tbs"] = f"qdr:{query.recency[0]}"
    url = f"{google.ORIGIN}/search?{urlencode(params)}"
    hits = await ctx.offload(google.parse, await _page(url, ctx))
    if hits is None:
        hits = await _rendered(url, ctx)
    if not any(hit.url.startswith(google.OPAQUE) for hit in hits):
        return Findings(hits)
    return await _with_targets(hits[: query.limit], ctx)


async def _page(url: str, ctx: Context) -> str:
    # A redirect is looked at before it is followed: asking for the CAPTCHA page only prolongs the block.
    reply = await _one_hop(url, ctx)
    if reply.status >= 400:
        raise status_error(reply, credential="", is_api=True)
    if reply.status >= 300:
        reply = await ctx.http.get(url, headers=_HEADERS, browser=True, classify=_classify)
    return reply.text


async def _one_hop(url: str, ctx: Context) -> Reply:
    return await ctx.http.get(
        url, headers=_HEADERS, browser=True, redirects=False, any_status=True, classify=_classify
    )


def _classify(reply: Reply) -> ForageError | None:
    from forage.backends._engines.google import wall_at

    wall = wall_at(reply.url) or wall_at(reply.headers.get("location", ""))
    return wall or blocked_statuses(403, 429)(reply)


async def _rendered(url: str, ctx: Context) -> tuple[Hit, ...]:
    from forage.backends._engines import google

    if ctx.which(CHROMIUM) is None:
        raise ForageError(
            "blocked",
            "Google needs JavaScript for this search, and Chromium is not installed.",
            hint=f"Install it with `{CHROMIUM.install}`, or use another backend.",
            retry_after=0,
        )
    ctx.progress("Google needs JavaScript: rendering in Chromium")
    # The search's own deadline ends it, and says which setting to raise.
    page = (await ctx.render(url, seconds=ctx.remaining() + 1)).page
    if wall := _classify(page):
        raise wall
    if page.status >= 400:
        raise status_error(page, credential="", is_api=True)
    hits = await ctx.offload(google.parse, page.text)
    if hits is None:
        raise ForageError(
            "blocked", "Google kept up its JavaScript wall, even for Chromium.", hint="Use another backend."
        )
    return hits


async def _with_targets(hits: tuple[Hit, ...], ctx: Context) -> Findings:
    outcomes = await asyncio.gather(*(_target(hit, ctx) for hit in hits))
    found = tuple(outcome for outcome in outcomes if isinstance(outcome, Hit))
    errors = [outcome for outcome in outcomes if isinstance(outcome, ForageError)]
    if not found:
        raise errors[0]
    lost = (f"{len(errors)} of Google's links could not be resolved and were left out.",)
    return Findings(found, notes=lost if errors else ())


async def _target(hit: Hit, ctx: Context) -> Hit | ForageError:
    from forage.backends._engines import google

    if not hit.url.startswith(google.OPAQUE):
        return hit
    try:
        reply = await _one_hop(hit.url, ctx)
        location = reply.headers.get("location", "")
        url = await ctx.offload(google.forwarded_to, location, reply.text) if reply.status < 400 else ""
    except ForageError as error:
        return error
    if not url:
        return ForageError(
            "bad_reply", "Google did not say where its links lead.", hint="Use another backend."
        )
    return replace(hit, url=url)


BACKEND = Backend(
    label="Google",
    access="scraped",
    endpoint=Endpoint("https://www.google.com"),
    search=search,
    programs=(CHROMIUM,),
    rank=90,
    named_only=True,
    rest_when_blocked=900.0,
)
