"""Spreadsheets of every kind, read by calamine."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from forage.core import Document, one_line
from forage.extraction.archives import damaged, locked
from forage.extraction.archives.zips import Zip
from forage.extraction.office.cells import SheetExtras, Unit, column_of, excel_extras, open_extras, text_boxes
from forage.extraction.office.package import Package
from forage.extraction.sheets import MAX_CELLS, too_many_cells, write_sheet
from forage.markdown.writer import Writer

_SHEET_BYTES = 200 << 20


def packaged_workbook(package: Package, path: str) -> Document:
    """`path` is Excel's main part, which an OpenDocument file has not."""
    data = _prepared(package.archive)
    if not path:
        extras = open_extras(package.archive.read("content.xml", _SHEET_BYTES).decode(errors="replace"))
    else:
        extras = excel_extras(package, path, _SHEET_BYTES) if path.endswith(".xml") else []
    boxes = text_boxes(package, path) if path.endswith(".xml") else []
    return workbook_document(data, extras, boxes, *package.about())


def workbook_document(
    data: bytes,
    extras: Sequence[SheetExtras] = (),
    boxes: Sequence[list[str]] = (),
    title: str = "",
    author: str = "",
) -> Document:
    page, cells = Writer(), 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for at, about in enumerate(book.sheets_metadata):
            sheet, is_hidden = book.get_sheet_by_index(at), about.visible != SheetVisibleEnum.Visible
            if (cells := cells + sheet.height * sheet.width) > MAX_CELLS:
                raise too_many_cells()
            page.heading(2, one_line(about.name) + " (hidden)" * is_hidden)
            write_sheet(page, _rows(sheet, own := extras[at] if at < len(extras) else {}))
            for outside in own.values():
                page.text(outside.comment and f"Comment on an empty cell: {outside.comment}")
            for box in boxes[at] if at < len(boxes) else ():
                page.text(f"Text box: {box}")
    except PasswordError:
        raise locked("The workbook") from None
    except BaseException as error:
        # A panic in Rust arrives as an exception of no importable class.
        if not isinstance(error, CalamineError | OSError) and type(error).__name__ != "PanicException":
            raise
        raise damaged("The workbook", "damaged, cut off or too large to open") from None
    notes = (
        []
        if extras
        else ["Numbers come without their units (25% is 0.25), and cells without links or comments."]
    )
    return page.document(title, author=author, notes=notes)


def _rows(sheet: CalamineSheet, extras: SheetExtras) -> Iterator[list[str]]:
    """Takes the `extras` that it uses, which leaves those outside the values."""
    top, left = sheet.start or (0, 0)
    for at, row in enumerate(sheet.to_python(), top):
        shown = [_shown(cell) for cell in row]
        for column, cell in enumerate(row if extras else ()):
            if not (own := extras.pop((at, left + column), None)):
                continue
            text = _in_unit(cell, own.unit) if type(cell) in (int, float) else shown[column]
            if own.link and own.link != text:
                text = f"[{text}]({own.link.replace(' ', '%20')})"
            shown[column] = f"{text} [comment: {own.comment}]".lstrip() if own.comment else text
        yield shown


def _in_unit(value: Any, unit: Unit) -> str:
    digits = _shown(abs(value) * unit.scale)
    return f"{'-' * (value < 0)}{unit.before}{digits.zfill(unit.digits)}{unit.after}"


def _prepared(archive: Zip) -> bytes:
    """The workbook's XML, checked and packed anew, with the cells that calamine would leave empty as text."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as copy:
        for path, _, _ in archive.members():
            if path.endswith((".xml", ".bin", ".rels", "mimetype")):
                data = archive.read(path, _SHEET_BYTES)
                if "worksheets/" in path and path.endswith(".xml"):
                    _check_extent(data)
                    data = _with_uncomputed_formulas(data.replace(b' t="e"', b' t="str"'))
                copy.writestr(path, data.replace(b' office:string-value="" calcext:value-type="error"', b""))
    return packed.getvalue()


def _check_extent(sheet: bytes) -> None:
    """calamine fills the whole rectangle between a sheet's furthest values."""
    last_value = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"))
    if row := re.match(rb'<c [^>]*?r="[A-Z]+(\d{1,9})"', sheet[sheet.rfind(b"<c ", 0, last_value) :]):
        wide = set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', sheet))
        letters = max(wide, key=lambda name: (len(name), name), default=b"A")
        if (column_of(letters.decode()) + 1) * int(row[1]) > MAX_CELLS:
            raise too_many_cells()


def _with_uncomputed_formulas(sheet: bytes) -> bytes:
    """A program that writes a workbook often leaves its formulas for the first editor to work out."""
    if b"</f>" not in sheet:
        return sheet
    cell = rb'<c (r="\w+")(?![^>]*t="str")[^>]*><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>'
    return re.sub(cell, rb'<c \1 t="str"><v>=\2</v></c>', sheet)


def _shown(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        # Spreadsheets show fifteen digits, which hides the error of binary fractions.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).removesuffix(" 00:00:00")
