"""Finding the posts of a thread, and which replies to which."""

import re
from collections import Counter
from copy import copy
from dataclasses import dataclass

from forage.core.patterns import regex
from forage.core.text import one_line
from forage.dom import Node
from forage.extraction.html import hints
from forage.extraction.html.blocks import Box, Frame, Layout
from forage.extraction.html.bylines import FARTHEST, facts, writers_by_box

_BODY_ID = regex(r" (?:post_?message|msg|comment_body)_\d+$")
_REPLIES = regex(r"comments|child|replies|nested", re.I)
# How many blocks of a post's own chrome may stand before its text.
_LONGEST_BYLINE = 25
_BRIEF = 4


@dataclass
class Post:
    """`whole` is the post with its chrome and perhaps its replies. A reply prints inside `frame`."""

    body: Box
    whole: Box
    writer: str
    header: str = ""
    frame: Frame | None = None

    @property
    def style(self) -> str:
        return _style(self.body)


def find_posts(layout: Layout) -> list[Post]:
    """The posts in page order; none unless at least two have a writer."""
    bodies = _bodies(layout)
    if len(bodies) < 2:
        return []
    writers = writers_by_box(layout.boxes[-1].element, {body.element for body in bodies})
    styles = Counter(map(_style, bodies))
    posts = []
    for number, body in enumerate(bodies):
        earlier = bodies[number - 1].end if number else 0
        later = bodies[number + 1] if number + 1 < len(bodies) else None
        if signed := _signed_box(body, earlier, writers):
            whole = _widen(signed, body, earlier, later, styles)
            writer = whole.element.attr("data-author") or writers[signed.element]
            text = _without_signature(body, writer, layout) if signed is body else body
            posts.append(Post(text, whole, writer))
    if len(posts) < 2:
        return []
    _write_headers(posts)
    return posts


def _bodies(layout: Layout) -> list[Box]:
    """The innermost boxes that are named like the text of a post."""
    bodies: list[Box] = []
    for box in layout.boxes:
        if _is_body(box) and not (bodies and bodies[-1].start >= box.start):
            bodies.append(box)
    return bodies


def _is_body(box: Box) -> bool:
    if box.hints & hints.POST_BODY or ("_" in box.names and _BODY_ID.search(box.names)):
        return True
    parent = box.parent
    if box.names not in ("content", "md", "wiki") or parent is None:
        return False
    if "journal" in (parent.parent or parent).names:
        return True
    return bool((parent.hints | (parent.parent or parent).hints) & hints.POST_BODY)


def _style(body: Box) -> str:
    """Equal for posts of one rank: answers have one style, and the comments on them another."""
    return re.sub(r"\d+", "", body.names)


def _signed_box(body: Box, earlier: int, writers: dict[Node, str]) -> Box | None:
    """The nearest box around `body` that names a writer. Only a brief comment is signed inside itself."""
    brief = body.end - body.start <= _BRIEF and body.element.select_one("p, pre") is None
    box = body if brief and body.element.select_one("[class*=user], [class*=author]") else body.parent
    for _ in range(FARTHEST):
        if box is None or box.start < max(earlier, body.start - _LONGEST_BYLINE):
            break
        if box.element in writers:
            return box
        box = box.parent
    return None


def _without_signature(body: Box, writer: str, layout: Layout) -> Box:
    text = copy(body)
    for index in range(body.start + 1, body.end):
        if layout.blocks[index].text.lstrip("–—- ").startswith(writer):
            text.end = index
            break
    return text


def _widen(box: Box, body: Box, earlier: int, later: Box | None, styles: Counter[str]) -> Box:
    """The outermost box of one post: it reaches no earlier post, and later ones only as replies."""
    for _ in range(FARTHEST):
        outer = box.parent
        if outer is None or outer.parent is None or outer.start < max(earlier, body.start - _LONGEST_BYLINE):
            break
        if outer.hints & hints.MAIN or _adds_page_title(outer, body):
            break
        takes_in_more = later is not None and outer.end > max(later.start, box.end)
        if later and takes_in_more and (box.end > later.start or not _is_reply(later, body, outer, styles)):
            break
        box = outer
    return box


def _adds_page_title(outer: Box, body: Box) -> bool:
    """A writer's own `h1` is inside the post's text."""
    first = outer.element.select_one("h1")
    return first is not None and not any(ancestor == body.element for ancestor in first.ancestors)


def _is_reply(later: Box, body: Box, outer: Box, styles: Counter[str]) -> bool:
    """Whether the next post, which `outer` also holds, answers this one rather than follows it."""
    own, other = _path(body, outer), _path(later, outer)
    if _style(later) == _style(body) and len(other) == len(own):
        return False
    if _style(later) != _style(body) and styles[_style(body)] > 1 and len(other) > len(own):
        return True
    return bool(_REPLIES.search(other[-1].names)) or other[-1].tag in ("ul", "ol")


def _path(box: Box, outer: Box) -> list[Box]:
    path = [box]
    while (parent := path[-1].parent) is not None and parent is not outer:
        path.append(parent)
    return path


def _write_headers(posts: list[Post]) -> None:
    open_posts: list[tuple[Post, int]] = []
    wholes: set[Node] = {post.whole.element for post in posts}
    for post in posts:
        element = post.whole.element
        # Some threads are flat in the markup and give each reply's depth as a number.
        mark = element.select_one("td[indent]")
        depth = (mark.attr("indent") if mark else element.attr("depth")) or ""
        indent = int(depth) if depth.isdecimal() and len(depth) < 4 else -1
        while open_posts and not (
            open_posts[-1][1] < indent if indent >= 0 else open_posts[-1][0].whole.end > post.body.start
        ):
            open_posts.pop()
        said = "".join(f" · {fact}" for fact in facts(element, wholes))
        writer = one_line(post.writer, 60).replace("*", "\\*").replace("](", "]\\(")
        if open_posts:
            post.frame = Frame(open_posts[-1][0].frame, "- ")
            post.header = f"**{writer}**{said}"
        else:
            post.header = f"## {writer}{said}"
        open_posts.append((post, indent))
