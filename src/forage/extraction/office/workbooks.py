"""Spreadsheets of every kind, read by calamine."""

import datetime
import io
import re

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from forage.core import Document, one_line
from forage.extraction.archives import damaged, locked
from forage.extraction.archives.zips import Zip
from forage.extraction.sheets import MAX_CELLS, too_many_cells, write_sheet
from forage.markdown.writer import Writer

_SHEET_BYTES = 200 << 20


def workbook_document(data: bytes, title: str = "", author: str = "") -> Document:
    page, cells = Writer(), 0
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for at, about in enumerate(book.sheets_metadata):
            sheet, is_hidden = book.get_sheet_by_index(at), about.visible != SheetVisibleEnum.Visible
            if (cells := cells + sheet.height * sheet.width) > MAX_CELLS:
                raise too_many_cells()
            page.heading(2, one_line(about.name) + " (hidden)" * is_hidden)
            write_sheet(page, ([_shown(cell) for cell in row] for row in sheet.to_python()))
    except PasswordError:
        raise locked("The workbook") from None
    except CalamineError as error:
        raise damaged("The workbook", f"damaged ({one_line(str(error), 100)})") from None
    return page.document(title, author=author)


def check_extent(archive: Zip) -> None:
    """calamine trusts a member's size, and fills the whole rectangle between a sheet's furthest cells."""
    for member in archive.members():
        if not member.path.endswith((".xml", ".bin", ".rels")):
            continue
        data = archive.read(member.path, _SHEET_BYTES)
        if "worksheets/" in member.path and (
            last := re.search(rb'r="[A-Z]+(\d{1,9})"', data[data.rfind(b"<c ") :])
        ):
            letters = max(
                set(re.findall(rb' r="([A-Z]{2,3})\d', data)), key=lambda c: (len(c), c), default=b"A"
            )
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
            if columns * int(last[1]) > MAX_CELLS:
                raise too_many_cells()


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
