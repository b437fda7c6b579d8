"""Telling a body's format by its content, and converting it."""

import re
from pathlib import PurePosixPath

from forage.core import Document, ForageError, Mode, one_line
from forage.core.http import TEXT_LIMIT
from forage.extraction import html, pdf
from forage.extraction.plain import plain_document

MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_WHOLE_PAGE = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--(?:(?!-->).)*-->)*<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_TAG = re.compile(r"</[a-z]|<(?:!|[a-z][a-z\d-]*[\s/>])", re.I)
_MARKDOWN_LINE = re.compile(r"\n\n(?:#{1,6} \S|```)")
_PAGE_SUFFIX = re.compile(r"|\.(?:[sx]?html?|php|aspx?|jsp|cgi|\d+)", re.I)
# The bytes that the WHATWG sniffing standard calls binary.
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


def media_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip().lower()


def check_is_text(head: bytes, content_type: str | None) -> None:
    """A few stray control bytes occur in real pages, so it takes more than that to be binary."""
    head = head[:1024]
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or "utf-16" in (content_type or "").lower():
        return
    kind = media_type(content_type)
    strays = len(_CONTROL.findall(head))
    is_media = kind.startswith(("image/", "audio/", "video/", "font/")) and not kind.endswith("+xml")
    if strays > 2 + len(head) // 50 or (strays and (is_media or not kind.startswith("text/"))):
        raise ForageError(
            "unsupported",
            f"The content is binary ({one_line(kind, 60) or 'no type given'}), not a page, text or PDF.",
            "Download it with another tool if you need the file.",
        )


def extract(
    data: bytes | str, url: str | None = None, content_type: str | None = None, *, mode: Mode = "main"
) -> Document:
    """HTML, a PDF, captions, a feed or text as Markdown, offline. `url` makes links absolute."""
    if isinstance(data, bytes) and pdf.is_pdf(data):
        return pdf.pdf_document(data)
    if len(data) > TEXT_LIMIT:
        raise ForageError(
            "too_large", "The document is over the limit of 10 MiB.", "Split it, or use a part."
        )
    if isinstance(data, bytes):
        check_is_text(data, content_type)
    head = _text(data[:2048], content_type)
    if is_html(head, content_type, url or ""):
        if mode != "raw":
            return html.convert(
                data, url=url, content_type=content_type, mode="full" if mode == "full" else "main"
            )
        _check_not_a_wall(data)
        return plain_document(_text(data, content_type, is_page=True), mode)
    if _WHOLE_PAGE.match(head):
        _check_not_a_wall(data)
    text = _text(data, content_type)
    as_it_is = mode == "raw" or media_type(content_type) in MARKDOWN_TYPES
    return (None if as_it_is else _structured(data, text, url)) or plain_document(text, mode)


def is_html(head: str, content_type: str | None, url: str = "") -> bool:
    """A label is believed unless the content plainly contradicts it; plain text may be HTML source."""
    kind, start = media_type(content_type), head.lstrip()
    if _WHOLE_PAGE.match(start):
        return kind != "text/plain"
    if kind not in _HTML_TYPES + _UNTYPED or re.match(r'<\?xml|<rss\b|<feed\b|[\[{]\s*["\[{]|WEBVTT', start):
        return False
    if kind in _HTML_TYPES:
        return not start or start[0] == "<" or bool(_TAG.search(start))
    # A README or a component opens with a tag too.
    path = re.split("[?#]", url)[0].partition("://")[2].partition("/")[2]
    return start[:1] == "<" and not _MARKDOWN_LINE.search(start) and not is_source_name(path)


def is_source_name(path: str) -> bool:
    """Whether a file is named like anything but a web page."""
    return not _PAGE_SUFFIX.fullmatch(PurePosixPath(path).suffix)


def _text(data: bytes | str, content_type: str | None, *, is_page: bool = False) -> str:
    if isinstance(data, str):
        return data.removeprefix("\ufeff")
    return html.decode_text(data, content_type, html=is_page)


def _check_not_a_wall(data: bytes | str) -> None:
    if html.is_bot_wall(data.encode(errors="replace") if isinstance(data, str) else data):
        raise bot_wall("The site")


def bot_wall(site: str) -> ForageError:
    return ForageError(
        "blocked",
        f"{site} sent a bot wall, not the page.",
        "Use another source, or a search result's excerpt.",
    )


def _structured(data: bytes | str, text: str, url: str | None) -> Document | None:
    from forage.extraction import captions, feeds

    if captions.is_vtt(text):
        return captions.vtt_document(text)
    if captions.is_json3(text):
        return captions.json3_document(text)
    raw = data if isinstance(data, bytes) else re.sub(r"\A<\?xml[^>]*>", "", text).encode(errors="replace")
    return feeds.feed_document(raw, url) if feeds.is_feed(raw) else None
