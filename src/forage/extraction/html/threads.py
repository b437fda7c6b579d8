"""Finding the posts of a thread, each with its writer, date, score and accepted mark."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node

from forage.core.text import one_line
from forage.extraction.html import hints
from forage.extraction.html.blocks import Box, Frame, Layout

_WRITERS = (
    "[itemprop=author], [class*=author i], [class*=username i], [class*=user-name i], [class*=user_name i],"
    " .hnuser, .creator, .comment-user, .user-details > a, .poster h4, .postername, .fn, .nickname,"
    " a[href*='/user/'], a[href*='/users/'], a[href*='/u/'], a[href*='/members/'], a[href*='/member'],"
    " a[href*='/profile'], a[href*='action=profile'], a[data-hovercard-type=user]"
)
_NAMES = "[itemprop=name], [class*=username i], [class*=name i], a"
_SCORES = (
    "[itemprop=upvoteCount], [class*=vote-count], [class*=voteCount], [class*=vote_count], .score, .votes,"
    " .comment-score, .post-likes, .like-count"
)
_DATES = "time, relative-time, .age, [class*=date i]:not([class*=update i]), [class*=timestamp i]"
_ACCEPTED = re.compile(
    r"accepted[-_]?(?:answer|solution)|(?:--|is-?)(?:solution|accepted)|best-?answer", re.I
)
_NOT_A_WRITER = re.compile(r"avatar|quote|mention|edit|reaction|like", re.I)
_NUMBER = re.compile(r"[-−]?\d[\d,.]*k?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FARTHEST = 7
_LONGEST_NAME = 40


@dataclass
class Post:
    """`whole` is the post with its chrome and perhaps its replies. A reply prints inside `frame`."""

    body: Box
    whole: Box
    header: str = ""
    frame: Frame | None = None


def _bodies(layout: Layout) -> list[Box]:
    """The innermost boxes that are named like the text of a post."""
    bodies: list[Box] = []
    for box in layout.boxes:
        parent = box.parent
        named = (
            box.hints & hints.POST_BODY
            or (
                box.names.startswith(("post_message_", "postmessage_"), box.names.find("post"))
                if "message_" in box.names
                else box.names in ("content", "md") and parent is not None and _in_post(parent)
            )
            or box.names.startswith("inner msg_")
        )
        if named and not (bodies and bodies[-1].start >= box.start):
            bodies.append(box)
    return bodies


def _in_post(box: Box) -> bool:
    return bool(box.hints & hints.POST_BODY or (box.parent and box.parent.hints & hints.POST_BODY))


def _writer_name(element: Element) -> str:
    for candidate in (*element.select(_NAMES)[:4], element):
        name = " ".join(candidate.text.split())
        if 1 < len(name) <= _LONGEST_NAME:
            return name
    return ""


def find_posts(layout: Layout) -> list[Post]:
    """The posts in page order; none unless at least two have a writer."""
    bodies = _bodies(layout)
    if len(bodies) < 2:
        return []
    inside: set[Node] = {body.element for body in bodies}
    writers: dict[Node, list[tuple[Element, str]]] = {}
    for element in layout.boxes[-1].element.select(_WRITERS):
        if _NOT_A_WRITER.search(element.attr("class") or "") or element.closest(
            "blockquote, p a[href]:not([class])"
        ):
            continue
        if name := _writer_name(element):
            for outer in islice(element.ancestors, _FARTHEST):
                found = writers.setdefault(outer, [])
                if len(found) < 50:
                    found.append((element, name))
                if outer in inside:
                    break
    posts: list[tuple[Post, str]] = []
    for number, body in enumerate(bodies):
        earlier = bodies[number - 1].end if number else 0
        box: Box | None = body
        own = not body.element.select_one("p, pre")
        for _ in range(_FARTHEST):
            if box is None or box.start < earlier:
                break
            if (candidates := writers.get(box.element)) and (
                box is not body
                or (own and body.end - body.start == 1 and " – " in layout.blocks[body.start].text)
            ):
                marked = [name for element, name in candidates[:4] if element.attr("itemprop") == "author"]
                posts.append(
                    (Post(body, _widen(box, earlier, bodies, number)), (marked or [candidates[0][1]])[0])
                )
                break
            box = box.parent
    if len(posts) < 2:
        return []
    _write_headers(posts)
    return [post for post, _ in posts]


def _widen(box: Box, earlier: int, bodies: list[Box], number: int) -> Box:
    """The outermost box of one post: it reaches no earlier post, and later ones only as replies."""
    later = bodies[number + 1] if number + 1 < len(bodies) else None
    for _ in range(_FARTHEST):
        outer = box.parent
        if outer is None or outer.parent is None or outer.start < earlier or box.start - outer.start > 12:
            break
        if outer.hints & hints.MAIN or outer.element.select_one("h1"):
            break
        if later and outer.end > later.start and _has_twin(box, later, outer):
            break
        box = outer
    return box


def _has_twin(box: Box, later: Box, outer: Box) -> bool:
    """Whether the next post is a sibling of this one, in `outer`, rather than a reply to it."""
    if box.end > later.start:
        return True
    while later.parent is not None and later.parent is not outer:
        later = later.parent
    return not re.search(r"comments|child|replies|nested", later.names, re.I) and later.tag not in (
        "ul",
        "ol",
    )


def _write_headers(posts: list[tuple[Post, str]]) -> None:
    open_posts: list[tuple[Post, int]] = []
    wholes: set[Node] = {post.whole.element for post, _ in posts}
    for post, writer in posts:
        element = post.whole.element
        # Some threads are flat in the markup and give each reply's depth as a number.
        mark = element.select_one("td[indent]")
        depth = (mark.attr("indent") if mark else element.attr("depth")) or ""
        indent = int(depth) if depth.isdecimal() and len(depth) < 4 else -1
        while open_posts and not (
            open_posts[-1][1] < indent if indent >= 0 else open_posts[-1][0].whole.end > post.body.start
        ):
            open_posts.pop()
        facts = "".join(f" · {fact}" for fact in _facts(element, wholes) if fact)
        writer = one_line(writer).replace("*", "\\*").replace("](", "]\\(")
        if open_posts:
            post.frame = Frame(open_posts[-1][0].frame, "- ")
            post.header = f"**{writer}**{facts}"
        else:
            post.header = f"## {writer}{facts}"
        open_posts.append((post, indent))


def _own(post: Element, selector: str, wholes: set[Node]) -> Element | None:
    """The first match that belongs to this post and not to a reply inside it."""
    found = post.select_one(selector)
    if found is None or next((outer for outer in found.ancestors if outer in wholes), None) != post:
        return None
    return found


def _facts(post: Element, wholes: set[Node]) -> tuple[str, str, str]:
    date = ""
    if when := _own(post, _DATES, wholes):
        day = _DAY.match(when.attr("datetime") or when.attr("title") or "")
        shown = " ".join(when.text.split())
        date = day[0] if day else shown if len(shown) <= 30 and any(map(str.isdigit, shown)) else ""
    score = post.attr("data-score") or post.attr("score") or ""
    if not score and (votes := _own(post, _SCORES, wholes)):
        score = votes.attr("content") or votes.attr("data-value") or votes.text
    number = _NUMBER.search(score[:200])
    accepted = _ACCEPTED.search(f"{post.attr('class', '')} {post.attr('itemprop', '')}") or _own(
        post, "[itemprop~=acceptedAnswer], .accepted-answer, .is-solution", wholes
    )
    return date, f"score {number[0]}" if number else "", "accepted" if accepted else ""
