"""Before the walk: tables that are not `table` elements become ones, and those too rich for a grid, lists."""

from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html.code import is_listing
from forage.extraction.html.hints import LISTING, POST_BODY, class_hints
from forage.extraction.html.notes import as_notes, is_notes
from forage.extraction.html.siblings import elements
from forage.extraction.html.term_tables import as_definitions

_GRIDS = (
    "table, [role=table], [role=grid], [role=treegrid], div:has(> .table-header:first-child),"
    " dl.footnote, dl.citation"
)
_CELL_TAGS = {"columnheader": "th", "rowheader": "th", "cell": "td", "gridcell": "td"}
_HEADER_NAME = regex(r"\btable-header\b")
_LONGEST_HEADER = 60


def tidy_grids(page: Node) -> None:
    notes = []
    for grid in page.select(_GRIDS):
        if is_notes(grid) and grid.select_one("dt.label, td.label"):
            notes.append(grid)
            continue
        if grid.tag != "table" and grid.select_one("table") is None:
            (_from_roles if grid.attr("role") else _from_flat_cells)(grid)
        if grid.tag != "table":
            continue
        rows = [cells for row in _own_rows(grid) if (cells := elements(row))]
        if not as_definitions(grid, rows) and (grid.select_one("table") or has_listing_of_lines(grid)):
            _to_records(grid)
    if notes:
        as_notes(page, notes)


def _from_roles(grid: Element) -> None:
    rows = grid.select("[role=row]")
    cells = [elements(row) for row in rows]
    if len(rows) < 2 or not all(
        row and all(cell.attr("role") in _CELL_TAGS for cell in row) for row in cells
    ):
        return
    grid.tag = "table"
    for row, own in zip(rows, cells, strict=True):
        row.tag = "tr"
        for cell in own:
            cell.tag = _CELL_TAGS[cell.attr("role") or ""]


def _from_flat_cells(grid: Element) -> None:
    """A CSS grid lists its cells with no rows, so its header cells give the width."""
    cells = elements(grid)
    width = sum(bool(_HEADER_NAME.search(cell.attr("class") or "")) for cell in cells)
    if width < 2 or len(cells) == width or len(cells) % width:
        return
    grid.tag = "table"
    for start in range(0, len(cells), width):
        for cell in cells[start : start + width]:
            cell.tag = "td" if start else "th"
        grid.append(Element("tr", None, cells[start : start + width]))


def has_listing_of_lines(table: Element) -> bool:
    if any("\n" in pre.text.strip() or pre.select_one("br, div") for pre in table.iter_elements("pre")):
        return True
    return any(
        class_hints(inner.attr("class") or "") & LISTING and is_listing(inner)
        for inner in table.select("div[class]:has(> div + div, > br)")
    )


def has_posts(table: Element) -> bool:
    named = table.select("div[class], td[class]")
    return any(class_hints(inner.attr("class") or "") & POST_BODY for inner in named)


def _own_rows(table: Element) -> list[Element]:
    groups = [
        elements(child) if child.tag in ("thead", "tbody", "tfoot") else [child] for child in elements(table)
    ]
    return [row for group in groups for row in group if row.tag == "tr"]


def _to_records(table: Element) -> None:
    """A GFM cell is one line, so each row becomes a list item with every cell under its header."""
    rows = _own_rows(table)
    headers = elements(rows[0]) if len(rows) > 1 else []
    names = [" ".join(header.text.split()) for header in headers]
    if (
        len(headers) < 2
        or any(header.tag != "th" for header in headers)
        or max(map(len, names)) > _LONGEST_HEADER
    ):
        return
    if has_posts(table):
        return
    rows[0].extract()
    table.tag = "ul"
    for row in rows[1:]:
        row.tag = "li"
        cells = elements(row)
        for name, cell in zip(names, cells, strict=False):
            if name and len(cells) == len(names) and cell.text.strip():
                first = next((child for child in cell if child.text.strip()), None)
                opening = first if isinstance(first, Element) and first.tag == "p" else cell
                opening.insert(0, Element("b", None, [Text(f"{name.removesuffix(':')}: ")]))
