"""Changelogs whose releases are marked only by a line that names them."""

import re
from dataclasses import replace

from forage.core import Document
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document
from forage.extraction.prose.outlines import heading, outlined
from forage.extraction.prose.releases import VERSION, is_changelog

_RULE = "[-=~*]{3}"
# One file keeps to one style, so the style that fits most lines is taken.
_STYLES = (
    r"[\w.+-]+ \(([^ ()]+)\) [\w -]+; urgency=.*",
    rf"(?:[*=]+ )?\[?(?:\w[\w.+'/-]*[,:]? ){{0,6}}?(?:\(|[a-z]+-)?[vV]?({VERSION})[\])]?"
    r"(?::?\s*|[:,]?\s+(?:(?![a-z])|(?:branch )?released?\b(?! [a-z])).{0,70})",
    r"(?i:changes with|release|version) (\d+[a-z]?)\b(?!\.\d)[^a-z]{0,40}",
    r"(\d{4}-\d\d-\d\d)\b.{0,100}",
)


def sniff(body: Body) -> bool:
    is_plain = re.fullmatch(r"|\.(?:txt|debian|old|\d+)", body.suffix) and not body.is_markdown
    return bool(is_plain and (is_changelog(body) or re.match(_STYLES[0], body.head)))


def convert(body: Body) -> Document | None:
    document = verbatim_document(body.text, body.mode)
    lines = [*document.markdown.split("\n"), ""]
    # At the margin, and not in the middle of a paragraph that is at the margin too.
    starts = [at for at, line in enumerate(lines) if line[:1].strip() and not lines[at - 1][:1].isalpha()]
    styled = ([(at, re.fullmatch(style, lines[at])) for at in starts] for style in _STYLES)
    underlined = [
        (at, re.search(f"({VERSION})", lines[at])) for at in starts if re.match(_RULE, lines[at + 1])
    ]
    releases = max(
        ([(at, found[1]) for at, found in some if found] for some in (*styled, underlined)), key=len
    )
    if len(re.findall(r"^#{1,3} \S", document.markdown, re.M)) >= len(releases):
        return None
    parts = [
        heading(at, at + 1 + bool(re.match(_RULE, lines[at + 1])), 2, lines[at], name, f"v{name}")
        for at, name in releases
    ]
    return replace(outlined(document, parts), title="")


FORMAT = Format("changelog", sniff, convert, rank=65)
