"""Code listings: their exact text and their language."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from forage.extraction.html.hints import CONTROL, GUTTER, LINE, class_hints

_ROWS = frozenset({"div", "p", "li", "tr", "pre", "dt", "dd"})
_GROUPS = frozenset({"table", "tbody", "thead", "ol", "ul", "tr"})
_NOT_CODE = frozenset({"button", "clipboard-copy", "textarea", "select"})
_POPUPS = re.compile(r"twoslash-popup|\bttc\b|\btooltip(?:text|-content)\b|\btoolbar\b")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_UNSELECTABLE = re.compile(r"user-select: ?none|\bselect-none")
_NEEDS_WALK = (
    "br, div, p, li, tr, pre, button, clipboard-copy, data-lsp, [data-line], [aria-hidden], [data-nosnippet],"
    " [style*=select], [style*=display], [class*=line i], [class*=gutter], [class*=copy i], [class*=select],"
    " [class*=popup], [class*=tool], .ln, .lnt, .lnr, .gl, .giallo-l, code + code"
)
_LINE_WRAPPERS = "div.line, [class*=-line], [class*=_line], [class*=Line]"

LANGUAGES = frozenset(
    """asm awk bash bat c c# c++ clojure cmake cmd console cpp cs csharp css csv cuda dart diff docker dockerfile
    elixir elm erlang fish fortran fsharp glsl go golang gradle graphql groovy haskell hcl html http ini java
    javascript js json json5 jsonc jsx julia kotlin latex lisp lua make makefile markdown matlab md mdx mermaid
    nginx nim nix objc ocaml perl php powershell proto protobuf ps1 py pycon python python3 r rb rs rst ruby rust
    scala scheme scss sh shell solidity sql svelte swift terraform tex toml ts tsx typescript vb vim vue wasm xml
    yaml yml zig zsh""".split()  # noqa: SIM905
)
_NO_LANGUAGE = frozenset(
    {"none", "text", "plain", "plaintext", "txt", "default", "auto", "undefined", "null"}
)
_NAMED_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|lang:|brush:\s*|highlight-source-|highlight-text-|(highlight-|src-|chroma-))"
    r"([\w+#]+(?:-(?:session|c|repl))?)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,24}")
_LANGUAGE_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "language",
    "data-code-language",
    "data-tagsearch-lang",
    "syntax",
)


def is_numbering(text: str) -> bool:
    return _NUMBERS.fullmatch(text) is not None


def is_gutter(pre: Element, source: str) -> bool:
    """Whether `pre` only counts the lines of a listing that stands in the next cell."""
    numbers = source.split()
    if not numbers or not all(n.isdecimal() and len(n) < 8 for n in numbers):
        return False
    if [int(n) for n in numbers] != list(range(int(numbers[0]), int(numbers[0]) + len(numbers))):
        return False
    cell = pre.closest("td")
    beside = cell and next((node for node in cell.next_siblings if isinstance(node, Element)), None)
    return bool(beside and beside.select_one("pre, code"))


def is_listing(element: Element) -> bool:
    """Whether an element that is not a `pre`, but is named like a listing, is one."""
    if element.select_one("pre:not(.CodeMirror-line), h1, h2, h3, h4, p, ul, img, th, textarea"):
        return False
    if element.has_class("highlight") or element.has_class("fragment"):
        return element.select_one("div.line") is not None
    if element.has_class("whitespace-pre"):
        return "mono" in (element.attr("class") or "")
    return element.has_class("enlighter") or element.select_one(f"br, {_LINE_WRAPPERS}") is not None


def _is_decoration(element: Element, classes: str, hints: int, line_start: bool) -> bool:
    if hints & CONTROL or _POPUPS.search(classes):
        return len(element.text) < 40 or not hints & CONTROL
    if hints & GUTTER or (element.tag == "td" and line_start and "num" in classes):
        # Some themes give the gutter's class to the whole line, which ends in its own newline.
        text = element.text
        return is_numbering(text) and (bool(text.strip()) or "\n" not in text) and not hints & LINE
    if not line_start:
        return False
    after = element.next_sibling
    set_apart = (
        (element.tag == "span" and isinstance(after, Element) and after.tag == "div")
        or element.attr("aria-hidden") == "true"
        or element.attr("data-nosnippet") is not None
        or _UNSELECTABLE.search(f"{element.attr('style', '')} {classes}")
    )
    return bool(set_apart) and element.text.strip().isdecimal()


def _is_line(element: Element, classes: str, hints: int) -> bool:
    return (
        element.tag in _ROWS
        or bool(hints & LINE)
        or element.attr("data-line") is not None
        or (element.tag == "span" and "display:block" in (element.attr("style") or "").replace(" ", ""))
    )


def source_text(listing: Element) -> str:
    """The listing as its author wrote it: one line for each line, with no gutter and no buttons."""
    if listing.tag == "pre" and listing.select_one(_NEEDS_WALK) is None:
        return _tidy(listing.text)
    # Outside a `pre`, newlines in the markup mean nothing where tags mark the lines.
    flowing = listing.tag != "pre" and listing.select_one(f"br, tr, {_LINE_WRAPPERS}") is not None
    out: list[str] = []
    line_start = True
    just_ended = False  # A wrapper ended the line, so a newline right after it is the same one.
    stack: list[tuple[Iterator[Node], int, str]] = [(iter(listing), -1, listing.tag)]
    while stack:
        children, opened, parent = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
            if opened >= 0 and (not line_start or len(out) == opened):
                out.append("\n")
                line_start = just_ended = True
        elif isinstance(node, Text):
            data = node.data
            if (parent in _GROUPS or (flowing and "\n" in data)) and not data.strip(" \t\n"):
                continue
            if flowing:
                data = re.sub(r"\n[ \t]*", "" if line_start else " ", data)
            elif just_ended:
                data = data.removeprefix("\n")
            just_ended = False
            if data:
                out.append(data)
                line_start = data[-1] == "\n"
        elif isinstance(node, Element):
            tag = node.tag
            if tag == "br":
                if not just_ended:
                    out.append("\n")
                line_start, just_ended = True, False
                continue
            classes = node.attr("class") or ""
            hints = class_hints(classes) if classes else 0
            if tag in _NOT_CODE or _is_decoration(node, classes, hints, line_start):
                continue
            is_line = _is_line(node, classes, hints)
            if is_line:
                just_ended = False
                if tag in _ROWS and not line_start:
                    out.append("\n")
                    line_start = True
            stack.append((iter(node), len(out) if is_line else -1, tag))
    return _tidy("".join(out))


def _tidy(source: str) -> str:
    # Highlighters indent with no-break spaces and fill empty lines with zero-width ones.
    source = (
        source.replace("\xa0", " ").replace("\u200b", "").replace("\r\n", "\n").replace("\r", "\n").rstrip()
    )
    first = len(source) - len(source.lstrip())
    return source[source.rfind("\n", 0, first) + 1 :]


def language_of(listing: Element) -> str:
    inner = listing.select_one("code")
    outer = [node for node in islice(listing.ancestors, 6) if isinstance(node, Element)]
    for distance, element in enumerate([inner or listing, listing, *outer]):
        near = distance < 4
        for attribute in _LANGUAGE_ATTRIBUTES:
            name = (element.attr(attribute) or "").lower()
            if name in LANGUAGES or (distance < 2 and _LANGUAGE_NAME.fullmatch(name)):
                return "" if name in _NO_LANGUAGE else name
        classes = (element.attr("class") or "").lower()
        for vague, name in _NAMED_LANGUAGE.findall(classes):
            if name in _NO_LANGUAGE:
                return ""
            # Far from the listing, "lang-en" is the language of the prose.
            if name in LANGUAGES or (near and len(name) > 2 and (not vague or "notranslate" in classes)):
                return str(name)
        if distance < 2 or "highlight" in classes or "sourcecode" in classes:
            for name in [*classes.split(), element.attr("lang") or ""]:
                if name in LANGUAGES:
                    return name
    return ""


def fenced(source: str, language: str) -> str:
    longest = max(map(len, re.findall(r"`{3,}", source)), default=2) if "```" in source else 2
    fence = "`" * (longest + 1)
    return f"{fence}{language}\n{source}\n{fence}"
