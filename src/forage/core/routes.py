"""Hash routes: fragments that choose a page of an app, not a place in one."""

from urllib.parse import parse_qs, unquote


def is_route(fragment: str) -> bool:
    return fragment.startswith(("/", "!"))


def anchor_in(route: str) -> str:
    """The place that a route points at in its own page, as in `/guide#install` or `/guide?id=install`."""
    page, _, anchor = route.partition("#")
    return unquote(anchor) or parse_qs(page.partition("?")[2]).get("id", [""])[0]
