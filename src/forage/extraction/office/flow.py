"""Paragraphs, which a word processor keeps flat, as HTML's nested blocks."""

import re
from collections.abc import Iterable
from html import escape
from itertools import groupby
from typing import NamedTuple

from forage.core import Document
from forage.core.patterns import regex
from forage.extraction.html import fragment_markdown
from forage.markdown.writer import Writer

FIXED_WIDTH = regex(r"(?i)mono(?!type)|courier|consol|menlo|monaco|\bcode\b|typewriter")
CODE_STYLE = regex(r"(?i)\b(?:source ?(?:code|text)|code|verbatim|preformatted|listing|macro text)")
QUOTE_STYLE = regex(r"(?i)quot|block text")

# The renderer would escape a note's brackets, so they pass through it as these.
_NOTE = regex(r"⦃(\d+)⦄")


class Run(NamedTuple):
    """`tags` are the HTML elements around it. Its `text` is already HTML if `is_markup`."""

    text: str
    tags: tuple[str, ...] = ()
    link: str = ""
    is_markup: bool = False


def inline(runs: list[Run]) -> str:
    """Editors cut a word into several runs at will, so equal neighbours are joined first."""
    if not any(run.tags or run.link or run.is_markup for run in runs):
        return escape("".join([run.text for run in runs])).replace("\n", "<br>")
    pieces = []
    for link, linked in groupby(runs, lambda run: run.link):
        html = ""
        for tags, group in groupby(linked, lambda run: run.tags):
            text = "".join(r.text if r.is_markup else escape(r.text).replace("\n", "<br>") for r in group)
            for tag in tags:
                text = f"<{tag}>{text}</{tag}>"
            html += text
        pieces.append(f'<a href="{escape(link)}">{html}</a>' if link else html)
    return "".join(pieces)


def picture(description: str | None) -> list[Run]:
    return [Run(f" [image: {description.strip()}] ")] if description and description.strip() else []


class Flow:
    def __init__(self) -> None:
        self._html: list[str] = []
        self._lists: list[str] = []
        self._code: list[str] = []
        self._margins: set[str] = set()

    def block(self, html: str) -> None:
        self._close(0)
        self._html.append(html)

    def margin(self, kind: str, content: "Flow") -> None:
        """A page's header or footer, once, unless it is only the page's number."""
        html = content.html()
        if re.search(r"[^\W\d]", re.sub("<[^>]*>", "", html)) and html not in self._margins:
            self._margins.add(html)
            self.block(f"<p>Page {kind}:</p>{html}")

    def paragraph(self, runs: list[Run], *, is_code: bool = False, is_quote: bool = False) -> None:
        filled = [run for run in runs if run.text.strip()]
        if not filled:
            self._code += [""] * bool(self._code)
        elif (is_code or all("code" in run.tags for run in filled)) and not any(r.is_markup for r in runs):
            self._code.append("".join(run.text for run in runs))
        else:
            self.block(f"<blockquote>{inline(runs)}</blockquote>" if is_quote else f"<p>{inline(runs)}</p>")

    def heading(self, level: int, runs: list[Run]) -> None:
        if any(run.text.strip() for run in runs):
            level = min(6, max(1, level))
            plain = [run._replace(tags=tuple(t for t in run.tags if t not in ("b", "i"))) for run in runs]
            self.block(f"<h{level}>{inline(plain)}</h{level}>")

    def item(self, depth: int, runs: list[Run], number: int | None = None, marks: str = "1") -> None:
        """`depth` counts from 1. `marks` is the `type` of a numbered list."""
        if not any(run.text.strip() for run in runs):
            return
        tag, depth = "ul" if number is None else "ol", min(depth, len(self._lists) + 1)
        self._close(depth)
        if len(self._lists) == depth and (self._lists[-1] != tag or number == 1):
            self._close(depth - 1)
        if len(self._lists) < depth:
            self._lists.append(tag)
            self._html.append("<ul>" if number is None else f'<ol start="{number}" type="{marks}">')
        self._html.append(f"<li>{inline(runs)}")

    def _close(self, depth: int) -> None:
        if self._code:
            code, self._code = escape("\n".join(self._code).rstrip("\n")), []
            self._html.append(f"<pre><code>{code}</code></pre>")
        while len(self._lists) > depth:
            self._html.append(f"</{self._lists.pop()}>")

    def html(self) -> str:
        self._close(0)
        return "".join(self._html)

    def markdown(self) -> str:
        html = self.html()
        return html and _NOTE.sub(r"[^\1]", fragment_markdown(f"<body>{html}")).strip("\n")


def table(rows: Iterable[Iterable[tuple[str, int, int]]]) -> str:
    """Of each cell's HTML, columns and rows. Few documents mark a header, so the first row is one."""
    lines = []
    for number, row in enumerate(rows):
        tag = "td" if number else "th"
        lines.append("<tr>")
        for html, wide, high in row:
            spans = f' colspan="{wide}" rowspan="{high}"' if wide * high > 1 else ""
            is_one_paragraph = html.startswith("<p>") and html.find("</p>") == len(html) - 4
            lines.append(f"<{tag}{spans}>{html[3:-4] if is_one_paragraph else html}</{tag}>")
    return f"<table>{''.join(lines)}</table>"


class Notes:
    """Footnotes, endnotes and comments, numbered as they are met."""

    def __init__(self) -> None:
        self._flows: list[Flow] = []

    def add(self, flow: Flow) -> Run:
        self._flows.append(flow)
        return Run(f"⦃{len(self._flows)}⦄", is_markup=True)

    def document(self, text: Flow, title: str, author: str) -> Document:
        page, markdown = Writer(), text.markdown()
        page.add(markdown)
        for number, flow in enumerate(self._flows, 1):
            page.text(f"[^{number}]: " + flow.markdown().replace("\n", "\n    "))
        first = re.search(r"^# (.+)", markdown[:1000], re.M)
        return page.document(title or (first[1] if first else ""), author=author)


class Slide(NamedTuple):
    title: str
    content: Flow
    notes: Flow
    is_hidden: bool


def presentation(slides: Iterable[Slide], title: str, author: str) -> Document:
    page = Writer()
    for number, slide in enumerate(slides, 1):
        own = " ".join(slide.title.split())
        label = f"Slide {number}{' (hidden)' * slide.is_hidden}{f': {own}' * bool(own)}"
        names = filter(None, (f"slide {number}", own))
        with page.part("page", f"## {label}", *names, shown_as=label):
            page.add(slide.content.markdown())
            if notes := slide.notes.markdown():
                page.text("Speaker notes:")
                page.add(notes)
        title = title if number > 1 or title not in ("", "PowerPoint Presentation") else own
    return page.document(title, author=author)
