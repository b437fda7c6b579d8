"""Pages that have been read as one document, with notes on what could not be."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice

from forage.core import Document, ForageError, one_line
from forage.extraction.pdf import Span
from forage.extraction.pdf.bookmarks import Bookmark, with_bookmarks, with_destinations

_OCR_LABEL = "(This page was read by OCR.)"


@dataclass
class Pages:
    """By page number. `textless` has each such page's longer side, in points; a stamp on it is in `texts`."""

    total: int = 0
    title: str = ""
    texts: dict[int, str] = field(default_factory=dict)
    textless: dict[int, float] = field(default_factory=dict)
    recognised: list[int] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)
    flattened: list[int] = field(default_factory=list)
    backwards: list[int] = field(default_factory=list)
    broken: list[int] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    destinations: dict[str, int] = field(default_factory=dict)

    def take(self, other: "Pages") -> None:
        self.total, self.title = other.total or self.total, self.title or other.title
        self.texts |= other.texts
        self.textless |= other.textless
        self.flattened += other.flattened
        self.backwards += other.backwards
        self.broken += other.broken

    def recognise(self, number: int, text: str) -> None:
        """What OCR found on a page that has no text of its own."""
        del self.textless[number]
        plain = re.sub(r"(?m)^(?=[#>|]|```|~~~|<!--|[-=]+$|\[\d)", r"\\", text.replace("\f", "").strip())
        own = self.texts.get(number, "")
        self.texts[number] = f"{_OCR_LABEL}\n\n{plain}\n\n{own}".rstrip() if plain else own
        (self.recognised if plain else self.empty).append(number)

    @property
    def has_text(self) -> bool:
        unread = {*self.textless, *self.empty}
        return any(text for number, text in self.texts.items() if number not in unread)

    @property
    def numbers(self) -> list[int]:
        return sorted({*self.texts, *self.textless, *self.broken})


def document_of(pages: Pages, spans: Sequence[Span], max_pages: int, *notes: str) -> Document:
    from forage.markdown.parsing import parts_of

    shown = pages.numbers
    # Only our own page markers may begin a line.
    texts = {n: f"\n{text}".replace("\n<!-- page", "\n <!-- page")[1:] for n, text in pages.texts.items()}
    markdown = "\n\n".join(f"<!-- page {n} -->\n\n{texts.get(n, '')}".rstrip() for n in shown) + "\n"
    parts = with_bookmarks(markdown, parts_of(markdown), pages.bookmarks)
    heading = re.search(r"^# +(.+)", texts.get(1, ""), re.MULTILINE)
    return Document(
        markdown,
        title=pages.title or (one_line(heading[1], 200) if heading else ""),
        notes=(*_notes(pages, spans, max_pages), *notes),
        parts=with_destinations(parts, pages.destinations),
    )


def _notes(pages: Pages, spans: Sequence[Span], max_pages: int) -> Iterator[str]:
    if len(shown := pages.numbers) < pages.total:
        have = set(shown)
        following = list(islice((n for n in numbers_in(spans, pages.total) if n not in have), max_pages))
        more = f' For more, fetch again with pages "{ranges(following)}".' if following else ""
        yield f"This is {named(shown)} of {pages.total}.{more}"
    for numbers, note in (
        (pages.recognised, "OCR read {}: it misreads some letters and digits, and keeps no indentation."),
        (list(pages.textless), "No text on {}: blank, or scanned images."),
        (pages.empty, "No text on {}, even by OCR: blank, a picture, or damaged."),
        (pages.flattened, "On {}, raised digits may have run into the line: 2^31 would read 231."),
        (pages.backwards, "Right-to-left text on {} may have its letters or words out of order."),
        (pages.broken, "The file is damaged at {}."),
    ):
        if numbers:
            yield note.format(named(sorted(numbers)))


def without_text(pages: Pages, hint: str) -> ForageError:
    where = "" if len(pages.numbers) == pages.total else f" on {named(pages.numbers)} of {pages.total}"
    return ForageError("unsupported", f"The PDF has no text layer{where}: it is scanned or blank.", hint)


def numbers_in(spans: Iterable[Span], total: int) -> Iterator[int]:
    """The pages of sorted, possibly overlapping spans, each once."""
    done = 0
    for first, last in spans:
        end = min(last or total, total)
        yield from range(max(first, done + 1), end + 1)
        done = max(done, end)


def ranges(numbers: Iterable[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def named(numbers: Sequence[int]) -> str:
    listed = ranges(numbers)
    if listed.count(",") > 20:
        return f"{len(numbers)} pages ({','.join(listed.split(',')[:10])} and others)"
    return f"page{'s' * (len(numbers) > 1)} {listed}"
