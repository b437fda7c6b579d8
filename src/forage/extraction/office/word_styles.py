"""What Word's styles and numbering say about a paragraph or a run."""

import re
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from forage.extraction.office.flow import CODE_STYLE, FIXED_WIDTH, QUOTE_STYLE
from forage.extraction.office.package import NOTHING, child, number

_SWITCHES = {"b": "b", "i": "i", "strike": "del", "dstrike": "del", "vanish": "hidden"}
_MARKS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_ROMAN = (("X", 10), ("IX", 9), ("V", 5), ("IV", 4), ("I", 1))


class Style(NamedTuple):
    heading: int = 0
    is_code: bool = False
    is_quote: bool = False
    list_id: str = ""
    depth: int = 0
    tags: tuple[str, ...] = ()

    def with_paragraph(self, properties: Element) -> "Style":
        style = self
        if (outline := properties.find("outlineLvl")) is not None:
            style = style._replace(heading=(number(outline.get("val"), 9) + 1) % 10)
        if (place := properties.find("numPr")) is not None:
            depth = number(child(place, "ilvl").get("val"), self.depth, 8)
            style = style._replace(list_id=child(place, "numId").get("val", self.list_id), depth=depth)
        return style


def run_tags(properties: Element, inherited: tuple[str, ...]) -> tuple[str, ...]:
    tags = dict.fromkeys(inherited, True)
    for setting in properties:
        value = setting.get("val", "")
        if tag := _SWITCHES.get(setting.tag):
            tags[tag] = value not in ("0", "false", "off")
        elif setting.tag == "vertAlign":
            tags |= {"sup": value == "superscript", "sub": value == "subscript"}
        elif setting.tag == "rFonts" and (font := setting.get("ascii")):
            tags["code"] = bool(FIXED_WIDTH.search(font))
    return tuple(sorted((tag for tag, is_on in tags.items() if is_on), key=lambda tag: (tag != "code", tag)))


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get("styleId", ""): style for style in root.iter("style")}
        self.get = cache(self._style)

    def _style(self, id: str, depth: int = 0) -> Style:
        if (element := self._elements.get(id)) is None or depth > 20:
            return Style()
        # The names of built-in styles are English in the file, whatever the editor shows.
        name = child(element, "name").get("val", "")
        style = self._style(child(element, "basedOn").get("val", "-"), depth + 1)
        if level := re.fullmatch(r"(?i)heading (\d)|title", name):
            style = style._replace(heading=int(level[1] or 1))
        elif name.lower() in ("subtitle", "author", "date"):
            style = style._replace(heading=0)
        is_code = style.is_code or bool(CODE_STYLE.search(name))
        tags = run_tags(child(element, "rPr"), (*style.tags, *["code"] * is_code))
        is_quote = style.is_quote or bool(QUOTE_STYLE.search(name))
        return style.with_paragraph(child(element, "pPr"))._replace(
            is_code=is_code, is_quote=is_quote, tags=tags
        )


class Mark(NamedTuple):
    """`number` is None for a bullet. `label` is as Word shows it, such as "2.1"."""

    number: int | None
    marks: str
    label: str


class Numbering:
    """The file holds no numbers: they are counted as its paragraphs go by."""

    def __init__(self, root: Element) -> None:
        self._abstract = {element.get("abstractNumId"): element for element in root.findall("abstractNum")}
        self._lists = {element.get("numId"): element for element in root.findall("num")}
        self._counts: dict[str, dict[int, int]] = {}
        self._seen: set[tuple[str, int]] = set()
        self._level = cache(self._definition)

    def next(self, list_id: str, depth: int) -> Mark | None:
        if list_id not in self._lists:
            return None
        kind, pattern, start, restart = self._level(list_id, depth)
        counts = self._counts.setdefault(child(self._lists[list_id], "abstractNumId").get("val", ""), {})
        restarts = restart is not None and (list_id, depth) not in self._seen
        self._seen.add((list_id, depth))
        counts[depth] = (restart or 0) if restarts else counts.get(depth, start - 1) + 1
        for deeper in range(depth + 1, 9):
            counts.pop(deeper, None)
        if kind == "none" or not pattern.strip():
            return None
        if kind == "bullet":
            return Mark(None, "", "")

        def shown(found: re.Match[str]) -> str:
            own_kind, _, own_start, _ = self._level(list_id, int(found[1]) - 1)
            return spelled(counts.get(int(found[1]) - 1, own_start), _MARKS.get(own_kind, "1"))

        return Mark(counts[depth], _MARKS.get(kind, "1"), re.sub("%([1-9])", shown, pattern))

    def _definition(self, list_id: str, depth: int) -> tuple[str, str, int, int | None]:
        own, at = self._lists[list_id], f"[@ilvl='{depth}']"
        abstract = self._abstract.get(child(own, "abstractNumId").get("val"), NOTHING)
        level = next(iter(own.findall(f"lvlOverride{at}/lvl") + abstract.findall(f"lvl{at}")), NOTHING)
        restart = child(own, f"lvlOverride{at}", "startOverride").get("val")
        kind, pattern = child(level, "numFmt").get("val", "bullet"), child(level, "lvlText").get("val", "-")
        return (
            kind,
            pattern,
            number(child(level, "start").get("val"), 1),
            number(restart) if restart else None,
        )


def spelled(count: int, marks: str) -> str:
    if marks in ("a", "A") and 0 < count <= 26:
        return chr(ord(marks) + count - 1)
    if marks not in ("i", "I") or not 0 < count < 40:
        return str(count)
    text = ""
    for letters, value in _ROMAN:
        times, count = divmod(count, value)
        text += letters * times
    return text.lower() if marks == "i" else text
