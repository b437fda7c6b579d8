"""The Markdown of one block's text.

The reader is a model that may quote the page, so text is escaped only where it would otherwise turn
into structure: `snake_case`, `a * b` and `Vec<T>` stay as they were written.
"""

import re
from itertools import groupby

from forage.core.patterns import regex
from forage.extraction.html import blocks as b
from forage.extraction.html.blocks import Block, Style
from forage.extraction.html.links import Links

_SPACE = regex(r"[ \t\n\r\f\xa0\u2028\u2029]{2,}|[\t\n\r\f\xa0\u2028\u2029]")
# Joiners are left alone: Persian, Indic scripts and emoji need them.
_INVISIBLE = regex("[\xad\u200b\u2060-\u2064\ufeff\ue000-\uf8ff\U000e0100-\U000e01ef]")
_STRUCTURE = regex(r"^(?=#{1,6}(?: |$)|>|```|~~~|<!--|[-=_*]+ *$|\[\^?[^\]\n]*\]:)", re.M)
_NOTE_LABEL = regex(r"\[?\s*([\w*†‡ -]{1,12}?)\s*\]?")
_SPAN_START, _SPAN_END = regex("`[^`]"), regex("[^`]`$")
_BRACKETED = regex(r"\[\d{1,4}\]")
_MARK = regex(r"\d{1,3}|[*†‡]{1,3}")
_ORDINALS = frozenset({"st", "nd", "rd", "th", "er", "e", "TM", "SM"})
_EMPHASIS = ((b.STRUCK, "~~"), (b.ITALIC, "*"), (b.BOLD, "**"))
_EMPHASISED, _RAISED = b.STRUCK | b.ITALIC | b.BOLD, b.SUPER | b.SUB
_LONGEST_ALT = 200


def code_span(text: str) -> str:
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (1 + max(map(len, re.findall("`+", text))))
    return f"{ticks} {text} {ticks}"


def _collapsed(text: str) -> str:
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


def _split(text: str) -> tuple[str, str, str]:
    """Leading space, text, trailing space: Markdown's marks must touch the text."""
    core = text.strip()
    if len(core) == len(text):
        return "", text, ""
    start = text.find(core) if core else len(text)
    return text[:start], core, text[start + len(core) :]


def _styled(text: str, bits: int) -> str:
    if not bits & (b.CODE | b.VERBATIM) and "](" in text:
        text = text.replace("](", "]\\(")
    if not bits:
        return text
    before, core, after = _split(text)
    if not core or bits & b.VERBATIM:
        return text
    if bits & b.CODE:
        return before + (f"~~{code_span(core)}~~" if bits & b.STRUCK else code_span(core)) + after
    if bits & _RAISED and core not in _ORDINALS and core[0] != "[" and any(map(str.isalnum, core)):
        mark = "^" if bits & b.SUPER else "_"
        return before + (mark + core if core.isalnum() else f"{mark}({core})") + after
    if any(map(str.isalnum, core)):
        for bit, mark in _EMPHASIS:
            if bits & bit:
                core = mark + core + mark
    return before + core + after


def _joined(left: str, right: str, shared: int) -> str:
    """Emphasis that goes on is not closed and opened again: `**a****b**` is no bold to any parser."""
    for bit, mark in reversed(_EMPHASIS):
        if shared & bit and left.endswith(mark) and right.startswith(mark):
            left, right = left.removesuffix(mark), right.removeprefix(mark)
    return left + right


def _shown(bits: int) -> int:
    """Emphasis cannot be shown inside code, so it must not cut a span in pieces."""
    return bits & (b.CODE | b.STRUCK | b.VERBATIM) if bits & b.CODE else bits


def _has_star_by_emphasis(block: Block) -> bool:
    """In `char *name` with the name in italics, the marks could not be told from the asterisk."""
    shown = [(piece, style[0]) for piece, style in zip(block.pieces, block.styles, strict=True) if piece]
    for at, (piece, bits) in enumerate(shown):
        if bits & (b.BOLD | b.ITALIC) and not bits & (b.CODE | b.VERBATIM) and any(map(str.isalnum, piece)):
            before = shown[at - 1][0][-1] if at and not shown[at - 1][1] & b.CODE else ""
            after = shown[at + 1][0][0] if at + 1 < len(shown) and not shown[at + 1][1] & b.CODE else ""
            if "*" in (before + piece[:1]).split(" ")[-1] or "*" in (piece[-1:] + after).split(" ")[0]:
                return True
    return False


class Inline:
    """Prints text for one page. `notes` maps the id of each footnote cited so far to its label."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.notes: dict[str, str] = {}

    def markdown(self, block: Block, *, without: int = 0, line_break: str = "\n") -> str:
        """`without` names the style bits to ignore."""
        if "*" in block.text and _has_star_by_emphasis(block):
            without |= b.BOLD | b.ITALIC
        keep = ~(without | b.ONE_LINE)
        bits, target = first = block.styles[0]
        if not target and block.styles.count(first) == len(block.styles):
            text = _styled(block.text, bits & keep)
        else:
            out: list[str] = []
            last = 0
            pairs = zip(block.pieces, block.styles, strict=True)
            for target, group in groupby(pairs, lambda pair: pair[1][1]):
                run = list(group)
                touches = bool(out) and out[-1][-1:] not in ("", " ", "\n", "(", "[")
                part = self._run(run, target, keep, bool(block.text), touches)
                if touches and out[-1][-1].isdecimal() and part[:1].isdecimal():
                    part = f" ({part})"  # A mark that lost its link must not join the figure before it.
                if part[:1] == "`" and out and _SPAN_END.search(out[-1][-2:]) and _SPAN_START.match(part):
                    # Two code spans that touch would read as one with backticks in it.
                    out[-1], part = out[-1][:-1], part[1:]
                elif touches and (shared := last & run[0][1][0] & keep & _EMPHASISED):
                    part = _joined(out.pop(), part, shared)
                last = run[-1][1][0]
                out.append(part)
            text = "".join(out)
            if "  " in text:
                text = re.sub("  +", " ", text)
            if "\n" in text:
                text = line_break.join(filter(None, map(str.strip, text.split("\n"))))
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
        return text.strip()

    def _run(
        self, run: list[tuple[str, Style]], target: str, keep: int, among_text: bool, touches: bool
    ) -> str:
        bits = run[0][1][0]
        if bits & b.IMAGE and target:
            return self._image(target, among_text) if keep & b.IMAGE else ""
        if "#" in target and (fragment := self.links.fragment(target)):
            cited = "".join(piece for piece, _ in run).strip()
            is_raised = (bits | run[-1][1][0]) & b.SUPER
            is_mark = _BRACKETED.fullmatch(cited) or (touches and _MARK.fullmatch(run[0][0]) and not bits)
            if (is_raised or is_mark) and (label := _NOTE_LABEL.fullmatch(cited)):
                return f"[^{self.notes.setdefault(fragment, label[1].replace(' ', '-'))}]"
        if len(run) == 1 and not bits:
            text = _styled(_collapsed(run[0][0]), 0)
        else:
            text, last = "", 0
            for style, group in groupby(run, lambda pair: _shown(pair[1][0] & keep)):
                words = "".join([piece for piece, _ in group])
                part = "\n" if style & b.BREAK else _styled(_collapsed(words), style)
                if shared := style & last & _EMPHASISED:
                    if style & _RAISED and not style & b.CODE:
                        part = _styled(_styled(_collapsed(words), style & _RAISED), style & _EMPHASISED)
                    text = _joined(text, part, shared)
                else:
                    text += part
                last = style
        if not target:
            return text
        before, core, after = _split(text)
        address = self.links.first_use(target) if core else ""
        if not address:
            return text
        if core.rstrip("/") == address.removeprefix("mailto:").rstrip("/"):
            return text
        if core.count("[") != core.count("]") and "`" not in core:
            core = core.replace("[", "\\[").replace("]", "\\]")
        return f"{before}[{core}]({address}){after}"

    def _image(self, picture: str, among_text: bool) -> str:
        alt, _, source = picture.partition("\n")
        alt = alt[:_LONGEST_ALT].replace("[", "(").replace("]", ")")
        if among_text and not alt:
            return ""
        address = self.links.first_use(source)
        if not address and not (alt and source.startswith("data:")):
            return ""
        return f" ![{alt}]({address}) "


def escape_structure(text: str) -> str:
    """Keeps a line of prose from reading as a heading, a quote, a fence or a rule."""
    if text[:1].isalnum() and "\n" not in text:
        return text
    return _STRUCTURE.sub(r"\\", text)
