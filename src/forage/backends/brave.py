"""The Brave Search API."""

import html
import re
from typing import Any

from forage.core import (
    Backend,
    Context,
    Endpoint,
    Findings,
    ForageError,
    Hit,
    Pace,
    Query,
    Reply,
    Secret,
    remedies,
)
from forage.vendors import api
from forage.vendors.queries import clipped, site_operators

KEY = Secret(
    "api_key",
    env=("BRAVE_SEARCH_API_KEY", "BRAVE_API_KEY"),
    help="Create one at https://api-dashboard.search.brave.com",
)
_PLAN_HINT = "Check your plan at https://api-dashboard.search.brave.com"


async def search(query: Query, ctx: Context) -> Findings:
    text, notes = clipped(query.text, site_operators(query, "NOT site:"), chars=400, words=50)
    params = {"q": text, "count": str(query.limit), "text_decorations": "false", "result_filter": "web"}
    if query.recency:
        params["freshness"] = f"p{query.recency[0]}"
    reply = await ctx.http.get(
        "https://api.search.brave.com/res/v1/web/search",
        params=params,
        headers={"X-Subscription-Token": await ctx.secret(KEY), "Accept": "application/json"},
        classify=api.classifier(lambda reply: _by_body(reply, ctx)),
    )
    return Findings(reply.parse_json(parse), notes=notes, pace=_pace(reply), rest=_wait(reply, first=1) or 0)


def parse(body: Any) -> tuple[Hit, ...]:
    # With no hits `web` is left out.
    if body.get("web") is None and (body.get("type") == "search" or "query" in body):
        return ()
    return tuple(
        api.hit(row.get("url"), _plain(row.get("title")), _plain(row.get("description")), row.get("page_age"))
        for row in api.rows(body["web"]["results"])
    )


def _plain(markup: Any) -> str:
    return html.unescape(re.sub(r"</?strong>", "", api.optional_text(markup)))


def _by_body(reply: Reply, ctx: Context) -> ForageError | None:
    if reply.status in (402, 429):
        return api.used_up(reply, _PLAN_HINT, _wait(reply))
    error = api.field(reply.json_or_none(), "error")
    code = api.field(error, "code")
    if code == "OPTION_NOT_IN_PLAN":
        return ForageError("auth", f"{reply.service}: this key's plan has no web search.", hint=_PLAN_HINT)
    names_key = "x-subscription-token" in str(api.field(error, "meta")).lower()
    if code == "SUBSCRIPTION_TOKEN_INVALID" or (code == "VALIDATION" and names_key):
        return ForageError(
            "auth",
            f"{reply.service} rejected the API key from {ctx.origin(KEY)} (HTTP {reply.status}).",
            hint=f"Replace it with {remedies.command('set', 'backends.brave.api_key')} "
            f"or the variable {KEY.env[0]}.",
        )
    return None


def _per_window(reply: Reply, name: str) -> list[int]:
    """A rate header's values: for the second, then for the month."""
    return [int(value) for value in re.findall(r"[0-9]{1,9}", reply.headers.get(f"x-ratelimit-{name}", ""))]


def _pace(reply: Reply) -> Pace | None:
    limits = _per_window(reply, "limit")
    return Pace(gap=1.1 / limits[0] if limits[0] else 0.0) if limits else None


def _wait(reply: Reply, first: int = 0) -> float | None:
    """Seconds until every spent window from `first` on resets. A limit of 0 means that there is none."""
    windows = list(zip(*(_per_window(reply, name) for name in ("limit", "remaining", "reset")), strict=False))
    return max((reset for limit, left, reset in windows[first:] if limit and not left), default=None)


BACKEND = Backend(
    label="Brave",
    access="key",
    endpoint=Endpoint("https://api.search.brave.com"),
    settings=(KEY,),
    search=search,
    rank=25,
    # The lowest plan's rate, until a reply states this key's.
    pace=Pace(gap=1.1),
)
