"""The XML files of a package, without their namespaces, which differ between editions of one standard."""

import posixpath
from functools import cache, lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from forage.core import ForageError, one_line
from forage.extraction.archives import damaged
from forage.extraction.archives.zips import Zip

NOTHING = Element("nothing")


@lru_cache(4096)
def _local(name: str) -> str:
    return name.rpartition("}")[2]


@lru_cache(4096)
def _attribute(name: str) -> str:
    # A slide has both an `id` and an `r:id`.
    return f"r:{_local(name)}" if "/relationships}" in name else _local(name)


def child(element: Element, *path: str) -> Element:
    """The first along `path`, or an empty element."""
    for name in path:
        if (found := element.find(name)) is None:
            return NOTHING
        element = found
    return element


def drawn_lines(holder: Element) -> list[str]:
    """The paragraphs of a shape's or a chart's text."""
    return ["".join(text.text or "" for text in line.iter("t")) for line in holder.iter("p")]


def number(text: str | None, default: int = 0, most: int = 1_000_000) -> int:
    return min(int(text), most) if text and text.isascii() and text.isdigit() and len(text) < 18 else default


class Package:
    def __init__(self, archive: Zip) -> None:
        self.archive = archive
        self.relations = cache(self._relations)

    def xml(self, path: str) -> Element:
        data = self.archive.read(path)
        if b"<!ENTITY" in data[:65536].replace(b"\0", b""):
            message = f"The member {one_line(path, 100)} declares XML entities, which are not expanded."
            raise ForageError("unsupported", message, "Open the file, and save it again.")
        try:
            root = fromstring(data)
        except (ParseError, ValueError, LookupError):
            raise damaged("The file", f"damaged: {one_line(path, 100)} is not well-formed XML") from None
        for element in root.iter():
            element.tag = _local(element.tag)
            if "}" in "".join(element.keys()):
                element.attrib = {_attribute(name): value for name, value in element.items()}
        return root

    def optional(self, path: str) -> Element:
        return self.xml(path) if path in self.archive else NOTHING

    def _relations(self, path: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and target of what the part at `path` refers to. The package itself is ""."""
        folder, name = posixpath.split(path)
        found = {}
        for relation in self.optional(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = relation.get("Target", "")
            target = target if relation.get("TargetMode") == "External" else beside(path, target)
            found[relation.get("Id", "")] = relation.get("Type", "").rpartition("/")[2], target
        return found

    def target(self, path: str, id: str | None) -> str:
        return self.relations(path).get(id or "", ("", ""))[1]

    def related(self, path: str, kind: str) -> str:
        return next((target for own, target in self.relations(path).values() if own == kind), "")

    def about(self) -> tuple[str, str]:
        """The title and the author."""
        root = self.optional(self.related("", "core-properties") or "meta.xml")
        author = root.findtext(".//initial-creator") or root.findtext(".//creator") or ""
        return root.findtext(".//title") or "", author


def beside(path: str, link: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(path), unquote(link))).lstrip("/")
