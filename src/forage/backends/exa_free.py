"""Exa's keyless MCP endpoint."""

import json
import re
from typing import Any

from forage.core import Backend, Context, Endpoint, Findings, Hit, Pace, Query, Reply
from forage.core.patterns import regex
from forage.vendors import exa, mcp

URL = "https://mcp.exa.ai/mcp"
FILTERING_TOOL = "web_search_advanced_exa"
_EXCERPT_CHARS = 600

# Nothing is escaped, so page text may hold `---` or `Title:`: only the whole sequence starts a record.
_RECORD = regex(r"(?:\A|\n---\n\n?)Title: ?([^\n]*(?:\n[^\n]+){0,3}?)\nURL: ([^\n]+)")
# Whatever the server may say before its first record needs no separator after it.
_FIRST_RECORD = regex(r"^Title: .*\nURL: ", re.MULTILINE)
_PUBLISHED = regex(r"\nPublished: ([^\n]*)")
_EXCERPT = regex(r"\n(?:Highlights|Text):")


async def search(query: Query, ctx: Context) -> Findings:
    arguments: dict[str, Any] = {"query": query.text, "numResults": query.limit}
    if filters := exa.filters(query):
        url, tool = f"{URL}?tools={FILTERING_TOOL}", FILTERING_TOOL
        arguments |= filters | {
            "enableHighlights": True,
            "highlightsMaxCharacters": _EXCERPT_CHARS,
            "textMaxCharacters": _EXCERPT_CHARS,
        }
    else:
        url, tool = URL, "web_search_exa"
        arguments["objective"] = query.text
    reply = await mcp.call_tool(ctx, url, tool, arguments, classify=exa.classify_keyless)
    return reply.parse(parse)


def parse(reply: Reply) -> Findings:
    text = mcp.text(mcp.tool_result(reply)).strip()
    if text.startswith("No search results found"):
        return Findings(())
    if text.startswith("{"):
        return exa.parse(json.loads(text))
    first = _FIRST_RECORD.search(text)
    parts = _RECORD.split(text[first.start() :] if first and not _RECORD.match(text) else text)[1:]
    if not parts:
        raise ValueError("no records")
    return Findings(tuple(_hit(*parts[start : start + 3]) for start in range(0, len(parts), 3)))


def _hit(title: str, url: str, rest: str) -> Hit:
    published = _PUBLISHED.match(rest)
    excerpt = "".join(_EXCERPT.split(rest, maxsplit=1)[1:])
    return Hit(url.strip(), _known(title), excerpt.strip(), _known(published[1]) if published else "")


def _known(value: str) -> str:
    return "" if value.strip() == "N/A" else value.strip()


BACKEND = Backend(
    label="Exa (keyless)",
    access="free",
    endpoint=Endpoint("https://mcp.exa.ai"),
    search=search,
    rank=10,
    pace=Pace(count=2, window=1.0),
)
