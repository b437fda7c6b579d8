"""RSS and Atom feeds as a list of entries."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urljoin

from forage.core.documents import Document
from forage.core.errors import ForageError
from forage.core.text import one_line

SUMMARY_CHARS = 600

_PROLOG = r"(?:[\s\ufeff]|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(
    _PROLOG + r"<(?:rss[\s>]|feed\s[^>]*/(?:2005/Atom|atom/ns)|rdf:RDF\s[^>]*purl\.org/rss/)", re.DOTALL
)


def is_feed(data: bytes) -> bool:
    # Without its zero bytes, the markup of a UTF-16 file reads the same as any other's.
    return _ROOT.match(data[:8192].replace(b"\0", b"").decode("ascii", errors="ignore")) is not None


def feed_document(data: bytes, url: str | None = None) -> Document:
    import turbohtml
    from turbohtml.extract import feed

    parsed = feed(data.decode(turbohtml.parse(data).encoding or "utf-8", errors="replace"))
    if parsed is None:
        raise ForageError(
            "bad_reply", "The feed could not be read as RSS or Atom.", hint="Read it with mode raw."
        )

    def text(markup: str | bytes | None) -> str:
        if not isinstance(markup, str):
            return ""
        return one_line(turbohtml.parse_fragment(markup).to_text(), len(markup) + 1)

    title = one_line(parsed.title or "")
    blocks = [f"# {title}" if title else "", text(parsed.description)]
    shortened = False
    for entry in parsed.entries:
        summary = text(entry.summary) or text(entry.content)
        shortened |= len(summary) > SUMMARY_CHARS
        facts = (_link(url, entry.link), _day(entry.published or entry.updated), one_line(entry.author or ""))
        blocks += [
            f"## {one_line(entry.title or '') or one_line(summary, 60) or 'Untitled'}",
            " · ".join(filter(None, facts)),
            one_line(summary, SUMMARY_CHARS),
        ]
    notes = [] if parsed.entries else ["The feed has no entries."]
    if shortened:
        notes.append("Long entries are cut short; fetch an entry's link, or use mode raw, for all of it.")
    markdown = "\n\n".join(filter(None, blocks)) + "\n"
    return Document(markdown, title=title, date=_day(parsed.updated), notes=tuple(notes))


def _link(base: str | None, link: str | None) -> str:
    with suppress(ValueError):
        address = urljoin(base or "", link.strip()) if link else ""
        if address.startswith(("http://", "https://")):
            return quote(address, safe="%/:?#[]@!$&'()*+,;=~", errors="replace")
    return ""


def _day(stamp: str | None) -> str:
    stamp = one_line(stamp or "", 60)
    if re.match(r"\d{4}-\d\d-\d\d", stamp):
        return stamp[:10]
    try:
        return parsedate_to_datetime(stamp).date().isoformat()
    except (ValueError, OverflowError):
        return stamp
