"""What a sheet shows beside a cell's value, and calamine leaves out: its unit, its link and its comments."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from forage.core import one_line
from forage.core.patterns import regex
from forage.extraction.office.package import Package, child, drawn_lines, number

_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}
# In a number format: text to show, in its three spellings; padding, a plus and colours; then anything else.
_TOKEN = regex(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\+|\[[A-Za-z]+\d*\]|(.)')
_OPEN_TAG = regex(r"<table:(table|table-row|(?:covered-)?table-cell)(?=[ />])([^>]*)>")
_OPEN_MARKS = r'value-type="(?:percentage|currency)"|<text:a |<office:annotation|<text:p>0\d+<'


class Unit(NamedTuple):
    """A format's rounding and separators are not copied: they lose digits, and differ by country."""

    before: str = ""
    after: str = ""
    scale: int = 1
    digits: int = 0


class Extras(NamedTuple):
    unit: Unit = Unit()
    link: str = ""
    comment: str = ""


SheetExtras = dict[tuple[int, int], Extras]
"""By row and column, from 0."""


def column_of(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _unit(code: str) -> Unit:
    literals, shape = ["", ""], ""
    for token in _TOKEN.finditer(code):
        if token[4] == ";":
            break
        if token[4] and token[4] in "0#?.," and not literals[1]:
            shape += token[4]
        elif token[4] and not re.fullmatch(r"[ $%¢-¥₠-⃀]", token[4]):
            return Unit()  # A date, a fraction, a condition or a mask.
        else:
            literals[bool(shape)] += "".join(filter(None, token.groups()))
    # Closing commas count in thousands, so the "K" after them is not this number's unit.
    if not shape or shape.endswith(",") or ",." in shape:
        return Unit()
    is_percent = any(token[4] == "%" for token in _TOKEN.finditer(code.partition(";")[0]))
    digits = len(shape) if shape != "0" and not shape.strip("0") else 0
    return Unit(literals[0].lstrip(), literals[1].rstrip(), 100 if is_percent else 1, digits)


def excel_extras(package: Package, path: str, limit: int) -> list[SheetExtras]:
    """For each sheet of the workbook at `path`, whose XML may take `limit` bytes."""
    styles = package.optional(package.related(path, "styles"))
    codes = _PERCENT_FORMATS | {
        f.get("numFmtId", ""): f.get("formatCode", "") for f in child(styles, "numFmts")
    }
    known = {id: Extras(unit) for id, code in codes.items() if (unit := _unit(code[:255])) != Unit()}
    formats = (style.get("numFmtId", "") for style in child(styles, "cellXfs"))
    units = {str(at).encode(): known[id] for at, id in enumerate(formats) if id in known}
    sheets = (package.target(path, one.get("r:id")) for one in child(package.xml(path), "sheets"))
    return [_excel_sheet(package, sheet, units, limit) for sheet in sheets]


def _excel_sheet(package: Package, path: str, units: dict[bytes, Extras], limit: int) -> SheetExtras:
    found: SheetExtras = {}
    has_links = bool(package.related(path, "hyperlink"))
    sheet = package.archive.read(path, limit) if (units or has_links) and path in package.archive else b""
    for cell in re.finditer(rb'[<:]c r="(\w+)"[^>]*? s="(\d+)"[^>/]*>', sheet if units else b""):
        if unit := units.get(cell[2]):
            found[_place(cell[1].decode())] = unit
    for tag in re.findall(rb"[<:]hyperlink ([^<>]*)>", sheet):
        link = _attributes(tag.decode(errors="replace"))
        if address := package.target(path, link.get("id")):
            at, address = _place(link.get("ref", "")), "#".join(filter(None, (address, link.get("location"))))
            found[at] = found.get(at, Extras())._replace(link=address)
    # A threaded comment is also saved as a plain one, under a notice for old editors.
    threads = package.optional(package.related(path, "threadedComment")).findall("threadedComment")
    threaded = {comment.get("ref") for comment in threads}
    plain = package.optional(package.related(path, "comments")).iter("comment")
    for comment in (*threads, *(one for one in plain if one.get("ref") not in threaded)):
        at, text = _place(comment.get("ref", "")), "".join(child(comment, "text").itertext())
        own = found.get(at, Extras())
        found[at] = own._replace(comment=" / ".join(filter(None, (own.comment, one_line(text, 10_000)))))
    return found


def text_boxes(package: Package, path: str) -> list[list[str]]:
    """For each sheet of the workbook at `path`, what is written in the shapes that lie over its cells."""
    sheets = (package.target(path, one.get("r:id")) for one in child(package.xml(path), "sheets"))
    drawings = (package.optional(package.related(sheet, "drawing")) for sheet in sheets)
    return [list(filter(None, _boxes(drawing))) for drawing in drawings]


def _boxes(parent: Element) -> Iterator[str]:
    for element in parent:
        if element.tag == "txBody":
            yield one_line(" ".join(drawn_lines(element)), 10_000)
        elif element.tag != "Fallback":  # A notice for old editors.
            yield from _boxes(element)


def _place(reference: str) -> tuple[int, int]:
    cell = re.match(r"([A-Z]{1,3})(\d{1,7})", reference)
    return (int(cell[2]) - 1, column_of(cell[1])) if cell else (-1, -1)


def open_extras(content: str) -> list[SheetExtras]:
    """For each sheet of an OpenDocument file. Its cells have no addresses, so they are counted."""
    sheets: list[SheetExtras] = []
    row = high = column = 0
    if not re.search(_OPEN_MARKS, content):
        return [{}]
    tags = _OPEN_TAG.split(content)
    for kind, given, inside in zip(tags[1::3], tags[2::3], tags[3::3], strict=True):
        repeats = re.search(r'-repeated="(\d+)"', given)
        times = number(repeats[1] if repeats else None, 1)
        if kind == "table":
            sheets.append({})
            row = high = 0
        elif kind == "table-row":
            row, high, column = row + high, times, 0
        else:
            if sheets and re.search(_OPEN_MARKS, given + inside) and high * times <= 10_000:
                places = ((row + down, column + right) for down in range(high) for right in range(times))
                sheets[-1].update(dict.fromkeys(places, _open_cell(_attributes(given), inside)))
            column += times
    return sheets


def _open_cell(cell: dict[str, str], inside: str) -> Extras:
    note, _, text = inside.rpartition("</office:annotation>")
    comment = re.sub("<[^>]*>", "", re.sub(r"</text:p>|<text:s\b[^>]*>", " ", note[note.find("<text:p") :]))
    link = re.search(r'<text:a [^>]*href="([^"]*:[^"]*)"', text)
    unit = Unit()
    if cell.get("value-type") == "percentage":
        unit = Unit(after="%", scale=100)
    elif cell.get("currency"):
        unit = Unit(after=f" {cell['currency']}")
    elif padded := re.search(r"<text:p>(0\d+)<", text):
        unit = Unit(digits=len(padded[1]))
    return Extras(unit, unescape(link[1]) if link else "", one_line(unescape(comment), 10_000))


def _attributes(tag: str) -> dict[str, str]:
    return {name: unescape(value) for name, value in re.findall(r'[:\s]([\w-]+)="([^"]*)"', f" {tag}")}
