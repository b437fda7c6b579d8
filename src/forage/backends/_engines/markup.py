"""Small steps that every engine's page needs."""

from contextlib import suppress
from datetime import datetime
from urllib.parse import SplitResult, parse_qs, urlsplit

from forage.backends._engines import challenged
from forage.core import ForageError
from forage.core.patterns import regex
from forage.dom import Element

_DATED = regex(r"(.{6,20}?) ?[·—] (.*)")


def words(element: Element | None) -> str:
    return "" if element is None else " ".join(element.text.split())


def link(href: str | None) -> SplitResult:
    """A link's parts, all empty when it is malformed."""
    try:
        return urlsplit((href or "").strip())
    except ValueError:
        return urlsplit("")


def parameter(address: SplitResult, name: str) -> str:
    return parse_qs(address.query).get(name, [""])[0]


def is_web(address: SplitResult) -> bool:
    return address.scheme in ("http", "https") and bool(address.hostname)


def belongs_to(address: SplitResult, domain: str) -> bool:
    """Whether a link on the engine's page stays with the engine."""
    return not address.netloc or f".{address.hostname}".endswith(f".{domain}")


def split_date(snippet: str) -> tuple[str, str]:
    """The snippet without a date that leads it, and that date."""
    if dated := _DATED.fullmatch(snippet):
        for spelling in ("%b %d, %Y", "%d %b %Y", "%Y年%m月%d日"):
            with suppress(ValueError):
                return dated[2], datetime.strptime(dated[1], spelling).date().isoformat()
    return snippet, ""


def unreadable(engine: str, page: str) -> ForageError:
    """For a page with neither results nor the engine's own "nothing found"."""
    from forage.extraction.html import is_bot_wall

    if is_bot_wall(page.encode(errors="replace")):
        return challenged(engine)
    return ForageError(
        "bad_reply",
        f"{engine} sent a page with no results that forage can read.",
        hint="Try another backend; if it persists, the page has changed and forage needs an update.",
    )
