"""Google's results page, and the walls that it puts in its place."""

import re

from forage import dom
from forage.backends._engines import challenged
from forage.backends._engines.markup import belongs_to, is_web, link, parameter, split_date, unreadable, words
from forage.core import ForageError, Hit

ORIGIN = "https://www.google.com"
# Links of this form hide their target: only Google can say where they lead.
OPAQUE = f"{ORIGIN}/goto?"
_SHORT_PAGE = 2000


def parse(html: str) -> tuple[Hit, ...] | None:
    """The results, or None for the wall that asks for JavaScript."""
    page = dom.parse(html, positions=False)
    titles = page.select("#search a h3") or page.select("#rso a h3, #main a h3")
    if hits := tuple(filter(None, map(_hit, titles))):
        return hits
    # A CAPTCHA page prints the user's IP address, so nothing of it is quoted.
    if page.select("form#captcha-form") or (len(html) < _SHORT_PAGE and "/sorry/" in html):
        raise challenged("Google", "a CAPTCHA")
    if page.select('form[action*="consent.google."]'):
        raise challenged("Google", "its consent page")
    if "did not match any documents" in words(page.select_one("#topstuff, #search, #main")):
        return ()
    if not page.select("#search") and ("/httpservice/retry/enablejs" in html or "emsg=SG_REL" in html):
        return None
    raise unreadable("Google", html)


def wall_at(location: str) -> ForageError | None:
    """The wall that a redirect to `location` leads to, if any."""
    address = link(location)
    host = address.hostname or ""
    if host.startswith("consent.google."):
        return challenged("Google", "its consent page")
    if host.startswith("sorry.google.") or address.path.startswith("/sorry/"):
        return challenged("Google", "a CAPTCHA")
    return None


def forwarded_to(location: str, html: str) -> str:
    """Where the reply to an opaque link leads, by its header or its small page; "" when it does not say."""
    page = dom.parse(html, positions=False)
    refreshes = (meta.attr("content") or "" for meta in page.select("meta[http-equiv=refresh i]"))
    candidates = [
        location,
        *(re.sub(r"(?i)^[^=]*url=", "", content).strip("'\"") for content in refreshes),
        # A long page is one of Google's own, whose links are its menus.
        *(anchor.attr("href") or "" for anchor in page.select("a") if len(html) < _SHORT_PAGE),
    ]
    for url in candidates:
        if wall := wall_at(url):
            raise wall
        if is_web(link(url)) and not url.startswith(ORIGIN):
            return url
    return ""


def _hit(title: dom.Element) -> Hit | None:
    anchor = title.closest("a")
    if anchor is None or anchor.closest("#tads, #bottomads, [data-text-ad]") is not None:
        return None
    url = _target(anchor.attr("href") or "")
    return Hit(url, words(title), *split_date(_snippet(anchor))) if url else None


def _snippet(anchor: dom.Element) -> str:
    """The snippet in the largest block that holds no other result."""
    for block in anchor.ancestors:
        if not isinstance(block, dom.Element) or len(block.select("a h3")) > 1:
            break
        if found := block.select(".VwiC3b, [data-sncf='1']"):
            return words(found[0])
    return ""


def _target(href: str) -> str:
    address = link(href)
    if belongs_to(address, "google.com"):
        if address.path == "/goto":
            return OPAQUE + address.query
        if address.path == "/url":
            href = parameter(address, "q") or parameter(address, "url")
            address = link(href)
    is_own = address.path in ("/aclk", "/pagead/aclk") or (
        address.hostname == "www.google.com" and address.path == "/search"
    )
    return href if is_web(address) and not is_own else ""
