"""CSV and TSV, with whichever separator they were saved."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.sheets import write_sheet
from forage.markdown.writer import Writer

_SEPARATORS = "\t;,|"
_COMMENTS = r"\A(?:#.*\n+)+(?=.)"
_TYPES = ("text/csv", "application/csv", "text/tab-separated-values")


def _is_named(body: Body) -> bool:
    return body.suffix in (".csv", ".tsv", ".tab", ".psv") or body.media_type in _TYPES


def sniff(body: Body) -> bool:
    return body.is_converted and (_is_named(body) or (not body.suffix and _is_plainly_a_table(body.head)))


def _is_plainly_a_table(head: str) -> bool:
    """A row of names, then rows of as many cells."""
    if not (names := re.match(r'"?\w[\w .()/%-]{0,40}"?(?:([,;\t])"?\w[\w .()/%-]{0,40}"?)+\r?\n', head)):
        return False
    widths = [len(row) for row in _sample(printable(head).rpartition("\n")[0], names[1]) if row]
    return len(widths) > 2 and len(set(widths)) == 1


def convert(body: Body) -> Document:
    text = printable(body.text)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if declared := re.match(r'"?sep=(.)"?\n', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = re.sub(_COMMENTS, "", text)[:50_000] or text[:50_000]
        separator = max(_SEPARATORS, key=lambda separator: _regularity(sample, separator))
    comments, text = _without_comments(text, separator)
    notes = []
    try:
        rows = list(_reader(text, separator, strict=True))
    except csv.Error:
        # Otherwise a stray quote would swallow the rows after it.
        rows = [_line_of_cells(line, separator) for line in text.split("\n")]
        notes.append("A quote is stray or never closed, so each line is read as a row. It may be cut off.")
    if not notes and not text.endswith("\n") and len(rows) > 2 and len(rows[-1]) < min(map(len, rows[:-1])):
        notes.append("The last row is shorter than the others, so the file may be cut off.")
    page = Writer()
    write_sheet(page, rows, comments)
    return page.document("", notes=notes)


def _without_comments(text: str, separator: str) -> tuple[list[str], str]:
    """The lines that open with `#` above the table. The last may be its header, as in `#id,name`."""
    if not (found := re.match(_COMMENTS, text)):
        return [], text
    *comments, last = filter(None, found[0].split("\n"))
    rest = text[found.end() :]
    own, following = (_line_of_cells(line, separator) for line in (last, rest.partition("\n")[0]))
    is_prose = len(own) != len(following) or (
        f"{separator} " in last and not re.search(r"\d", "".join(following))
    )
    if is_prose and len(following) > 1:
        return [*comments, last], rest
    return (comments, f"{last}\n{rest}") if len(following) > 1 else ([], text)


def _line_of_cells(line: str, separator: str) -> list[str]:
    try:
        # A quote that closes before its cell ends is part of the text, as in most TSV.
        return next(_reader(line, separator, strict=line.count('"') % 2 == 0 or separator == "\t"), [])
    except csv.Error:
        return line.split(separator)


def _reader(text: str, separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _sample(text: str, separator: str) -> list[list[str]]:
    return list(islice(_reader(text, separator), 100))


def _regularity(text: str, separator: str) -> int:
    """How many rows it cuts into the same number of cells. `csv.Sniffer` fails on a title or a ragged row."""
    widths = Counter(len(row) for row in _sample(text, separator) if len(row) > 1)
    return max(widths.values(), default=0)


FORMAT = Format("table", sniff, convert, rank=60)
