"""OpenDocument texts and presentations."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from forage.core import Document
from forage.extraction.office.flow import (
    CODE_STYLE,
    FIXED_WIDTH,
    QUOTE_STYLE,
    Flow,
    Notes,
    Run,
    Slide,
    picture,
    presentation,
    table,
)
from forage.extraction.office.package import NOTHING, Package, beside, child, number
from forage.extraction.office.word_styles import spelled

_UNSEEN = {"tracked-changes", "notes", "note-citation", "number", "creator", "date", "forms", "binary-data"}
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


class _Style(NamedTuple):
    """`names` are its own and its ancestors'."""

    names: str = ""
    tags: tuple[str, ...] = ()


def open_document(package: Package) -> Document:
    content = package.xml("content.xml")
    reader, body = _Reader(package, content), child(content, "body")
    if pages := body.findall("*/page"):
        return presentation(map(reader.slide, pages), *package.about())
    reader.blocks(body, flow := Flow())
    for margin in reader.margins:
        reader.blocks(margin, content_of_margin := Flow())
        flow.margin(margin.tag.partition("-")[0], content_of_margin)
    return reader.notes.document(flow, *package.about())


class _Reader:
    def __init__(self, package: Package, content: Element) -> None:
        self._package = package
        roots = (package.optional("styles.xml"), child(content, "automatic-styles"))
        self._styles = {one.get("name"): one for root in roots for one in root.iter("style")}
        self._lists = {one.get("name", ""): one for root in roots for one in root.iter("list-style")}
        self._outline = next(roots[0].iter("outline-style"), NOTHING)
        self.margins = [
            m for m in roots[0].findall(".//master-page/*") if m.tag.startswith(("header", "footer"))
        ]
        self._embedded: set[str] = set()
        self._style = cache(self._resolve)
        self._counts: dict[tuple[str, int], int] = {}
        self._chapters = [0] * 10
        self._boxes: list[Element] = []
        self.notes = Notes()

    def _resolve(self, name: str | None, depth: int = 0) -> _Style:
        own = (name or "").replace("_20_", " ")
        if (element := self._styles.get(name)) is None or depth > 20:
            return _Style(f"/{own}/")
        parent, look = (
            self._resolve(element.get("parent-style-name"), depth + 1),
            child(element, "text-properties"),
        )
        tags = dict.fromkeys(parent.tags, True)
        if font := look.get("font-name") or look.get("font-family"):
            tags["code"] = bool(FIXED_WIDTH.search(font))
        for tag, key in (("b", "font-weight"), ("i", "font-style"), ("del", "text-line-through-style")):
            if value := look.get(key):
                tags[tag] = value not in ("normal", "none", "400")
        if rise := look.get("text-position"):
            tags |= {"sup": bool(re.match("super|[1-9]", rise)), "sub": rise.startswith(("sub", "-"))}
        return _Style(f"/{own}{parent.names}", tuple(tag for tag, is_on in tags.items() if is_on))

    def slide(self, page: Element) -> Slide:
        title, content, notes = "", Flow(), Flow()
        for shape in page:
            if shape.get("class") == "title" and not title:
                title = " ".join("".join(run.text for run in self._runs(line)) for line in shape.iter("p"))
            elif shape.get("class") != "page-number":
                self._block(shape, content)
                content.block("")
        for shape in child(page, "notes"):
            if shape.get("class") != "page-number" and shape.find(".//page-number") is None:
                self._block(shape, notes)
        look = child(self._styles.get(page.get("style-name"), NOTHING), "drawing-page-properties")
        return Slide(title, content, notes, look.get("visibility") == "hidden")

    def blocks(self, parent: Element, flow: Flow) -> None:
        for element in parent:
            self._block(element, flow)

    def _block(self, element: Element, flow: Flow) -> None:
        if element.tag in ("p", "h"):
            self._paragraph(element, flow)
        elif element.tag == "list":
            self._list(element, flow, "", 1)
        elif element.tag == "table":
            flow.block(table(self._rows(element)))
        elif element.tag == "object" and (folder := element.get("href", "")) not in self._embedded:
            # A sheet or a chart, which keeps its values as a table.
            self._embedded.add(folder)
            self.blocks(child(self._package.optional(beside("", f"{folder}/content.xml")), "body"), flow)
        elif element.tag == "desc":
            flow.paragraph(picture(element.text))
        elif element.tag not in _UNSEEN and not element.tag.endswith("-source"):
            self.blocks(element, flow)
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            self._block(box, flow)

    def _paragraph(self, element: Element, flow: Flow) -> None:
        style = self._style(element.get("style-name"))
        runs = list(self._runs(element, ("code",) if "code" in style.tags else ()))
        if element.tag == "h":
            level = max(1, number(element.get("outline-level"), 1, 10))
            flow.heading(level, [Run(self._chapter(level)), *runs] if runs else [])
        elif "/Title/" in style.names:
            flow.heading(1, runs)
        else:
            is_code, is_quote = CODE_STYLE.search(style.names), QUOTE_STYLE.search(style.names)
            flow.paragraph(runs, is_code=bool(is_code), is_quote=bool(is_quote))

    def _chapter(self, level: int) -> str:
        """The number that the editor puts before a heading, if it is set to."""
        self._chapters[level - 1 :] = [self._chapters[level - 1] + 1] + [0] * (10 - level)
        look = child(self._outline, f"*[@level='{level}']")
        if not (marks := look.get("num-format")):
            return ""
        shown = self._chapters[max(0, level - number(look.get("display-levels"), 1)) : level]
        digits = ".".join(spelled(count, marks) for count in shown)
        return f"{look.get('num-prefix', '')}{digits}{look.get('num-suffix', '')} "

    def _list(self, element: Element, flow: Flow, name: str, depth: int) -> None:
        name = element.get("style-name", name)
        look = child(self._lists.get(name, NOTHING), f"*[@level='{depth}']")
        marks = look.get("num-format", "")
        if not (element.get("continue-numbering") == "true" or element.get("continue-list")):
            self._counts.pop((name, depth), None)
        for item in element:
            for place, inner in enumerate(item):
                if inner.tag == "list":
                    self._list(inner, flow, name, depth + 1)
                elif inner.tag == "p" and not place and item.tag == "list-item":
                    last = self._counts.get((name, depth), number(look.get("start-value"), 1) - 1)
                    count = self._counts[name, depth] = number(item.get("start-value"), last + 1)
                    flow.item(depth, list(self._runs(inner)), count if marks else None, marks[:1])
                else:
                    self._block(inner, flow)

    def _rows(self, parent: Element) -> Iterator[list[tuple[str, int, int]]]:
        for row in parent:
            if row.tag in _ROW_GROUPS:
                yield from self._rows(row)
            elif row.tag == "table-row":
                cells = []
                for cell in row.findall("table-cell"):
                    self.blocks(cell, flow := Flow())
                    wide = number(cell.get("number-columns-spanned"), 1, 100)
                    high = number(cell.get("number-rows-spanned"), 1, 1000)
                    cells += [(flow.html(), wide, high)] * number(cell.get("number-columns-repeated"), 1, 64)
                while cells and cells[-1] == ("", 1, 1):
                    cells.pop()
                yield cells

    def _runs(self, parent: Element, tags: tuple[str, ...] = (), link: str = "") -> Iterator[Run]:
        # In the file, white space folds as in HTML; what was typed is in `s`, `tab` and `line-break`.
        if parent.text:
            yield Run(re.sub(r"[ \t\r\n]+", " ", parent.text), tags, link)
        for element in parent:
            tag = element.tag
            if tag == "s":
                yield Run(" " * number(element.get("c"), 1, 200), tags, link)
            elif tag in ("tab", "line-break"):
                yield Run("\t" if tag == "tab" else "\n", tags, link)
            elif tag in ("note", "annotation"):
                yield self._note(element)
            elif tag == "frame" and (formula := self._formula(element)):
                yield Run(formula, is_markup=True)
            elif tag in ("frame", "custom-shape", "g"):
                self._boxes.append(element)
            elif tag not in _UNSEEN or tag == "date":
                own = tuple(dict.fromkeys((*tags, *self._style(element.get("style-name")).tags)))
                address = element.get("href", "") if tag == "a" else link
                yield from self._runs(element, own, address if ":" in address else "")
            if element.tail:
                yield Run(re.sub(r"[ \t\r\n]+", " ", element.tail), tags, link)

    def _note(self, element: Element) -> Run:
        flow, boxes, self._boxes = Flow(), self._boxes, []
        if element.tag == "annotation":
            flow.paragraph([Run(f"Comment by {element.findtext('creator') or 'someone'}:")])
        self.blocks(element, flow)
        self._boxes = boxes
        return self.notes.add(flow)

    def _formula(self, frame: Element) -> str:
        if not (folder := child(frame, "object").get("href")):
            return ""
        root = self._package.optional(beside("", f"{folder}/content.xml"))
        root.attrib.pop("display", None)
        return tostring(root, "unicode") if root.tag == "math" else ""
