"""Bing's results page and its RSS feed."""

import base64
import re

from forage import dom
from forage.backends._engines import challenged
from forage.backends._engines.markup import belongs_to, is_web, link, parameter, split_date, unreadable, words
from forage.backends._engines.relevance import concern
from forage.core import ForageError, Hit
from forage.core.patterns import regex

_NOT_XML = regex(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def related(query: str, hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    if hits and not concern(query, hits):
        # It happens to one query and not the next, so it earns no cool-down.
        raise ForageError(
            "blocked",
            "Bing sent results unrelated to the query.",
            hint="Try a shorter query, or another backend.",
            retry_after=0,
        )
    return hits


def parse_feed(xml: str) -> tuple[Hit, ...]:
    if "<rss" not in xml[:1000] and re.search(r"<(!doctype html|html|head|body|div)", xml[:1000], re.I):
        raise challenged("Bing", "a web page instead of its feed")
    try:
        channel = dom.parse_xml(_NOT_XML.sub("", xml.strip())).select_one("rss > channel")
    except dom.HTMLParseError:
        channel = None
    if channel is None:
        raise unreadable("Bing", "")
    if not (items := channel.select("item")):
        raise ForageError(
            "transient",
            "Bing sent an empty feed, which may mean either no results or a refusal.",
            hint="Try bing-html, or another backend.",
        )
    # An item's pubDate is the day of the crawl, not of publication.
    hits = tuple(
        Hit(url, words(item.select_one("title")), words(item.select_one("description")))
        for item in items
        if (url := _target(words(item.select_one("link"))))
    )
    if not hits:
        raise unreadable("Bing", "")
    return hits


def parse_page(html: str) -> tuple[Hit, ...]:
    page = dom.parse(html, positions=False)
    # A query with no hits may be shown with another query's results below the notice.
    if page.select("#b_results > .b_no"):
        return ()
    if hits := tuple(filter(None, map(_hit, page.select("#b_results li.b_algo:not(.b_ad, .b_ad *)")))):
        return hits
    if page.select("div.captcha, #b_captcha"):
        raise challenged("Bing", "a CAPTCHA")
    if "There are no results for" in words(page.select_one("body")):
        return ()
    raise unreadable("Bing", html)


def _hit(result: dom.Element) -> Hit | None:
    title = result.select_one("h2 a")
    if title is None or not (url := _target(title.attr("href") or "")):
        return None
    for badge in result.select(".algoSlug_icon"):
        badge.extract()
    captions = result.select(".b_caption p") or result.select("p")
    caption = words(captions[0]).removesuffix(" See more") if captions else ""
    return Hit(url, words(title), *split_date(caption))


def _target(href: str) -> str:
    """Where a result's link leads, or "" for an ad or one of Bing's own tabs."""
    address = link(href)
    if belongs_to(address, "bing.com") and address.path == "/ck/a":
        try:
            href = base64.urlsafe_b64decode(parameter(address, "u").removeprefix("a1") + "==").decode()
        except ValueError:
            return ""
        address = link(href)
    is_ad = belongs_to(address, "bing.com") and address.path in ("/aclick", "/aclk")
    return href if is_web(address) and not is_ad else ""
