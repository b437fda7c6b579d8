"""Rows of cells, as people lay them out in a sheet, as one table with its header."""

from collections import Counter
from collections.abc import Iterable, Sequence

from forage.core import ForageError, one_line, printable
from forage.core.patterns import regex
from forage.core.text import counted
from forage.markdown.writer import Writer

MAX_CELLS = 5_000_000

_ROWS_ABOVE_A_HEADER = 10
_COLUMNS_NAMED = 60
_VALUE = regex(r"\s*[-+]?[$€£]?\.?\d[\d.,:/ TZ+-]*(?:[eE][-+]?\d+|%)?\s*")


def write_sheet(page: Writer, given: Iterable[Sequence[str]], comments: Iterable[str] = ()) -> None:
    """Empty rows and columns go, and titles above the header become text."""
    rows = [row for row in given if any(map(str.strip, row))]
    if not rows:
        page.text("No rows.")
        return
    header = _header_at(rows)
    has_names = not _is_data(rows[header:])
    titles, rows = rows[:header], rows[header:] if has_names else [[], *rows[header:]]
    width = max(map(len, rows))
    if width * len(rows) > MAX_CELLS:
        raise too_many_cells()
    rows = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in rows]
    used = [at for at in range(width) if any(row[at].strip() for row in rows)]
    if len(used) < width:
        rows = [[row[at] for at in used] for row in rows]
    names = ", ".join(one_line(name, 60) or "(unnamed)" for name in rows[0][:_COLUMNS_NAMED])
    more = ", …" * (len(used) > _COLUMNS_NAMED)
    about = f": {names}{more}" if has_names else ", with no header"
    page.text(f"{counted(len(rows) - 1, 'row')}, {counted(len(used), 'column')}{about}")
    for title in (*zip(comments), *titles):
        line = " · ".join(" ".join(cell.split()) for cell in title if cell.strip())
        page.text("\\" * line.startswith(("#", "```", "~~~")) + line)
    lines = list(map(_line, rows))
    page.table("\n".join([lines[0], "|" + " --- |" * len(used), *lines[1:]]))


def too_many_cells() -> ForageError:
    message = f"The table has more than {MAX_CELLS:,} cells."
    return ForageError("too_large", message, "Download it, and query it with another tool.")


def _header_at(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as full as the table's. A title fills a cell or two."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:200]]
    usual = max(Counter(filled).items(), key=lambda pair: (pair[1] * pair[0], pair[0]))[0]
    places = range(min(_ROWS_ABOVE_A_HEADER + 1, len(rows) - 1))
    if not (first := next((at for at in places if filled[at] > min(2, usual // 2)), 0)):
        return 0
    if _is_data(rows[first:]):
        return first - (filled[first - 1] > 1)
    # Notes can fill many cells too. Then the header is the fullest row before the first number or date.
    values = next((at for at in places[first:] if any(map(_VALUE.fullmatch, rows[at]))), first)
    return max(range(first, values), key=lambda at: sum(map(bool, rows[at][1:])), default=first)


def _is_data(rows: Sequence[Sequence[str]]) -> bool:
    """Years can name columns, but not the first one, above more of their kind."""
    return all(_VALUE.fullmatch(row[0]) for row in rows[:2])


def _line(row: Sequence[str]) -> str:
    line = " | ".join(row)
    if line.count("|") >= len(row) or not line.isprintable():
        line = " | ".join(printable(cell).strip().replace("|", "\\|").replace("\n", "<br>") for cell in row)
    return f"| {line} |"
