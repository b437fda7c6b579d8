"""Asking a model to search, and gathering what it wrote into `Findings`."""

from dataclasses import replace
from datetime import UTC, datetime

from forage.core import Citation, Findings, Hit, Query
from forage.core.patterns import regex
from forage.core.search import Filter

TASK = (
    "Search the web for the user's query; never answer from memory. "
    "Then answer briefly from what you found, citing sources and quoting code exactly. No preamble."
)
INCOMPLETE = "The model stopped early, so its answer is incomplete."
_TRACKER = regex(
    r"(?<=[?&])utm_source=(?:openai|chatgpt\.com)&|[?&]utm_source=(?:openai|chatgpt\.com)(?=#|$)"
)


def today() -> str:
    return f"Today is {datetime.now(UTC):%Y-%m-%d}."


def wishes(query: Query) -> list[str]:
    """The filters in words. A model may ignore them, so they still count as unapplied."""
    return [
        *([f"Prefer sources from the past {query.recency}."] if query.recency else []),
        *([f"Use only these sites: {', '.join(query.include)}."] if query.include else []),
        *([f"Never use these sites: {', '.join(query.exclude)}."] if query.exclude else []),
    ]


def instructions(query: Query) -> str:
    return " ".join([TASK, today(), *wishes(query)])


def untracked(url: str) -> str:
    return _TRACKER.sub("", url)


class Answer:
    """Text parts, each with citations counted from its own start, and the sources seen on the way."""

    def __init__(self) -> None:
        self.text = ""
        self.notes: list[str] = []
        self._citations: list[Citation] = []
        self._hits: dict[str, Hit] = {}

    def add_source(
        self, url: str, title: str | None = "", snippet: str | None = "", date: str | None = ""
    ) -> None:
        url = untracked(url)
        if url.lower().startswith(("http://", "https://")):
            known = self._hits.get(url, Hit(url))
            self._hits[url] = replace(
                known,
                title=known.title or (title or "").strip(),
                snippet=known.snippet or (snippet or "").strip(),
                date=known.date or (date or "").strip(),
            )

    def add_text(self, text: str, citations: list[Citation] | None = None) -> None:
        for citation in citations or ():
            self.add_source(citation.url)
            # A number belongs on the claim's own line, not after the break that follows it.
            end = len(text[: citation.end].rstrip())
            self._citations.append(Citation(len(self.text) + end, untracked(citation.url)))
        self.text += text

    def break_paragraph(self) -> None:
        if self.text and not self.text.endswith("\n\n"):
            self.text += "\n" if self.text.endswith("\n") else "\n\n"

    @property
    def urls(self) -> frozenset[str]:
        return frozenset(self._hits)

    def findings(self, model: str, unapplied: tuple[Filter, ...] = ()) -> Findings:
        """Cited sources come first, in the order of the text."""
        text = self.text.strip()
        lead = len(self.text) - len(self.text.lstrip())
        citations = dict.fromkeys(
            Citation(min(max(citation.end - lead, 0), len(text)), citation.url)
            for citation in sorted(self._citations, key=lambda citation: citation.end)
            if citation.url in self._hits
        )
        urls = dict.fromkeys([*(citation.url for citation in citations), *self._hits])
        return Findings(
            hits=tuple(self._hits[url] for url in urls),
            answer=text,
            citations=tuple(citations) if text else (),
            model=model,
            unapplied=unapplied,
            notes=tuple(self.notes),
        )
