"""Text that needs no converting: Markdown, prose, data and source code."""

from dataclasses import replace

from forage.core import Document, Mode, Part, one_line, printable
from forage.core.patterns import regex
from forage.markdown.fences import fenced, language

EXACT_BYTES = "For the exact bytes, download it with another tool."

_TITLE = regex(
    r"\A---[ \t]*\n(?:(?!---).*\n)*?title: *(.+)|\A(?:---[ \t]*\n(?:.*\n)*?---[ \t]*\n)?\s*# +(.+)"
)


def plain_document(text: str, mode: Mode) -> Document:
    shown = printable(text)
    title = _TITLE.match(shown[:2048]) if mode != "raw" else None
    name = one_line(title[1] or title[2]).strip("\"'") if title else ""
    return Document(shown, title=name, notes=_changes(text, shown, mode))


def verbatim_document(text: str, mode: Mode) -> Document:
    """Code or data, in which a `#` is no heading."""
    shown = printable(text)
    return Document(shown, notes=_changes(text, shown, mode), parts=())


def in_fence(code: Document, name: str) -> Document:
    markdown = fenced(code.markdown, language(name))
    last = markdown.count("\n") + 1
    inner = (part.shifted(1)._replace(end=min(part.end + 1, last - 1)) for part in code.parts or ())
    return replace(code, markdown=markdown, parts=(Part("code", 1, 2, last), *inner))


def _changes(text: str, shown: str, mode: Mode) -> tuple[str, ...]:
    notes = []
    # In a text that has both kinds of line end, such as a patch, the difference may be the point.
    if "\r" in text and (mode == "raw" or not text.count("\r") == text.count("\r\n") == text.count("\n")):
        notes.append("Carriage returns are shown as plain line ends.")
    if shown != text.replace("\r\n", "\n").replace("\r", "\n"):
        notes.append("Control or invisible characters are not shown.")
    return (" ".join([*notes, EXACT_BYTES]),) if notes else ()
