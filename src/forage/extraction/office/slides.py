"""PowerPoint presentations."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from forage.core import Document
from forage.extraction.office.drawings import DRAWINGS, write_drawing
from forage.extraction.office.flow import FIXED_WIDTH, Flow, Run, Slide, picture, presentation, table
from forage.extraction.office.formulas import formula
from forage.extraction.office.package import NOTHING, Package, child, number

_LOOKS = frozenset(("b", "i", "strike", "baseline"))
_FURNITURE = ("sldNum", "sldImg", "hdr")


def slides_document(package: Package, path: str) -> Document:
    order = child(package.xml(path), "sldIdLst")
    slides = (_slide(package, package.target(path, entry.get("r:id"))) for entry in order)
    return presentation(slides, *package.about())


def _slide(package: Package, path: str) -> Slide:
    root, content = package.xml(path), _Shapes(package, path)
    content.read(child(root, "cSld", "spTree"))
    notes = _Shapes(package, notes_path := package.related(path, "notesSlide"), has_bullets=False)
    notes.read(child(package.optional(notes_path), "cSld", "spTree"))
    for kind, part in package.relations(path).values():
        for comment in package.optional(part) if kind == "comments" else ():
            # The old form has plain text, and the new one paragraphs and replies.
            for text in (
                *comment.findall("text"),
                *comment.findall("txBody"),
                *comment.findall("*/reply/txBody"),
            ):
                lines = ["".join(line.itertext()) for line in text.findall("p") or [text]]
                content.flow.paragraph([Run(f"[comment: {' '.join(lines)}]")])
    return Slide(content.title, content.flow, notes.flow, root.get("show") in ("0", "false"))


class _Shapes:
    def __init__(self, package: Package, path: str, *, has_bullets: bool = True) -> None:
        self._package, self._path, self._has_bullets = package, path, has_bullets
        self.title = ""
        self.flow = Flow()

    def read(self, group: Element) -> None:
        for shape in group:
            if shape.tag == "sp":
                self._shape(shape)
            elif shape.tag == "pic":
                self.flow.paragraph(picture(child(shape, "nvPicPr", "cNvPr").get("descr")))
            elif shape.tag == "tbl":
                self.flow.block(table(map(self._row, shape.findall("tr"))))
            elif shape.tag in DRAWINGS:
                write_drawing(self._package, self._path, shape, self.flow)
            elif shape.tag != "Fallback":
                self.read(shape)

    def _shape(self, shape: Element) -> None:
        holder, text = child(shape, "nvSpPr", "nvPr", "ph"), child(shape, "txBody")
        role = "" if holder is NOTHING else holder.get("type", "body")
        if role in ("title", "ctrTitle") and not self.title:
            self.title = " ".join("".join(run.text for run in self._runs(line)) for line in text.findall("p"))
        elif role not in _FURNITURE:
            # A body's bullets come from the master slide.
            self._text(text, self.flow, has_bullets=self._has_bullets and role in ("body", "obj"))

    def _text(self, text: Element, flow: Flow, *, has_bullets: bool) -> None:
        counts: dict[int, int] = {}
        for paragraph in text.findall("p"):
            properties, runs = child(paragraph, "pPr"), list(self._runs(paragraph))
            if not (has_bullets or len(properties)):
                counts = {} if runs else counts
                flow.paragraph(runs)
                continue
            depth = number(properties.get("lvl"), most=8) + 1
            numbered = properties.find("buAutoNum")
            if runs:
                counts = {at: count for at, count in counts.items() if at < depth + (numbered is not None)}
            if numbered is not None and runs:
                counts[depth] = counts.get(depth, number(numbered.get("startAt"), 1) - 1) + 1
                flow.item(depth, runs, counts[depth])
            elif properties.find("buNone") is None and (has_bullets or properties.find("buChar") is not None):
                flow.item(depth, runs)
            else:
                flow.paragraph(runs)
        flow.block("")

    def _runs(self, paragraph: Element) -> Iterator[Run]:
        for element in paragraph:
            if element.tag == "br":
                yield Run("\n")
            elif element.tag == "oMath":
                yield formula(element)
            elif element.tag in ("r", "fld"):
                look = child(element, "rPr")
                if not len(look) and _LOOKS.isdisjoint(look.keys()):
                    yield Run(element.findtext("t") or "")
                    continue
                rise = look.get("baseline", "0")
                tags = {
                    "code": FIXED_WIDTH.search(child(look, "latin").get("typeface", "")),
                    "b": look.get("b") in ("1", "true"),
                    "i": look.get("i") in ("1", "true"),
                    "del": look.get("strike", "noStrike") != "noStrike",
                    "sub" if rise.startswith("-") else "sup": rise.strip("0%"),
                }
                link = self._package.target(self._path, child(look, "hlinkClick").get("r:id"))
                shown = tuple(tag for tag, is_on in tags.items() if is_on)
                yield Run(element.findtext("t") or "", shown, link if ":" in link else "")
            elif element.tag not in ("pPr", "Fallback"):
                yield from self._runs(element)

    def _row(self, row: Element) -> Iterator[tuple[str, int, int]]:
        for cell in row.findall("tc"):
            self._text(child(cell, "txBody"), flow := Flow(), has_bullets=False)
            if not cell.keys():
                yield flow.html(), 1, 1
            elif {cell.get("hMerge"), cell.get("vMerge")}.isdisjoint(("1", "true")):
                yield flow.html(), number(cell.get("gridSpan"), 1, 100), number(cell.get("rowSpan"), 1, 1000)
