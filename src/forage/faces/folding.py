"""Fitting a report to a screen without losing its columns."""

import re

from forage.core.patterns import regex

_LEAST_ROOM = 24
_TWO_COLUMNS = regex(r"( *)(\S+(?: \S+)*) {2,}(\S+(?: \S+)*)")
# A command in backticks stays on one line, so that it can be copied.
_WORD = regex(r"(?:`[^`]*`|\S)+")


def folded(report: str, width: int) -> str:
    """A row that is too long continues under its last column. A `width` of 0 means any."""
    return "\n".join(_fold(row, width) if 0 < width < len(row) else row for row in report.split("\n"))


def _fold(row: str, width: int) -> str:
    columns = [gap.end() for gap in re.finditer(r" {2,}", row) if gap.end() <= width - _LEAST_ROOM]
    start = max(columns, default=0)
    # A second column that starts too far right goes below the first, or the two would read as one.
    if (pair := _TWO_COLUMNS.fullmatch(row)) and start <= len(pair[1]) and len(pair[1] + pair[2]) <= width:
        return f"{pair[1]}{pair[2]}\n{_fold(f'{pair[1]}  {pair[3]}', width)}"
    start += 2 * row.startswith("! ", start)
    first, *words = _WORD.findall(row[start:]) or [""]
    lines = [row[:start] + first]
    for word in words:
        if len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(" " * min(start, max(2, width - len(word))) + word)
    return "\n".join(lines)
