"""Text that needs no converting: Markdown, prose, data and source code."""

import re

from forage.core import Document, Mode, one_line, printable
from forage.extraction.fences import fenced, language

_TITLE = re.compile(r"\A---\n(?:.+\n)*?title: *(.+)|\A(?:---\n(?:.+\n)*?---\n)?\s*# +(.+)")
_SOURCE_NAME = re.compile(
    r"(?:\.(?:[ch]|[ch]pp|cc|cs|css|scss|dart|diff|patch|el|exs?|go|hs|java|jl|[cm]?[jt]sx?|kt|lua|nix|php|pl|pm"
    r"|proto|ps1|pyi?|r|rb|rs|scala|(?:ba|z)?sh|sql|svelte|swift|tf|toml|vue|ya?ml|ini|cmake|zig)"
    r"|/(?:dockerfile|makefile))$",
    re.I,
)


def plain_document(text: str, url: str | None, mode: Mode) -> Document:
    """Source code gets a fence, or its comments would pass for headings. `raw` adds nothing."""
    shown, notes = printable(text), _changes(text, mode)
    if mode == "raw":
        return Document(shown, notes=notes)
    path = re.split("[?#]", url or "")[0].partition("://")[2].partition("/")[2]
    if shown.strip() and _SOURCE_NAME.search(f"/{path}"):
        return Document(fenced(shown, language(path)), notes=notes)
    title = _TITLE.match(shown[:2048])
    return Document(shown, title=one_line(title[1] or title[2]).strip("\"'") if title else "", notes=notes)


def _changes(text: str, mode: Mode) -> tuple[str, ...]:
    notes = []
    # In a text that has both kinds of line end, such as a patch, the difference may be the point.
    if "\r" in text and (mode == "raw" or not text.count("\r") == text.count("\r\n") == text.count("\n")):
        notes.append("Carriage returns are shown as plain line ends.")
    without_returns = text.replace("\r", "")
    if printable(without_returns) != without_returns:
        notes.append("Control or invisible characters are not shown.")
    return (" ".join([*notes, "For the exact bytes, download it with another tool."]),) if notes else ()
