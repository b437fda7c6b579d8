"""Where a page leads, menus included, and what it says of each place."""

import re
from collections.abc import Iterator
from functools import lru_cache

from forage import dom
from forage.core.patterns import regex
from forage.core.routes import is_route
from forage.sitesearch.scope import folder_of
from forage.system.urls import join_url

Links = dict[str, list[str]]
"""By address, the labels that it was given."""

MARKDOWN_LINK = regex(r"(?<!!)\[([^\[\]\n]{0,300})\]\(<?([^\s()<>]+)>?(?: [^()\n]*)?\)([^\n\[]{0,300})")
_REFERENCE = regex(r"(?m)^ {0,3}\[([^\]\n]{1,200})\]: +<?([^\s<>]+)()")
_PLACE = regex(r"#(?![/!]).*")
_LONGEST_LABEL = 300
_LONGEST_URL = 2000


def resolved(base: str, target: str) -> str:
    """The address, or nothing. Of fragments it keeps only a route, which names a page of an app."""
    target, _, fragment = target.strip().partition("#")
    if is_route(fragment):
        page = resolved(base, target) if target else base.partition("#")[0]
        route = re.split("[?#]", fragment)[0]
        return page and f"{page}#{route}".removesuffix("#/")
    if not target or len(target) > _LONGEST_URL:
        return ""
    # The pages of a folder share most of their menus.
    return _joined(base if target[0] == "?" else folder_of(base.partition("#")[0]), target)


@lru_cache(maxsize=20_000)
def _joined(base: str, target: str) -> str:
    return (join_url(base, target) or "").removesuffix("?")


def html_links(tree: dom.Document, url: str, *, labelled: bool) -> Links:
    declared = tree.select_one("head > base[href]")
    base = (declared and resolved(url, declared.attr("href") or "")) or url
    links: Links = {}
    if not labelled:
        targets = dict.fromkeys(_PLACE.sub("", link.attr("href") or "") for link in tree.iter_elements("a"))
        links = {resolved(base, target): [] for target in targets}
    for link in tree.iter_elements("a") if labelled else ():
        if address := resolved(base, link.attr("href") or ""):
            links.setdefault(address, []).append(_label(link))
    for other in tree.select("frame, iframe, area, link[rel=next], link[rel=contents], link[rel=index]"):
        address = resolved(base, other.attr("href") or other.attr("src") or "")
        links.setdefault(address, []).append(other.attr("title") or "")
    links.pop("", None)
    return links


def _label(link: dom.Element) -> str:
    """In a list, a table or a book's index, the words beside a link say more than its own."""
    own = f"{link.text[:_LONGEST_LABEL]} {link.attr('title') or ''}".strip()
    row = link.closest("li, dt, tr, p")
    if row is None or len(text := " ".join(row.text.split())) > _LONGEST_LABEL:
        return own
    if row.tag == "dt":
        if (outer := row.closest("dd")) is not None:
            terms = (node for node in outer.previous_siblings if isinstance(node, dom.Element))
            return f"{text} {next((term.text[:80].partition(',')[0] for term in terms), '')}"
        return text
    return text if len(row.select("a")) <= 2 else own


def markdown_links(markdown: str) -> Iterator[tuple[str, str]]:
    """Each target as it is written, with its text and what follows it on the line."""
    for pattern in (MARKDOWN_LINK, _REFERENCE):
        for text, target, after in pattern.findall(markdown):
            yield target, f"{text} {after}".strip()
