"""Exa's keyless MCP server. It draws on the same allowance as `exa-free` searches."""

from forage.core import Context, Document, ForageError, Reading, RemoteReader, Reply, Target, one_line
from forage.core.patterns import regex
from forage.vendors import exa, mcp

# The tool's own default is 3,000.
_MAX_CHARACTERS = 500_000
_HEAD = regex(
    r"# (?P<title>.*)\nURL: (?P<url>\S+)\n(?:Published: (?P<date>.*)\n)?(?:Author: (?P<author>.*)\n)?"
)


async def read(target: Target, ctx: Context) -> Reading:
    url = f"{target.url}#{target.fragment}" if target.fragment else target.url
    arguments = {"urls": [url], "maxCharacters": _MAX_CHARACTERS}
    reply = await mcp.call_tool(
        ctx, "https://mcp.exa.ai/mcp", "web_fetch_exa", arguments, classify=exa.classify_keyless
    )
    return await ctx.offload(reply.parse, _parse)


def _parse(reply: Reply) -> Reading:
    text = mcp.text(mcp.tool_result(reply))
    head = _HEAD.match(text + "\n")
    if head is None:
        raise ForageError("bad_reply", f"Exa returned no page: {one_line(text, 200)}")
    body = text[head.end() :].strip("\n")
    notes = ["Exa may answer from its own copy of the page, which can be older than the site's."]
    if len(body) >= _MAX_CHARACTERS - 2:
        notes.append(f"Exa cut the page at {_MAX_CHARACTERS:,} characters.")
    document = Document(
        body,
        title=one_line(head["title"]),
        author=one_line(head["author"] or ""),
        date=one_line(head["date"] or ""),
        notes=tuple(notes),
    )
    return Reading(document, url=head["url"])


READER = RemoteReader(label="Exa", section="backends.exa-free", read=read)
