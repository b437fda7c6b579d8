"""Web pages."""

import re

from forage.core import Document, ForageError
from forage.core.patterns import regex
from forage.extraction.body import Body, Format
from forage.extraction.plain import verbatim_document

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
WHOLE_PAGE = regex(
    r"(?:\s|<\?xml[^>]*>|<!--(?:(?!-->).)*-->)*<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_TAG = regex(r"</[a-z]|<(?:!|[a-z][a-z\d-]*[\s/>])", re.I)
_MARKDOWN_LINE = regex(r"\n\n(?:#{1,6} \S|```)")
_PAGE_SUFFIX = regex(r"|\.(?:[sx]?html?|php|aspx?|jsp|cgi|\d+)")


def sniff(body: Body) -> bool:
    """A label is believed unless the content plainly contradicts it; plain text may be HTML source."""
    kind, start = body.media_type, body.head.lstrip()
    if WHOLE_PAGE.match(start):
        return kind != "text/plain"
    if kind not in _HTML_TYPES + _UNTYPED or re.match(r'<\?xml|<rss\b|<feed\b|[\[{]\s*["\[{]|WEBVTT', start):
        return False
    if kind in _HTML_TYPES or (body.name and "htm" in body.suffix):
        return not start or start[0] == "<" or bool(_TAG.search(start))
    # A README or a component opens with a tag too.
    return start[:1] == "<" and not _MARKDOWN_LINE.search(start) and bool(_PAGE_SUFFIX.fullmatch(body.suffix))


def convert(body: Body) -> Document:
    from forage.extraction import html

    if body.mode == "raw":
        check_not_a_wall(body)
        return verbatim_document(body.decoded(body.data, is_page=True), body.mode)
    try:
        return html.convert(
            body.data,
            url=body.url or None,
            content_type=body.content_type or None,
            mode="full" if body.mode == "full" else "main",
            template=body.template,
        )
    except ForageError as error:
        # In an archive, a shell or a login form is a project's own file, and no site's refusal.
        if error.kind != "blocked" or body.url or not body.depth:
            raise
        return verbatim_document(body.decoded(body.data, is_page=True), body.mode)


def check_not_a_wall(body: Body) -> None:
    from forage.extraction import html

    if html.is_bot_wall(body.binary or body.text.encode(errors="replace")):
        raise bot_wall("The site")


def bot_wall(site: str) -> ForageError:
    return ForageError(
        "blocked",
        f"{site} sent a bot wall, not the page.",
        "Use another source, or a search result's excerpt.",
    )


FORMAT = Format("page", sniff, convert)
