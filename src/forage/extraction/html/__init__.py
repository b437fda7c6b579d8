"""HTML to Markdown. Importing this package loads the parser, so import it where it is needed."""

from typing import Literal

from forage.core.documents import Document
from forage.core.text import one_line, printable
from forage.extraction.html.parsing import decode_text, parse
from forage.extraction.html.walls import shell_error, wall_error, wall_name

__all__ = ["convert", "decode_text", "fragment_markdown", "is_bot_wall"]


def convert(
    data: bytes | str,
    *,
    url: str | None = None,
    content_type: str | None = None,
    mode: Literal["main", "full"] = "main",
) -> Document:
    """A page as Markdown. A bot wall or an empty script shell is a `blocked` error."""
    page = parse(data, content_type)
    if wall := wall_name(page):
        raise wall_error(wall)
    title = page.select_one("title")
    if url:
        page.resolve_links(page.base_url(url))
    root = (mode == "main" and page.select_one("main, article")) or page
    markdown = printable(root.to_markdown()).strip()
    if not markdown and page.select_one("script"):
        raise shell_error()
    return Document(markdown, title=one_line(title.text) if title else "")


def fragment_markdown(html: str, url: str | None = None) -> str:
    """A piece of HTML, such as a post's body from an API, whole."""
    page = parse(html)
    if url:
        page.resolve_links(url)
    return printable(page.to_markdown()).strip()


def is_bot_wall(data: bytes) -> bool:
    return bool(wall_name(parse(data)))
