"""DuckDuckGo's results page."""

import re

from forage import dom
from forage.backends._engines import challenged
from forage.backends._engines.markup import belongs_to, is_web, link, parameter, unreadable, words
from forage.core import Hit


def parse(html: str) -> tuple[Hit, ...]:
    page = dom.parse(html, positions=False)
    if page.select("form#challenge-form, [class*=anomaly-modal]"):
        raise challenged("DuckDuckGo")
    hits = tuple(filter(None, map(_hit, page.select(".result:not(.result--ad, .result--no-result)"))))
    if not hits and not page.select(".no-results__message, .no-results"):
        raise unreadable("DuckDuckGo", html)
    return hits


def _hit(result: dom.Element) -> Hit | None:
    title = result.select_one("a.result__a")
    if title is None or not (url := _target(title.attr("href") or "")):
        return None
    stamps = " ".join(map(words, result.select(".result__extras__url > span")))
    date = re.search(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", stamps)
    return Hit(url, words(title), words(result.select_one(".result__snippet")), date[0] if date else "")


def _target(href: str) -> str:
    """Where a result's link leads, or "" for an ad."""
    address = link(href)
    if belongs_to(address, "duckduckgo.com") and address.path == "/l/":
        href = parameter(address, "uddg")
        address = link(href)
    is_ad = belongs_to(address, "duckduckgo.com") and address.path == "/y.js"
    return href if is_web(address) and not is_ad else ""
