"""RSS and Atom feeds."""

import re

from forage.core import Document
from forage.extraction.body import Body, Format


def sniff(body: Body) -> bool:
    # In a repository, a feed is source code.
    return body.is_converted and not body.fenced and body.head.lstrip().startswith("<")


def convert(body: Body) -> Document | None:
    from forage.extraction import feeds

    data = body.binary or re.sub(r"\A<\?xml[^>]*>", "", body.text).encode(errors="replace")
    return feeds.feed_document(data, body.url or None) if feeds.is_feed(data) else None


FORMAT = Format("feed", sniff, convert, rank=20)
