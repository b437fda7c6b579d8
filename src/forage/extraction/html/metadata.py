"""What a page says about itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from forage import dom
from forage.core.patterns import regex
from forage.core.text import one_line

_DAY = regex(r"(\d{4})[-/](\d\d)[-/](\d\d)")
_LANGUAGE = regex(r"[A-Za-z]{2,3}(?:[-_][A-Za-z\d]{2,8}){0,2}(?![A-Za-z])")
_AUTHORS = ("author", "citation_author", "dc.creator", "parsely-author", "article:author")
_DATES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date",
    "date",
)
_MOST_THINGS = 200


@dataclass(frozen=True)
class Metadata:
    """`things` are the page's JSON-LD objects; `kinds` their types and its Open Graph type, in lower case."""

    title: str
    author: str
    date: str
    language: str
    description: str
    address: str
    kinds: str
    things: list[dict[str, Any]]


def _things(values: list[Any]) -> Iterator[dict[str, Any]]:
    pending = values[:_MOST_THINGS]
    for value in pending:
        if len(pending) > _MOST_THINGS:
            del pending[_MOST_THINGS:]
        if isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            yield value
            pending.extend(value[key] for key in ("@graph", "mainEntity") if key in value)


def person(value: Any) -> str:
    """The names in a schema.org `author`."""
    people = value[:5] if isinstance(value, list) else [value]
    names = (one.get("name") if isinstance(one, dict) else one for one in people)
    return ", ".join(name for name in names if isinstance(name, str) and "://" not in name)


def read_metadata(page: dom.Document) -> Metadata:
    meta: dict[str, str] = {}
    for tag in page.select("meta"):
        name = tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or tag.attr("http-equiv")
        if name and (content := tag.attr("content")):
            meta.setdefault(name.lower(), content)
    try:
        things = list(_things(page.json_ld()))
    except (ValueError, RecursionError):
        things = []

    def text_of(selector: str, attribute: str = "") -> str:
        element = page.select_one(selector)
        return "" if element is None else (element.attr(attribute) or "") if attribute else element.text

    authors = [person(thing.get("author")) for thing in things] + [
        person(meta.get(name)) for name in _AUTHORS
    ]
    dates = [str(thing.get("datePublished")) for thing in things] + [meta.get(name, "") for name in _DATES]
    day = next(filter(None, map(_DAY.match, dates)), None) or _DAY.match(
        text_of("time[datetime]", "datetime")
    )
    language = _LANGUAGE.match(
        text_of("html", "lang") or meta.get("content-language") or meta.get("og:locale", "")
    )
    titles = [one_line(title) for title in (text_of("title:not(svg *)"), meta.get("og:title", ""))]
    heading = one_line(text_of("h1")).rstrip("¶#§ \u200b")
    # The heading is the title without the site's name, unless it is only the site's name.
    title = titles[1] or titles[0] or heading
    if heading and any(whole.startswith(heading) for whole in titles) and 3 * len(heading) > len(title):
        title = heading
    return Metadata(
        title=title,
        author=one_line(next(filter(None, authors), "") or text_of("a[rel=author]"), 120),
        date="-".join(day.groups()) if day else "",
        language=language[0].replace("_", "-") if language else "",
        description=meta.get("description") or meta.get("og:description", ""),
        address=text_of("link[rel=canonical]", "href") or meta.get("og:url", ""),
        kinds=" ".join([f"og:{meta.get('og:type')}", *(str(thing.get("@type")) for thing in things)]).lower(),
        things=things,
    )
