"""Word documents."""

import re
from collections.abc import Iterator
from typing import cast
from xml.etree.ElementTree import Element

from forage.core import Document
from forage.core.patterns import regex
from forage.extraction.body import Body
from forage.extraction.office.drawings import DRAWINGS, write_drawing
from forage.extraction.office.flow import Flow, Notes, Run, picture, table
from forage.extraction.office.formulas import formula
from forage.extraction.office.package import NOTHING, Package, child, number
from forage.extraction.office.symbols import symbol
from forage.extraction.office.word_styles import Numbering, Styles, run_tags

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes", "commentReference": "comments"}
_LINK_FIELD = regex(r'\s*HYPERLINK\s+"([^"]+)"')
# Tracked deletions, and the copy of a drawing that is kept for old editors.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr"}


def word_document(package: Package, path: str) -> Document:
    reader, flow = _Reader(package, path), Flow()
    reader.blocks(child(package.xml(path), "body"), flow)
    for kind, part in package.relations(path).values():
        if kind in ("header", "footer"):
            flow.margin(kind, reader.part(part))
    return reader.notes.document(flow, *package.about())


class _Reader:
    def __init__(self, package: Package, path: str) -> None:
        self._package, self._path = package, path
        self._styles = Styles(package.optional(package.related(path, "styles")))
        self._numbering = Numbering(package.optional(package.related(path, "numbering")))
        self._note_paths = {kind: package.related(path, kind) for kind in _NOTES.values()}
        self._notes = {
            (kind, note.get("id")): note
            for kind, at in self._note_paths.items()
            for note in package.optional(at)
        }
        self._boxes: list[Element] = []
        self._field = self._field_link = ""
        self.notes = Notes()

    def part(self, path: str) -> Flow:
        self._path = path
        self.blocks(self._package.optional(path), flow := Flow())
        return flow

    def blocks(self, parent: Element, flow: Flow) -> None:
        for element in parent:
            if element.tag == "p":
                self._paragraph(element, flow)
                boxes, self._boxes = self._boxes, []
                for box in boxes:
                    if box.tag in DRAWINGS:
                        write_drawing(self._package, self._path, box, flow)
                    else:
                        self.blocks(box, flow)
            elif element.tag == "tbl":
                flow.block(self._table(element))
            elif element.tag == "altChunk":
                self._inserted(self._package.target(self._path, element.get("r:id")), flow)
            elif element.tag not in _UNSEEN:
                self.blocks(element, flow)

    def _inserted(self, path: str, flow: Flow) -> None:
        """Programs that export to Word often put in a whole page, and leave it to Word to convert."""
        data = self._package.archive.read(path)
        if path.lower().endswith((".mht", ".mhtml")):
            from email import message_from_bytes

            pages = (one for one in message_from_bytes(data).walk() if one.get_content_type() == "text/html")
            for page in pages:
                content = cast(bytes, page.get_payload(decode=True))
                flow.block(Body(content, content_type=page.get("content-type", "")).text)
        elif path.lower().endswith((".htm", ".html", ".xhtml")):
            flow.block(Body(data).text)
        else:
            flow.paragraph([Run(f"[An inserted file is not shown: {path}]")])

    def _paragraph(self, element: Element, flow: Flow) -> None:
        properties = child(element, "pPr")
        style = self._styles.get(child(properties, "pStyle").get("val", "")).with_paragraph(properties)
        runs = list(self._runs(element, ("code",) if "code" in style.tags else (), ""))
        mark = self._numbering.next(style.list_id, style.depth)
        label = [Run(f"{mark.label} ")] if mark and mark.label and runs else []
        if style.heading:
            flow.heading(style.heading, [*label, *runs])
        elif mark and mark.number is not None and not re.fullmatch(r"\(?\w+[.)]", mark.label):
            # Such as clause "4.2.1", which the text may cite and no Markdown list can show.
            flow.paragraph([*label, *runs])
        elif mark and not style.is_code:
            flow.item(style.depth + 1, runs, mark.number, mark.marks)
        else:
            flow.paragraph(runs, is_code=style.is_code, is_quote=style.is_quote)

    def _runs(self, parent: Element, tags: tuple[str, ...], link: str) -> Iterator[Run]:
        for element in parent:
            tag = element.tag
            if tag == "t":
                yield Run(element.text or "", tags, link or self._field_link)
            elif tag == "r":
                own = tags
                if (properties := element.find("rPr")) is not None:
                    style = self._styles.get(child(properties, "rStyle").get("val", ""))
                    own = run_tags(properties, (*tags, *style.tags))
                if "hidden" not in own:
                    yield from self._runs(element, own, link)
            elif tag in _UNSEEN:
                continue
            elif tag in _CHARACTERS:
                yield Run(_CHARACTERS[tag], tags)
            elif tag == "hyperlink":
                address, anchor = self._package.target(self._path, element.get("r:id")), element.get("anchor")
                yield from self._runs(element, tags, f"{address}#{anchor}" if address and anchor else address)
            elif tag in _NOTES:
                yield from self._note(_NOTES[tag], element.get("id"))
            elif tag == "oMath":
                yield formula(element)
            elif tag == "docPr":
                yield from picture(element.get("descr"))
            elif tag == "sym":
                yield Run(symbol(element.get("font", ""), element.get("char", "")), tags, link)
            elif tag == "fldSimple":
                field = _LINK_FIELD.match(element.get("instr", ""))
                yield from self._runs(element, tags, field[1] if field else link)
            elif tag == "txbxContent" or tag in DRAWINGS:
                self._boxes.append(element)
            elif tag in ("instrText", "fldChar"):
                self._follow_field(element)
                yield from _form_answer(child(element, "ffData"))
            else:
                yield from self._runs(element, tags, link)

    def _follow_field(self, element: Element) -> None:
        """A link can also be a field: its instruction, a separator, its text, and an end."""
        if element.tag == "instrText":
            self._field += element.text or ""
            return
        address = _LINK_FIELD.match(self._field)
        self._field_link = address[1] if address and element.get("fldCharType") == "separate" else ""
        self._field = ""

    def _note(self, kind: str, id: str | None) -> Iterator[Run]:
        if (note := self._notes.pop((kind, id), None)) is None:
            return
        flow, outer = Flow(), (self._path, self._boxes)
        if kind == "comments":
            flow.paragraph([Run(f"Comment by {note.get('author') or 'someone'}:")])
        self._path, self._boxes = self._note_paths[kind], []
        self.blocks(note, flow)
        self._path, self._boxes = outer
        yield self.notes.add(flow)

    def _table(self, element: Element) -> str:
        rows: list[list[tuple[str, int, int]]] = []
        above: dict[int, tuple[int, int]] = {}
        for row in _within(element, "tr"):
            if row.find("trPr/del") is not None:
                continue
            column = number(child(row, "trPr", "gridBefore").get("val"), most=100)
            rows.append([("", 1, 1)] * column)
            for cell in _within(row, "tc"):
                wide = number(child(cell, "tcPr", "gridSpan").get("val"), 1, 100)
                merge = cell.find("tcPr/vMerge")
                if merge is not None and merge.get("val") != "restart" and column in above:
                    at, place = above[column]
                    rows[at][place] = (*rows[at][place][:2], len(rows) - at)
                else:
                    self.blocks(cell, flow := Flow())
                    above[column] = len(rows) - 1, len(rows[-1])
                    rows[-1].append((flow.html(), wide, 1))
                column += wide
        return table(rows)


def _form_answer(field: Element) -> Iterator[Run]:
    """A form's box or list, whose state is in no text."""
    for control in field:
        state = next(iter(control.findall("checked") + control.findall("result")), child(control, "default"))
        if control.tag == "checkBox":
            yield Run("☐" if state is NOTHING or state.get("val") in ("0", "false") else "☒")
        elif control.tag == "ddList":
            at = number(state.get("val"))
            yield from (Run(entry.get("val", "")) for entry in control.findall("listEntry")[at : at + 1])


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Its children of that kind, also where a content control wraps them."""
    for element in parent:
        if element.tag == tag:
            yield element
        elif element.tag in ("sdt", "sdtContent", "customXml"):
            yield from _within(element, tag)
