"""Markup to a tree. Lexbor follows the HTML standard, and its tree is copied into ours."""

import codecs
import re
from typing import Any, NamedTuple
from xml.etree import ElementTree

import webencodings  # type: ignore[import-untyped]
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from forage.core.patterns import regex
from forage.dom.portable.nodes import Comment, Document, Element, Fragment, Node, Text

HTMLParseError = ElementTree.ParseError
# As in browsers, what is nested deeper is placed beside its parent.
_DEEPEST = 512
_GUESSABLE = """utf-8 shift_jis euc-jp gb18030 big5 euc-kr koi8-u windows-874 windows-1250 windows-1251
windows-1252 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 iso-8859-2"""
_CHARSET = regex(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)


def _codec(name: str) -> codecs.CodecInfo | None:
    """turbohtml's names for the encodings of the web, such as `whatwg-shift_jis`."""
    label = name.removeprefix("whatwg_")
    encoding = label != name and (webencodings.lookup(label) or webencodings.lookup(label.replace("_", "-")))
    if not encoding:
        return None
    known = encoding.codec_info
    return codecs.CodecInfo(known.encode, lambda data, errors="": known.decode(data, "replace"), name=name)


codecs.register(_codec)


def parse(data: bytes | str, *, encoding: str | None = None, scripting: bool = False, **_: Any) -> Document:
    document = Document()
    if isinstance(data, bytes):
        data, used = webencodings.decode(data, encoding or _declared(data) or _guessed(data))
        document.encoding = used.name
    root = LexborHTMLParser(data, scripting=scripting, options=LexborDocumentOptions.WO_EVENTS).root
    _copy(root and root.parent and root.parent.first_child, document)
    return document


def parse_fragment(markup: str, **_: Any) -> Element:
    holder = Element("div")
    _copy(LexborHTMLParser(markup, is_fragment=True).root, holder)
    return holder


def parse_xml(markup: str) -> Document:
    document = Document()
    pending: list[tuple[ElementTree.Element, Node]] = [(ElementTree.fromstring(markup), document)]
    while pending:
        source, parent = pending.pop()
        element = Element(source.tag, source.attrib, [Text(source.text or "")])
        parent.extend([element, Text(source.tail or "")])
        pending += ((child, element) for child in reversed(source))
    return document


class Detected(NamedTuple):
    codec: str


def detect(data: bytes) -> Detected:
    _, marked = webencodings.decode(data[:3], _guessed(data))  # A byte-order mark outranks the guess.
    return Detected(f"whatwg-{marked.name}")


def _declared(data: bytes) -> str | None:
    for meta in LexborHTMLParser(data).css("meta[charset], meta[http-equiv=content-type i]"):
        said = meta.attributes.get("charset") or meta.attributes.get("content") or ""
        if encoding := webencodings.lookup(named[1] if (named := _CHARSET.search(said)) else said):
            # A declaration that could be read as ASCII is not in UTF-16.
            return "utf-8" if encoding.name.startswith("utf-16") else str(encoding.name)
    return None


def _guessed(data: bytes) -> str:
    import chardet

    labels = {webencodings.lookup(label).codec_info.name: label for label in _GUESSABLE.split()}
    guess = chardet.detect(data, include_encodings=labels, prefer_superset=True)["encoding"]
    return labels.get(codecs.lookup(guess or "cp1252").name, "windows-1252")


def _copy(first: LexborNode | None, holder: Node) -> None:
    """Copies `first` and the nodes after it."""
    pending = [(first, holder, 0)]
    while pending:
        source, parent, depth = pending.pop()
        if source is None:
            continue
        pending.append((source.next, parent, depth))
        if source.is_text_node:
            parent.link(Text(source.text_content or ""))
        elif source.is_comment_node:
            parent.link(Comment((source.html or "")[len("<!--") : -len("-->")]))
        elif source.is_element_node:
            inner: Node = Element(source.tag or "", {k: v or "" for k, v in source.attributes.items()})
            parent.link(inner)
            if source.tag == "template" and (contents := source.template_fragments()):
                source, content = contents[0], Fragment()
                inner.link(content)
                inner = content
            pending.append((source.first_child, inner if depth + 1 < _DEEPEST else parent, depth + 1))
