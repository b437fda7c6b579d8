"""What a search backend is asked, answers and declares."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from forage.core.context import Context
from forage.core.errors import Kind
from forage.core.patterns import regex
from forage.core.programs import Program
from forage.core.settings import Endpoint, Setting, Value

Recency = Literal["day", "week", "month", "year"]
RECENCY_DAYS: dict[Recency, int] = {"day": 1, "week": 7, "month": 31, "year": 366}
Filter = Literal["recency", "domains"]
# In the order that `auto` tries them. A "vendor" key is spent only when its model is active or it is named.
Access = Literal["subscription", "self-hosted", "key", "free", "scraped", "vendor"]


@dataclass(frozen=True)
class Query:
    """`include` and `exclude` hold bare lower-case domains.

    `vendor_key` says that a model vendor's API key may be spent: that vendor is the active model, or the
    backend was named or listed in `search.order`.
    """

    text: str
    limit: int = 5
    recency: Recency | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    vendor_key: bool = True


@dataclass(frozen=True)
class Hit:
    url: str
    title: str = ""
    snippet: str = ""
    date: str = ""


@dataclass(frozen=True)
class Citation:
    """The answer up to code point `end` rests on `url`, which is also one of the hits."""

    end: int
    url: str


@dataclass(frozen=True)
class Pace:
    """At least `gap` seconds between searches, and at most `count` in `window` seconds."""

    gap: float = 0.0
    count: int = 0
    window: float = 0.0


@dataclass(frozen=True)
class Findings:
    """No hits means that the service said so: a reply that cannot be read is an error.

    `answer` is a model's text without citation markers; the caller numbers and inserts `citations`.
    `unapplied` names the filters that this query asked for and the service could not take.
    `pace` is the rate that the reply allows this account, and `rest` the seconds until it may search again.
    """

    hits: tuple[Hit, ...]
    answer: str = ""
    citations: tuple[Citation, ...] = ()
    model: str = ""
    unapplied: tuple[Filter, ...] = ()
    notes: tuple[str, ...] = ()
    pace: Pace | None = None
    rest: float = 0.0


@dataclass(frozen=True)
class Source:
    """A hit as the user gets it. `id` names its snapshot when the search also read it."""

    url: str
    title: str = ""
    snippet: str = ""
    date: str = ""
    found_by: tuple[str, ...] = ()
    id: str = ""


@dataclass(frozen=True)
class Summary:
    """A model's answer, in which `[n]` cites the search's nth source."""

    backend: str
    model: str
    text: str


@dataclass(frozen=True)
class Failure:
    """A backend that gave no results. A `skipped` one was not contacted."""

    backend: str
    kind: Kind
    message: str
    hint: str = ""
    retry_after: float | None = None
    skipped: bool = False

    def as_dict(self) -> dict[str, str]:
        return {"backend": self.backend, "kind": self.kind, "message": self.message}


@dataclass(frozen=True)
class Availability:
    """How a backend would run now. `source` says where its credential or address comes from."""

    access: Access
    source: str = ""
    # As `Backend.slow`, for a backend that is slow only under some settings.
    slow: bool = False


@dataclass(frozen=True)
class Backend:
    """A search service. Its id is its file's name, with `-` for `_`; its config is `backends.<id>`.

    Without `availability`, a "key" or "vendor" backend is usable once its first `Secret` is set, a
    "self-hosted" one once its endpoint is, and a "free" one always, counting as "key" when it has one.
    `availability` must touch no network and resolve no secret.
    """

    label: str
    access: Access
    endpoint: Endpoint
    search: Callable[[Query, Context], Awaitable[Findings]]
    settings: tuple[Setting[Value], ...] = ()
    availability: Callable[[Context], Availability | None] | None = None
    # What to do when it is not usable, if that is not simply to set its key.
    setup: str = ""
    # The host's provider ids for which this is the model's own search.
    providers: tuple[str, ...] = ()
    programs: tuple[Program, ...] = ()
    # Lower comes first among backends of the same access.
    rank: int = 50
    named_only: bool = False
    pace: Pace | None = None
    # Seconds to leave it alone after a challenge page.
    rest_when_blocked: float = 300.0
    # A model that writes an answer takes far longer than a list of results.
    slow: bool = False


_CODE = regex(
    r"^[ \t>]*(`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t>]*\1[`~]*|\Z)"
    # Indented code is announced by a colon; elsewhere that indent continues a list.
    r"|(?<=:\n\n)(?: {4}|\t)(?![-*+] |\d+\. |\s*```)[^\n]+(?:\n(?: {4}|\t)[^\n]+)*"
    r"|(?<!`)(`++)[^\n]+?(?<!`)\2(?!`)",
    re.MULTILINE | re.DOTALL,
)


def code_spans(answer: str) -> list[tuple[int, int]]:
    """Where a written answer has code, in which `[1]` is an index and not a citation."""
    return [match.span() for match in _CODE.finditer(answer)]
