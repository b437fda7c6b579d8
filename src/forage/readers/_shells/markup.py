"""A shell's markup, and the scripts in which it is set up."""

import asyncio
import re
from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

from forage.core import Context, ForageError, Reply
from forage.core.patterns import regex
from forage.dom import Element
from forage.extraction.html import decode_text
from forage.extraction.html.parsing import parse
from forage.readers._shells.literals import Script
from forage.system.urls import Url, parse_url

_LIBRARY = regex(r"[.-](?:min|bundle|standalone|preset)\b|/(?:docsify|redoc|swagger-ui|rapidoc|prism)\.js")
_MOST_SCRIPTS = 4
# A larger script is an app's bundle, in which the library's own examples would be found too.
_LARGEST_SET_UP = 200_000
# The exception: swagger-ui-express writes the whole description into this file.
_WITH_DESCRIPTION, _LARGEST_WITH_DESCRIPTION = "swagger-ui-init.js", 10 << 20


class Markup:
    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.tree = parse(reply.body, reply.headers.get("content-type"))
        self.scripts = list(self.tree.iter_elements("script"))

    @cached_property
    def title(self) -> str:
        title = self.tree.select_one("title")
        return " ".join(title.text.split()) if title else ""

    @cached_property
    def inline_text(self) -> str:
        texts = (script.text for script in self.scripts if "json" not in (script.attr("type") or ""))
        return "\n;".join(texts)

    def loads(self, pattern: str) -> Element | None:
        """The first script whose address matches."""
        return next((s for s in self.scripts if re.search(pattern, s.attr("src") or "", re.I)), None)

    def address(self, written: object) -> Url | None:
        """None unless it is a web address."""
        if not isinstance(written, str) or not written.strip():
            return None
        try:
            return parse_url(written.strip(), self.tree.base_url(self.reply.url))
        except (ForageError, ValueError):
            return None

    def script(self, text: str) -> Script:
        here = urlsplit(self.reply.url)
        known = {
            "origin": f"{here.scheme}://{here.netloc}",
            "protocol": f"{here.scheme}:",
            "host": here.netloc,
            "hostname": here.hostname or "",
            "pathname": here.path,
            "search": here.query and f"?{here.query}",
            "hash": self.reply.fragment and f"#{self.reply.fragment}",
        }
        return Script(text, {f"location.{name}": value for name, value in known.items()})

    async def set_up(self, mark: str, ctx: Context) -> Script | None:
        """The script that matches `mark`: the page's own, or one of the small ones that it loads."""
        if re.search(mark, self.inline_text):
            return self.script(self.inline_text)
        origin = parse_url(self.reply.url).origin
        addresses = filter(None, (self.address(script.attr("src")) for script in self.scripts))
        own = [url.href for url in addresses if url.origin == origin and not _LIBRARY.search(url.href)]
        for text in await asyncio.gather(*(_text_of(url, ctx) for url in own[-_MOST_SCRIPTS:])):
            if re.search(mark, text):
                return self.script(text)
        return None


async def _text_of(url: str, ctx: Context) -> str:
    limit = _LARGEST_WITH_DESCRIPTION if _WITH_DESCRIPTION in url else _LARGEST_SET_UP
    with suppress(ForageError):
        reply = await ctx.http.get(url, headers=await ctx.credentials(url), browser=True, max_bytes=limit)
        return await ctx.offload(decode_text, reply.body, reply.headers.get("content-type"), html=False)
    return ""


def is_whole_page(reply: Reply) -> bool:
    """A server for single-page apps answers with its shell where a file is missing."""
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html)\b", reply.body[:200], re.I))
