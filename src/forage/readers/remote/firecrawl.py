"""Firecrawl's scraper, with or without a key."""

from typing import Any

from forage.backends.firecrawl import KEY
from forage.core import Context, Document, ForageError, Reading, RemoteReader, Reply, Target
from forage.readers.remote._checks import field, site_error


async def read(target: Target, ctx: Context) -> Reading:
    keyed = ctx.origin(KEY) is not None
    headers = {"Authorization": f"Bearer {await ctx.secret(KEY)}"} if keyed else {}
    body: dict[str, Any] = {
        "url": f"{target.url}#{target.fragment}" if target.fragment else target.url,
        "formats": ["markdown"],
        "onlyMainContent": target.mode == "main",
    }
    if target.refresh:
        body["maxAge"] = 0

    def classify(reply: Reply) -> ForageError | None:
        if keyed or reply.status not in (401, 403):
            return None
        hint = "A key may lift this: `forage config set backends.firecrawl.api_key`."
        return ForageError("blocked", "Firecrawl refuses this request without a key.", hint=hint)

    reply = await ctx.http.post(
        "https://api.firecrawl.dev/v2/scrape", json=body, headers=headers, classify=classify
    )
    return await ctx.offload(reply.parse_json, _parse)


def _parse(body: Any) -> Reading:
    if body.get("success") is False:
        raise ForageError("bad_reply", f"Firecrawl reported an error: {field(body.get('error'))}")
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
