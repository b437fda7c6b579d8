"""Tables: telling data from layout, and printing data as a GFM table."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from forage.core.patterns import regex
from forage.dom import Element, Node
from forage.extraction.html.code import is_numbering
from forage.extraction.html.grids import has_listing_of_lines, has_posts
from forage.extraction.html.hints import GUTTER, class_hints

MOST_COLUMNS = 100
_NEVER_IN_DATA = "table, h1, form, article, [id^=post_message_], [id^=postmessage_]"
_NEVER_IN_CODE = "td ~ td, th, pre, code, h1, h2, h3, h4, ul, ol, form"
_NAMED_FOR_CODE = regex(r"(?:(?:^|[ _-])(?:code|verbatim)|Code|Verbatim)(?![a-z])")
_VALUE = regex(r"^[\W\d]*\d[\W\d]*$|[.:]$|.{60}")
_LONGEST_REPEAT = 80
_LONGEST_CELL = 1500


class Row(NamedTuple):
    """A row that has anchors. `from_end` counts the table's lines after it; `details` are its own."""

    from_end: int
    title: str
    anchors: list[str]
    details: int = 0


class Grid(NamedTuple):
    """A printed table: `markdown` is its caption, if any, and then `height` lines of rows."""

    markdown: str
    height: int
    caption: str
    anchored: list[Row]


def _children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if isinstance(child, Element) and child.tag in tags]


def _rows(table: Element) -> Iterator[list[Element]]:
    footer = table.select("tfoot > tr")
    last = set(footer)
    for row in (*(row for row in table.iter_elements("tr") if row not in last), *footer):
        if cells := _children(row, "td", "th"):
            yield cells


def purpose(table: Element) -> Literal["data", "code", "layout"]:
    """A table is layout when a grid of one-line cells would lose what it holds."""
    if _is_column_of_code(table):
        return "code"
    if table.attr("role") in ("presentation", "none") or table.select_one(_NEVER_IN_DATA):
        return "layout"
    rows = list(_rows(table))
    if not rows:
        return "layout"
    if len(rows[0]) in (2, 3) and all(_is_numbered_line(row) for row in rows[:3]):
        return "layout" if len(rows) == 1 and table.select_one("pre") else "code"
    headed = table.select_one("th") is not None
    listings = table.select("pre")
    if has_listing_of_lines(table):
        return "layout"
    if (
        (max(map(len, rows)) < 2 and (rows[0][0].tag != "th" or table.select_one("p, pre, div")))
        or (len(rows) < 2 and not headed)
        or (listings and len(rows) < 3 and not headed)
    ):
        return "layout"
    if table.select_one("td.linenos, td.gutter"):
        return "layout"
    if not headed:
        if table.select_one("h2, h3, blockquote") or has_posts(table):
            return "layout"
        if any(len(cell.text.strip()) > _LONGEST_CELL for row in rows[:20] for cell in row):
            return "layout"
    return "data"


def _is_column_of_code(table: Element) -> bool:
    """A row for each line, in a table that is named for code, or whose wrapper is."""
    wrapper = table.parent
    named = [table, wrapper] if isinstance(wrapper, Element) and len(wrapper) == 1 else [table]
    return any(_NAMED_FOR_CODE.search(one.attr("class") or "") for one in named) and (
        table.select_one(_NEVER_IN_CODE) is None and table.select_one("tr ~ tr") is not None
    )


def _is_numbered_line(row: list[Element]) -> bool:
    first = row[0]
    marked = (
        class_hints(first.attr("class") or "") & GUTTER
        or first.attr("data-line-number") is not None
        or first.select_one("[data-line-number]")
    )
    return bool(marked) and is_numbering(first.text)


def _span(cell: Element, name: str, most: int) -> int:
    value = cell.attr(name)
    if value is None or not (value := value.strip()).isdecimal():
        return 1
    span = int(value[:9])
    return min(span, most) if span else (most if name == "rowspan" else 1)


def _group(cells: list[Element]) -> Node | None:
    row = cells[0].parent
    return row.parent if row else None


def _grid(rows: list[list[Element]], render: Callable[[Element], str], heads: int) -> list[list[str]]:
    """Every cell under its own column. A value that spans rows is repeated, so that each row reads alone."""
    grid: list[list[str]] = []
    hanging: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(rows):
        line: list[str] = []
        if hanging and _group(cells) != _group(rows[number - 1]):
            hanging = {}  # A span ends with its `thead` or `tbody`.
        for cell in cells:
            while hanging and (above := hanging.get(len(line))) and above[0] > number:
                line.append(above[1])
            text = render(cell).replace("|", "\\|")
            again = text if len(text) <= _LONGEST_REPEAT else "(as above)"
            down = _span(cell, "rowspan", len(rows))
            across = _span(cell, "colspan", max(1, MOST_COLUMNS - len(line)))
            for step in range(across):
                shown = step == 0 or (number < heads and len(cells) > 1 and again is text)
                if down > 1 and len(line) < MOST_COLUMNS:
                    hanging[len(line)] = (number + down, again if shown else "")
                line.append(text if shown else "")
        if hanging:
            hanging = {column: held for column, held in hanging.items() if held[0] > number}
            for column in range(len(line), max(hanging, default=-1) + 1):
                line.append(hanging[column][1] if column in hanging else "")
        while line and not line[-1]:
            line.pop()
        grid.append(line)
    return grid


def _head_count(rows: list[list[Element]]) -> int:
    count = 0
    for cells in rows[: min(3, len(rows) - 1)]:
        group = _group(cells)
        in_head = isinstance(group, Element) and group.tag == "thead"
        if not in_head and not all(cell.tag == "th" or not cell.text.strip() for cell in cells):
            break
        if count and len(cells) == 1 and not in_head:
            break
        count += 1
    return count


def _is_data(first_row: list[Element]) -> bool:
    """Whether a first row that no tag marks as the header must not be taken for one."""
    if first_row[0].tag == "th":
        return True  # Each row has its own heading.
    texts = [cell.text.strip() for cell in first_row]
    bold = ["".join(b.text for b in cell.select("b, strong")).strip() for cell in first_row]
    if all(len(marked) >= len(text) for marked, text in zip(bold, texts, strict=True)):
        return False
    return len(first_row) == 2 or any(
        _VALUE.search(text) or cell.select_one("code, a[href]")
        for cell, text in zip(first_row, texts, strict=True)
    )


def print_table(table: Element, render: Callable[[Element], str]) -> Grid:
    """`render` gives a cell's Markdown on one line."""
    rows = list(_rows(table))
    captions = _children(table, "caption")
    if len(rows) > 2 and len(rows[0]) == 1 < max(map(len, rows)):
        captions.append(rows.pop(0)[0])
    above = [render(caption) for caption in captions]
    heads = _head_count(rows)
    grid = _grid(rows, render, heads)
    is_headless = not heads and len(rows) > 1 and _is_data(rows[0])
    anchored = _anchored_rows(table, rows, grid, 0 if is_headless else max(heads, 1))
    if heads > 1:
        width = max(map(len, grid[:heads]))
        stacked = (dict.fromkeys(line[n] for line in grid[:heads] if n < len(line)) for n in range(width))
        grid[:heads] = [[" ".join(filter(None, parts)) for parts in stacked]]
    elif is_headless:
        grid.insert(0, [])
    grid[1:] = filter(None, grid[1:])
    used = sorted({n for line in grid for n, text in enumerate(line) if text})
    lines = []
    if used:
        for number, line in enumerate(grid):
            # Short rows are padded only in tables of sane width, so that output stays linear.
            columns = used if len(used) <= MOST_COLUMNS or not number else used[: len(line)]
            lines.append("| " + " | ".join([line[n] if n < len(line) else "" for n in columns]) + " |")
        lines.insert(1, "|" + "---|" * len(used))
    markdown = "\n\n".join(filter(None, [*above, "\n".join(lines)]))
    return Grid(markdown, len(lines), captions[0].text if captions else "", anchored)


def _anchored_rows(table: Element, rows: list[list[Element]], grid: list[list[str]], heads: int) -> list[Row]:
    names: dict[Node | None, list[str]] = {}
    for element in table.select("[id], a[name]"):
        names.setdefault(element.closest("tr"), []).append(element.attr("id") or element.attr("name") or "")
    anchored: list[Row] = []
    from_end = details = 0
    own: list[str] = []
    for number in range(len(rows) - 1, heads - 1, -1) if names else ():
        if grid[number]:
            own = names.get(rows[number][0].parent, []) + own
            if own and number > heads and _is_details(rows[number]) and grid[number - 1]:
                details += 1
            elif own:
                title = next(filter(str.strip, (cell.text for cell in rows[number])), "")
                anchored.append(Row(from_end, title.strip().rstrip("¶#§"), own, details))
                own, details = [], 0
            from_end += 1
    return anchored


def _is_details(row: list[Element]) -> bool:
    """One cell across the table that folds out, or has paragraphs, says more about the row above."""
    return len(row) == 1 and bool(row[0].attr("colspan") and row[0].select_one("details, p ~ p"))
