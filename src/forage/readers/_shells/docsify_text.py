"""What Docsify adds to Markdown: links that are routes, embedded files and options in titles."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Any

import pyromark

from forage.core.patterns import regex
from forage.markdown.fences import fenced, language
from forage.markdown.spans import plain_title

_OPTION = regex(r"(?:^|\s):([\w-]+)=?([\w%-]*)")
_HEADING_MARKS = regex(r" *(?:<!-- *)?\{docsify-ignore(?:-all)?\}(?: *-->)?| +:id=([\w%-]+)")
_PUNCTUATION = regex(r"""[\u2000-\u206f\u2e00-\u2e7f\\'!"#$%&()*+,./:;<=>?@\[\]^`{|}~]""")
_UNSAFE = str.maketrans({" ": "%20", "(": "%28", ")": "%29", "<": "%3C", ">": "%3E", "\n": "", "|": "%7C"})
_MEDIA = ("iframe", "video", "audio")


@dataclass(frozen=True)
class Link:
    """It fills bytes `start` to `end` of the text, and its label ends at `label_end`."""

    start: int
    label_end: int
    end: int
    text: str
    target: str
    title: str
    is_image: bool

    @property
    def options(self) -> dict[str, str]:
        return dict(_OPTION.findall(self.title))


def _events(text: str) -> Iterator[tuple[str, str, Any, int, int]]:
    """Each as whether it starts or ends something, what, its details, and its range in bytes."""
    for event, span in pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES):
        edge, tag = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        name, details = next(iter(tag.items())) if isinstance(tag, dict) else (tag, None)
        yield edge, str(name), details, span["start"], span["end"]


def links(text: str) -> list[Link]:
    """Those outside code, inner ones first."""
    data = text.encode()
    found: list[Link] = []
    opened: list[Any] = []
    last_end = 0
    for edge, name, details, start, end in _events(text):
        if edge == "Start" and name in ("Link", "Image"):
            opened.append(details)
            last_end = start + (2 if name == "Image" else 1)
            continue
        if edge == "End" and name in ("Link", "Image"):
            details = opened.pop()
            label_end = data.find(b"]", last_end, end)
            end += 2 * (details["link_type"] == "Collapsed" and data[end : end + 2] == b"[]")
            if details["link_type"] not in ("Autolink", "Email") and label_end >= 0:
                label = plain_title(data[start:label_end].decode().partition("[")[2])
                found.append(
                    Link(start, label_end, end, label, details["dest_url"], details["title"], name == "Image")
                )
        last_end = end
    return found


def resolved(text: str, address: Callable[[Link], str]) -> tuple[str, dict[str, int]]:
    """`text` with whole addresses and without Docsify's marks, and the line of each heading's id."""
    edits = [
        (link.label_end, link.end, f"]({whole.translate(_UNSAFE)})")
        for link in links(text)
        if (whole := address(link)) != link.target or link.options
    ]
    text = _edited(text, edits)
    data = text.encode()
    anchors: dict[str, int] = {}
    uses: Counter[str] = Counter()
    edits, line, counted_to = [], 1, 0
    for edge, name, _, start, end in _events(text):
        if edge == "Start" and name == "Heading":
            line, counted_to = line + data.count(b"\n", counted_to, start), start
            written = data[start:end].decode()
            named = next(filter(None, _HEADING_MARKS.findall(written)), "")
            shown = _HEADING_MARKS.sub("", written)
            slug = _slug(named or plain_title(shown.partition("\n")[0].lstrip("# ")))
            anchors[f"{slug}-{uses[slug]}" if uses[slug] else slug] = line
            uses[slug] += 1
            edits.append((start, end, shown))
    return _edited(text, edits), anchors


def embeds(link: Link) -> bool:
    return "include" in link.options and not link.is_image and _kind(link) not in _MEDIA


def embedding(link: Link, content: str) -> str:
    """What stands in the place of a link that embeds a file with this `content`."""
    if name := link.options.get("fragment"):
        mark = rf"(?:###|///)\s*\[{re.escape(name)}\]"
        mark = rf"(?m:^).*{mark}.*\n?" if "omitFragmentLine" in link.options else mark
        pieces = re.split(mark, content, maxsplit=2)
        content = dedent(pieces[1]).strip() if len(pieces) == 3 else ""
    if _kind(link) == "markdown":
        return content.strip("\n")
    named = _OPTION.sub("", link.title).strip()
    return fenced(content, "mermaid" if _kind(link) == "mermaid" else named or language(link.target))


def with_blocks(text: str, blocks: list[tuple[Link, str]]) -> str:
    """Each block in its link's place, inside the same list item or quote."""
    data = text.encode()
    edits = []
    for link, block in blocks:
        before = data[data.rfind(b"\n", 0, link.start) + 1 : link.start].decode()
        lead = re.match(r"(?:[\s>]|[-*+] |\d+[.)] )*", before)
        indent = re.sub(r"[^>\s]", " ", lead[0] if lead else "")
        opening = "" if len(indent) == len(before) else "\n\n"
        closing = "" if data[link.end : link.end + 1] in (b"\n", b"") else "\n\n"
        edits.append((link.start, link.end, f"{opening}{block}{closing}".replace("\n", f"\n{indent}")))
    return _edited(text, edits)


def _kind(link: Link) -> str:
    ending = link.target.partition("?")[0].rpartition(".")[2].lower()
    by_ending = {
        "md": "markdown",
        "markdown": "markdown",
        "mmd": "mermaid",
        "html": "iframe",
        "htm": "iframe",
    }
    by_ending |= {"mp4": "video", "ogg": "video", "mp3": "audio"}
    return link.options.get("type") or by_ending.get(ending, "code")


def _slug(title: str) -> str:
    lowered = re.sub(r"[A-Z]+", lambda letters: letters[0].lower(), re.sub(r"<[^<>]+>", "", title.strip()))
    return re.sub(r"^(?=\d)", "_", re.sub(r"\s", "-", _PUNCTUATION.sub("", lowered)))


def _edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    data, pieces, done = text.encode(), [], 0
    for start, end, replacement in sorted(edits):
        if start >= done:
            pieces += [data[done:start], replacement.encode()]
            done = end
    return b"".join([*pieces, data[done:]]).decode()
