"""RSS and Atom feeds as a list of entries."""

import html
import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urljoin
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from forage.core import Document, ForageError, one_line, printable
from forage.core.patterns import regex
from forage.markdown.fences import fenced
from forage.markdown.parsing import parts_of

SUMMARY_CHARS = 600

_PROLOG = regex(r"(?:[\s\ufeff]|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+", re.DOTALL)
_ROOT = regex(r"<(?:rss[\s>]|feed\s[^>]*/(?:2005/Atom|atom/ns)|rdf:RDF\s[^>]*purl\.org/rss/)")
_AMPERSAND = regex(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.DOTALL)
_PRE_EDGE = regex(r"</?pre(?:\s[^<>]*)?>", re.I)
# A control character, which the feed's own text has lost by then.
_CODE = "\x01"
_BLOCKS = regex(r"p|div|br|li|h\d|tr|td|th|pre|blockquote")


def _head(data: bytes) -> str:
    # Without its zero bytes, the markup of a UTF-16 file reads the same as any other's.
    return data[:8192].replace(b"\0", b"").decode("ascii", errors="ignore")


def _from_root(text: str) -> str:
    return _PROLOG.sub("", text, count=1)


def is_feed(data: bytes) -> bool:
    return _ROOT.match(_from_root(_head(data))) is not None


def feed_document(data: bytes, url: str | None = None) -> Document:
    root, whole = _parse(data)
    channel = next(root.iter("channel"), root)
    # RSS 1 keeps its items beside the channel.
    children = [*channel, *(root if root is not channel else ())]
    entries = [child for child in children if child.tag in ("item", "entry")]
    if not whole and not entries:
        raise ForageError("bad_reply", "The feed is not well-formed XML.", "Read it with mode raw.")
    title = one_line(_field(channel, "title"))
    blocks = [f"# {title}" if title else "", _paragraph(_field(channel, "description", "subtitle"))]
    shortened = False
    for entry in entries:
        body = _marked_field(
            entry, "description", "summary", "content:encoded", "content", "media:description"
        )
        summary, cut = _summary(body)
        shortened |= cut
        facts = (
            _address(url, root, entry, _link(entry)),
            _day(_field(entry, "published", "pubDate", "dc:date", "updated")),
            one_line(_field(entry, "name", "dc:creator", "author")),
            *(_address(url, root, entry, file.get("url", "")) for file in entry.findall("enclosure")[:1]),
        )
        blocks += [
            f"## {one_line(_field(entry, 'title')) or one_line(body, 60) or 'Untitled'}",
            _paragraph(" · ".join(filter(None, facts))),
            *summary,
        ]
    notes = [] if entries else ["The feed has no entries."]
    if not whole:
        notes.append("The feed is damaged or cut off after these entries; mode raw shows the rest.")
    if shortened:
        notes.append("Long entries are cut short; fetch an entry's link, or use mode raw, for all of it.")
    updated = _day(channel.findtext("updated") or channel.findtext("lastBuildDate") or "")
    markdown = "\n\n".join(filter(None, blocks)) + "\n"
    return Document(markdown, title=title, date=updated, notes=tuple(notes), parts=parts_of(markdown))


def _parse(data: bytes) -> tuple[Element, bool]:
    """As much of the tree as is well formed, and whether that is all. Prefixes stay in the names."""
    from forage.extraction.html import decode_text

    declared = re.match(r"""\s*<\?xml[^>]*encoding=["']([\w-]+)""", _head(data))
    text = printable(decode_text(data, f"text/xml; charset={declared[1]}" if declared else None, html=False))
    builder, parser = TreeBuilder(), expat.ParserCreate()
    holder = builder.start("document", {})
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        # Without the prolog no entity is defined, so none can expand.
        parser.Parse(_AMPERSAND.sub(_as_xml, _from_root(text)).replace("\f", " "), True)
        whole = True
    except expat.ExpatError as error:
        whole = error.code == expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]
    return next(iter(holder), holder), whole


def _as_xml(found: re.Match[str]) -> str:
    """Feeds are full of bare ampersands and HTML's entities."""
    return found[0] if found[0][0] == "<" else html.escape(printable(html.unescape(found[0])))


def _field(parent: Element, *names: str) -> str:
    """The first of these that has text, as one line without markup."""
    return _flat(_marked_field(parent, *names))


def _flat(text: str) -> str:
    return " ".join(printable(text).split())


def _marked_field(parent: Element, *names: str) -> str:
    for name in names:
        for holder in (parent, *(child for child in parent if child.tag in ("author", "media:group"))):
            if text := next(filter(_flat, (_text(child) for child in holder if child.tag == name)), ""):
                return text
    return ""


def _text(element: Element) -> str:
    """Without markup, and with `_CODE` at both ends of each listing."""
    for inner in element.iter():
        if _BLOCKS.fullmatch(inner.tag):
            inner.tail = "\n" + (inner.tail or "")
        if inner.tag == "pre":
            inner.text, inner.tail = f"{_CODE}{inner.text or ''}", f"{_CODE}{inner.tail}"
    text = "".join(element.itertext())
    # Atom says what is HTML. RSS does not: a description usually is, and a title may well hold `Vec<T>`.
    if element.get("type") in ("html", "text/html") or element.tag in ("description", "content:encoded"):
        from forage.dom import parse_fragment

        text = parse_fragment(_PRE_EDGE.sub(rf"\g<0>{_CODE}", text)).to_text()
    return text


def _summary(body: str) -> tuple[list[str], bool]:
    """The opening blocks, and whether that leaves something out. A listing is shown whole or not at all."""
    blocks: list[str] = []
    room = SUMMARY_CHARS
    for number, part in enumerate(body.split(_CODE)):
        is_code = number % 2
        if not (text := part.strip("\n") if is_code else _flat(part)).strip():
            continue
        if len(text) > room and (is_code or room < 2):
            return blocks, True
        blocks.append(fenced(text) if is_code else _paragraph(one_line(text, room)))
        if (room := room - len(text)) < 0:
            return blocks, True
    return blocks, False


def _paragraph(text: str) -> str:
    return "\\" + text if re.match(r"#+ |```|~~~|<!--", text) else text


def _link(entry: Element) -> str:
    for link in entry.findall("link"):
        if link.get("rel", "alternate") == "alternate" and (address := link.get("href") or link.text):
            return address
    identifier = entry.findtext("guid") or entry.findtext("id") or ""
    return identifier if identifier.strip().startswith("http") else ""


def _address(url: str | None, root: Element, entry: Element, link: str) -> str:
    with suppress(ValueError):
        address = url or ""
        for part in (root.get("xml:base", ""), entry.get("xml:base", ""), link.strip()):
            address = urljoin(address, part)
        if link.strip() and (address.startswith(("http://", "https://")) or ":" not in address):
            return quote(address, safe="%/:?#[]@!$&'()*+,;=~", errors="replace")
    return ""


def _day(stamp: str) -> str:
    stamp = one_line(stamp, 60)
    if re.match(r"\d{4}-\d\d-\d\d", stamp):
        return stamp[:10]
    try:
        return parsedate_to_datetime(stamp).date().isoformat()
    except (ValueError, OverflowError):
        return stamp
