"""HTML to Markdown. Importing this package loads the parser, so import it where it is needed."""

from typing import Literal

from forage.core.documents import Document
from forage.extraction.html.documents import to_document
from forage.extraction.html.links import Links
from forage.extraction.html.page import read_page, visible_layout
from forage.extraction.html.parsing import decode_text, parse
from forage.extraction.html.rendering import render
from forage.extraction.html.selection.choosing import choose
from forage.extraction.html.walls import LOGIN, RATE_LIMIT, wall_name
from forage.markdown.prints import Template

__all__ = ["convert", "decode_text", "fragment_markdown", "is_bot_wall"]


def convert(
    data: bytes | str,
    *,
    url: str | None = None,
    content_type: str | None = None,
    mode: Literal["main", "full"] = "main",
    template: Template = (),
) -> Document:
    """A page as Markdown. A bot wall or an empty script shell is a `blocked` error."""
    page = read_page(data, url, content_type, whole=mode != "main")
    return to_document(page, choose(page, template=template) if mode == "main" else None)


def fragment_markdown(html: str, url: str | None = None) -> str:
    """A piece of HTML, such as a post's body from an API, whole."""
    layout = visible_layout(parse(html))
    return render(layout, [True] * len(layout.blocks), Links(url or "")).markdown


def is_bot_wall(data: bytes) -> bool:
    return wall_name(parse(data)) not in ("", LOGIN, RATE_LIMIT)
