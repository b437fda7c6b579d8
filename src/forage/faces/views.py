"""A reply as a person reads it: the web text that the model got, without the marks and calls meant for it.

It is taken from the reply itself, so that the two cannot differ. No page can forge a fence.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any, Literal, NamedTuple

from forage.core import one_line
from forage.core.patterns import regex

_FENCED = regex(r"(?ms)^<web ([0-9a-f]+)>\n(.*?)\n</web \1>$")
_CALL = regex(r"(?:^|(?<=\. ))[^.]*: [\w-]+\(\{.*\}\)$")
_LABEL = regex(r"\[(lines? \d.*)\]")
_CODE_FENCE = regex(r"[ >]*(`{3,}|~{3,})(.*)")
_SIZE = regex(r"Page: ([\d,]+) characters")


class Block(NamedTuple):
    """Only "markdown" may be read as markup. A "note" is in our words; a "link" leads to `url`."""

    kind: Literal["markdown", "text", "note", "link"]
    text: str
    url: str = ""


@dataclass
class View:
    """Of a page's `size` characters the reply holds `shown`. `read` numbers the hits that are quoted.

    `notes` are what we said of a page, such as who read it or that a section was not found.
    """

    blocks: list[Block] = field(default_factory=list)
    size: int = 0
    shown: int = 0
    pages: int = 0
    """How many it quotes: a search of the store may quote several."""
    notes: list[str] = field(default_factory=list)
    read: set[int] = field(default_factory=set)


def views(found: Mapping[str, Any]) -> list[View]:
    """One for each part of a tool's structured result."""
    return [_view(part) for part in found.get("results", [found])]


def blocks(found: Mapping[str, Any], parts: Sequence[View]) -> list[Block]:
    if "results" not in found:
        return parts[0].blocks
    joined = []
    for number, (result, view) in enumerate(zip(found["results"], parts, strict=True), 1):
        subject = result.get("query") or (result.get("url", "") if "error" in result else "")
        joined += [Block("note", f"── {number} of {len(parts)}  {one_line(subject)}".rstrip()), *view.blocks]
    return joined


def as_text(given: Sequence[Block]) -> list[Block]:
    return [Block("text", block.text) if block.kind == "markdown" else block for block in given]


def _view(found: Mapping[str, Any]) -> View:
    view, outline, body = View(), False, 0
    for fenced, text in _pieces(found["text"]):
        if not fenced:
            lines = [line for line in text.strip("\n").split("\n") if not line.startswith("Outline (")]
            outline = "\nOutline (" in f"\n{text}"
            kept = "\n".join(filter(None, (_CALL.sub("", line).rstrip() for line in lines)))
            view.blocks += [Block("note", kept)] if kept else []
            if size := _SIZE.search(text):
                view.size = int(size[1].replace(",", ""))
                view.notes = [line for line in text[: size.start()].split("\n")[:-1] if line]
            continue
        view.shown += len(text)
        if outline:
            view.blocks += [Block("note", "Outline (line, heading, size):"), Block("text", text)]
        elif "sources" in found:
            view.blocks += _hits(text, found["sources"], view.read)
        else:
            head, _, rest = text.partition("\n\n")
            has_head = bool(re.match(r"\w+://\S+$|/|[A-Za-z]:\\", head.partition("\n")[0]))
            view.blocks += [*_source(head), *_passages(rest)] if has_head else _passages(text)
            view.pages += has_head
            body += len(rest if has_head else text)
    # What has no title is source code, data or plain text, which Markdown's rules would damage.
    if found.get("title") == "":
        view.blocks = as_text(view.blocks)
    # Address and outline count as shown, but must not make a part pass for the whole.
    if view.shown >= view.size:
        view.shown = view.size if body >= view.size - 2 else body
    return view


def _pieces(reply: str) -> Iterator[tuple[bool, str]]:
    position = 0
    for fence in _FENCED.finditer(reply):
        yield False, reply[position : fence.start()]
        yield True, fence[2]
        position = fence.end()
    yield False, reply[position:]


def _source(head: str) -> list[Block]:
    url, _, about = head.partition("\n")
    return [Block("link", "", url), *([Block("text", about)] if about else [])]


def _passages(text: str) -> list[Block]:
    """Markdown, parted at the labels that say where each passage stands."""
    found: list[Block] = []
    lines: list[str] = []
    open_fence = ""
    for line in text.split("\n"):
        if not open_fence and (label := _LABEL.fullmatch(line)):
            found += [_markdown(lines, labelled=bool(found)), Block("note", label[1])]
            lines = []
            continue
        lines.append(line)
        if fence := _CODE_FENCE.fullmatch(line):
            closes = fence[1].startswith(open_fence) and not fence[2].strip()
            open_fence = "" if open_fence and closes else open_fence or fence[1]
    return [block for block in (*found, _markdown(lines, labelled=bool(found))) if block.text]


def _markdown(lines: list[str], *, labelled: bool) -> Block:
    text = "\n".join(lines).strip("\n")
    # A passage from inside a list is indented, and alone would be drawn as code.
    return Block("markdown", dedent(text) if labelled else text)


def _hits(text: str, sources: Sequence[Mapping[str, Any]], read: set[int]) -> list[Block]:
    """A title or snippet is plain text; a summary and passages are Markdown."""
    text = f"\n\n{text}"
    heads: list[re.Match[str]] = []
    for number, source in enumerate(sources, 1):
        name, url = re.escape(source["title"] or source["url"]), re.escape(source["url"])
        # The second form is that of a site's search.
        forms = rf"\[{number}\] {name}(?: \((.*)\))?(?:\n{url})?|{url} \(id \w+\).*"
        pattern = re.compile(rf"\n\n(?:{forms})$", re.M)
        if not (found := pattern.search(text, heads[-1].end() if heads else 0)):
            break
        heads.append(found)
    ends = [*(head.start() for head in heads), len(text)]
    result = _passages(text[: ends[0]])
    for number, (head, source, end) in enumerate(zip(heads, sources, ends[1:], strict=False), 1):
        facts = [fact for fact in (head[1] or "").split("; ") if fact and not fact.startswith("id ")]
        body = text[head.end() : end].strip("\n")
        result.append(Block("link", f"{number}. {source['title']}".rstrip(), source["url"]))
        result += [Block("note", "; ".join(facts))] if facts else []
        if "read" in facts or _LABEL.match(body):
            read.add(number)
            result += _passages(body)
        elif body:
            result.append(Block("text", body))
    return result
