"""Before the walk: a table that only pairs names with their descriptions becomes a definition list."""

import re
from itertools import takewhile

from forage.core.patterns import regex
from forage.dom import Element, Node, Text
from forage.extraction.html.siblings import elements

_NAME = r"(?:--?|[$*@.])?[^\W\d][\w.:$/=-]*|\.\.\."
_NAMES = regex(rf"(?:{_NAME})(?:(?:, ?| \| )(?:{_NAME}))*(?: ?[(\[<=].*)?")
_PLAINLY_CODE = regex(r"^--?\w|\w_\w|\w\(")
_NAMED_AS_TERM = regex(r"(?:param|arg|field|member|option|value)\w*?_?name|\bterm\b|hdlist|option", re.I)
_FACT = regex(r"[A-Z][a-z]+: .{1,80}")
_DIRECTION = regex(r"(?:\[(?:in|out|in, ?out)\])?")
_CODE = "code, tt, kbd, samp, var, .term"
_LONGEST_TERM = 200


def as_definitions(table: Element, rows: list[list[Element]]) -> bool:
    """True if `table`, whose own rows have these cells, has been rewritten."""
    return bool(rows) and any(
        rewrite(table, rows) for rewrite in (_from_banner, _from_members, _from_cells, _from_pairs)
    )


def _words(node: Node) -> str:
    return " ".join(node.text.split())


def _replace(table: Element, titles: list[Element], items: list[Element]) -> None:
    for title in (*(child for child in elements(table) if child.tag == "caption"), *titles):
        title.tag = "div"
        table.insert_before(title)
    table.clear()
    table.tag = "dl"
    table.extend(items)


def _term(row: Node | None, content: list[Node]) -> Element:
    name = row.attr("id") if isinstance(row, Element) else None
    return Element("dt", {"id": name} if name else None, content)


def _from_banner(table: Element, rows: list[list[Element]]) -> bool:
    """One row, of a name and its labelled facts, heads the paragraphs after the table."""
    if len(rows) > 1 or len(rows[0]) < 3:
        return False
    name, *facts = rows[0]
    if not all(_FACT.fullmatch(_words(fact)) for fact in facts) or not re.fullmatch(_NAME, _words(name)):
        return False
    name.tag, name.attrs["class"] = "p", "sig"
    table.insert_before(name)
    table.clear()
    table.tag = "ul"
    for fact in facts:
        fact.tag = "li"
    table.extend(facts)
    return True


def _from_pairs(table: Element, rows: list[list[Element]]) -> bool:
    """Parameters with no header row: each a name, perhaps after its direction, and then what it means."""
    titles = rows[0] if len(rows[0]) == 1 else []
    rows = rows[len(titles) :]
    if not rows or not all(2 <= len(row) <= 3 and row[0].tag == row[1].tag == "td" for row in rows):
        return False
    at = int(all(len(row) == 3 and _DIRECTION.fullmatch(_words(row[0])) for row in rows))
    evident = 0
    for row in rows:
        name = _words(row[at])
        marked = _NAMED_AS_TERM.search(row[at].attr("class") or "") or row[at].select_one(".term, .option")
        if not 0 < len(name) <= _LONGEST_TERM or not (marked or _NAMES.fullmatch(name)):
            return False
        if any(cell.attr("rowspan") for cell in row):
            return False
        is_code = row[at].select_one(_CODE) or _PLAINLY_CODE.search(name)
        evident += bool(marked or (is_code and (len(row) == at + 2 or not _words(row[-1]))))
    is_prose = any(len(row[at + 1].text.split()) > 2 for row in rows)
    if 3 * evident < 2 * len(rows) or not (is_prose or len(rows) == 1):
        return False
    if not rows[0][at].select_one(_CODE) and all(row[at].select_one(_CODE) for row in rows[1:] or rows):
        return False  # The first row is a header in all but its tags.
    items = []
    for row in rows:
        name_cell, *others = row[at:]
        term = _term(name_cell.parent, [name_cell])
        name_cell.tag = "span" if name_cell.select_one(f"a[href], {_CODE}") else "code"
        if at and (direction := _words(row[0])):
            term.append(Text(f" {direction}"))
        for cell in others:
            cell.tag = "div"
        items += [term, Element("dd", None, list(others))]
    _replace(table, titles, items)
    return True


def _from_cells(table: Element, rows: list[list[Element]]) -> bool:
    """One column, in which each cell is a signature and then paragraphs about it."""
    if any(len(row) != 1 for row in rows):
        return False
    headers = [row[0] for row in rows if row[0].tag == "th"]
    cells = [(row[0], elements(row[0])) for row in rows if row[0].tag == "td"]
    if not cells or (len(cells) < 2 and not headers):
        return False
    for _, inner in cells:
        if len(inner) < 2 or inner[0].tag != "p" or len(_words(inner[0])) > 3 * _LONGEST_TERM:
            return False
        if inner[0].select_one("code") is None:
            return False
    items = []
    for cell, inner in cells:
        look = inner[0].attr("class")
        overloads = takewhile(lambda p: look and p.attr("class") == look, inner[1:])  # noqa: B023
        for signature in (inner[0], *overloads):
            term = _term(cell.parent, [])
            if "(" in (words := _words(signature)).partition(" (references")[0] or "→" in words:
                term.attrs["class"] = "sig"
            term.extend(signature.children)
            signature.extract()
            items.append(term)
        cell.tag = "dd"
        items.append(cell)
    for header in headers:
        header.set_text(" · ".join(map(_words, header.select("p") or [header])))
    _replace(table, headers, items)
    return True


def _from_members(table: Element, rows: list[list[Element]]) -> bool:
    """Under a heading of its own, declarations split into a type and the rest, with a summary below."""
    if len(rows[0]) != 1 or rows[0][0].select_one("h2, h3") is None or any(len(row) > 2 for row in rows):
        return False
    pairs = [row for row in rows if len(row) == 2]
    if not pairs or not all(row[0].attr("align") == "right" or not _words(row[0]) for row in pairs):
        return False
    if table.select_one("td table, input, pre"):
        return False
    items: list[Element] = []
    opening = ""
    for row in rows[1:]:
        words = " ".join(filter(None, map(_words, row)))
        if len(row) == 2 and row[0].attr("align") == "right":
            items += [_declaration(row, f"{opening} {words}"), Element("dd")]
            opening = ""
        elif len(row) == 2 and items and items[-1].tag == "dd":
            for link in row[1].select("a[href]"):
                if _words(link).endswith(("...", "…")):  # It leads to the details further down.
                    link.extract()
            items[-1].extend(row[1].children)
        elif words.startswith("template"):
            opening = words
        elif words:
            row[-1].tag = "div"
            row[-1].remove("img")
            items.append(row[-1])
    _replace(table, rows[0], items)
    return True


def _declaration(row: list[Element], words: str) -> Element:
    name = next((node for node in row[1] if node.text.strip()), None)
    target = name.attr("href") if isinstance(name, Element) else None
    marks: list[Node] = [mark for cell in row for mark in cell.select("a[id]:not([href])")]
    term = _term(
        row[0].parent, [*marks, Element("a", {"href": target}, [Text(words)]) if target else Text(words)]
    )
    term.attrs["class"] = "sig"
    return term
