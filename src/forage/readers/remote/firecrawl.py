"""Firecrawl's scraper, with or without a key."""

from typing import Any

from forage.core import Context, Document, Reading, RemoteReader, Target
from forage.readers.remote._checks import field, site_error
from forage.vendors import firecrawl


async def read(target: Target, ctx: Context) -> Reading:
    body: dict[str, Any] = {
        "url": f"{target.url}#{target.fragment}" if target.fragment else target.url,
        "formats": ["markdown"],
        "onlyMainContent": target.mode == "main",
    }
    if target.refresh:
        body["maxAge"] = 0
    reply = await firecrawl.post(ctx, "scrape", body)
    return await ctx.offload(reply.parse_json, _parse)


def _parse(body: Any) -> Reading:
    about = body["data"].get("metadata") or {}
    if (status := about.get("statusCode") or 200) >= 400:
        raise site_error(status)
    document = Document(
        body["data"]["markdown"].strip("\r\n"),
        title=field(about.get("title")),
        language=field(about.get("language")),
    )
    return Reading(document, url=field(about.get("url")))


READER = RemoteReader(label="Firecrawl", section="backends.firecrawl", read=read)
