"""Pages that only point at another: a forwarding page, a frame or a frameset."""

import re
from urllib.parse import unquote, urlsplit

from forage.core.patterns import regex
from forage.dom import Element
from forage.extraction.html.shells import NAVIGATION, content_frames, refresh_of
from forage.readers._shells.markup import Markup
from forage.system.urls import Url

_CONTENT_FRAME = regex(r"class|main|content|body|base|right|text|topic|detail|doc", re.I)
_MENU_FRAME = regex(r"nav|menu|toc|tree|left|top|head|foot|banner|index|package|list|contents", re.I)
# How Javadoc's frameset is told which page to open: `index.html?java/util/List.html`.
_PAGE_IN_QUERY = regex(r"[\w$][\w$./-]*\.html?")


def forward(page: Markup) -> Url | None:
    """Where a refresh, a script with one plain destination, or else the only link leads."""
    if (refresh := refresh_of(page.tree)) is not None:
        return page.address(refresh or page.reply.url)
    if re.search(NAVIGATION, page.inline_text):
        destinations = [page.address(value) for value in page.script(page.inline_text).after(NAVIGATION)]
        return destinations[0] if len(set(destinations)) == 1 else None
    links = page.tree.select("a[href]")
    return page.address(links[0].attr("href")) if len(links) == 1 and not page.scripts else None


def frames(page: Markup) -> list[Url]:
    """The one with the content comes first."""
    ordered = sorted(content_frames(page.tree), key=_is_content)[::-1]
    found = list(filter(None, (page.address(frame.attr("src")) for frame in ordered)))
    asked = unquote(urlsplit(page.reply.url).query)
    if found and page.scripts and _PAGE_IN_QUERY.fullmatch(asked) and (named := page.address(asked)):
        found[0] = named
    return found


def _is_content(frame: Element) -> tuple[bool, bool]:
    name = frame.attr("name") or frame.attr("id") or ""
    return not _MENU_FRAME.search(name), bool(_CONTENT_FRAME.search(name))
