"""Bing's results page, which is also served in mainland China."""

import re
import time

from forage.backends._engines import blocked_statuses
from forage.core import Backend, Context, Endpoint, Findings, Query, Recency
from forage.core.search import RECENCY_DAYS
from forage.vendors.queries import unapplied, with_sites

_PERIODS = {"day": "ez1", "week": "ez2", "month": "ez3"}
_MARKETS = (("[\u3040-\u30ff]", "ja-JP"), ("[\uac00-\ud7af]", "ko-KR"), ("[\u4e00-\u9fff]", "zh-CN"))


async def search(query: Query, ctx: Context) -> Findings:
    from forage.backends._engines.bing import parse_page, related

    market = next((market for script, market in _MARKETS if re.search(script, query.text)), "en-US")
    params = {"q": with_sites(query), "mkt": market, "adlt": "moderate"}
    if query.recency:
        params["filters"] = f'ex1:"{_period(query.recency)}"'
    reply = await ctx.http.get(
        "https://www.bing.com/search",
        params=params,
        headers={"Accept-Language": f"{market},{market[:2]};q=0.9"},
        browser=True,
        classify=blocked_statuses(403),
    )
    hits = await ctx.offload(lambda: related(query.text, parse_page(reply.text)))
    # Bing may ignore the period for a client without JavaScript, and nothing in the page says so.
    return Findings(hits, unapplied=unapplied(query, domains=True))


def _period(recency: Recency) -> str:
    today = int(time.time() // 86400)
    return _PERIODS.get(recency) or f"ez5_{today - RECENCY_DAYS[recency]}_{today}"


BACKEND = Backend(
    label="Bing (HTML)",
    access="scraped",
    endpoint=Endpoint("https://www.bing.com", "https://cn.bing.com"),
    search=search,
    rank=30,
)
