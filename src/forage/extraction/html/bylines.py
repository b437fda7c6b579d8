"""What the markup around a post says about it: its writer, date, score and accepted mark."""

import re
from collections.abc import Iterator
from itertools import islice

from forage.core.patterns import regex
from forage.dom import Element, Node

_PROFILES = (
    "a[href*='/user/'], a[href*='/users/'], a[href*='/u/'], a[href*='/member'], a[href*='/profile'],"
    " a[href*='action=profile'], a[data-hovercard-type=user], .byline a[href*='/~']"
)
_WRITERS = (
    "[itemprop=author], [class*=author i], [class*=username i], [class*=user-name i], [class*=user_name i],"
    " .hnuser, .creator, .comment-user, .user-details > a, .poster h4, .postername, .fn, .nickname, a.user,"
    f" .by > a, .postleft dt, {_PROFILES}"
)
_NAMES = f"[itemprop=name], [class*=username i], [class*=name i], {_PROFILES}"
_SCORES = (
    "[itemprop=upvoteCount], [class*=vote-count], [class*=voteCount], [class*=vote_count], .score, .votes,"
    " .comment-score, .post-likes, .like-count"
)
_DATES = (
    "time, relative-time, .age, [class*=relativetime], [class*=date i]:not([class*=update i]),"
    " [class*=timestamp i]"
)
_MARKED_ACCEPTED = "[itemprop~=acceptedAnswer], .accepted-answer, .is-solution"
_ACCEPTED = regex(r"accepted[-_]?(?:answer|solution)|(?:--|is-?)(?:solution|accepted)|best-?answer", re.I)
_NOT_A_WRITER = regex(r"avatar|quote|mention|edit|reaction|like|badge", re.I)
_NOT_A_NAME = regex(r"(?:author|reply|quote|op|users?)$|.*\d:\d\d", re.I)
_NOT_POSTING = regex(r"join|regist|since|edited|modified", re.I)
_NUMBER = regex(r"[-−]?\d+(?:[,.]\d+)*k?")
_DAY = regex(r"\d{4}-\d\d-\d\d")
_LONGEST_NAME = 40
FARTHEST = 12


def writers_by_box(root: Element, bodies: set[Node]) -> dict[Node, str]:
    """For each element near a writer's name, the likeliest name in it. One inside a body stays there."""
    best: dict[Node, tuple[int, str]] = {}
    for element in root.select(_WRITERS):
        if _NOT_A_WRITER.search(element.attr("class") or "") or element.closest(
            "blockquote, p a[href]:not([class])"
        ):
            continue
        if name := _name(element):
            doubt = 0 if element.attr("itemprop") == "author" else 1 if element.tag == "a" else 2
            for outer in islice(element.ancestors, FARTHEST):
                if outer not in best or doubt < best[outer][0]:
                    best[outer] = (doubt, name)
                if outer in bodies:
                    break
    return {outer: name for outer, (_, name) in best.items()}


def _name(element: Element) -> str:
    for candidate in (*element.select(_NAMES)[:4], element):
        # In a link to a profile, whatever follows the name is a badge.
        text = next(iter(candidate.stripped_strings), "") if candidate.closest("a") else ""
        name = " ".join((text if len(text) > 1 else candidate.text).split())
        if 1 < len(name) <= _LONGEST_NAME and not _NOT_A_NAME.match(name):
            return name
    return ""


def facts(post: Element, posts: set[Node]) -> list[str]:
    """`posts` are all posts' elements, so that a reply's facts are not taken for its parent's."""
    score = post.attr("data-score") or post.attr("score") or ""
    if not score and (votes := next(_own(post, _SCORES, posts), None)):
        score = votes.attr("content") or votes.attr("data-value") or votes.text
    number = _NUMBER.search(score[:200])
    accepted = _ACCEPTED.search(f"{post.attr('class', '')} {post.attr('itemprop', '')}") or next(
        _own(post, _MARKED_ACCEPTED, posts), None
    )
    found = (_date(post, posts), f"score {number[0]}" if number else "", "accepted" if accepted else "")
    return list(filter(None, found))


def _date(post: Element, posts: set[Node]) -> str:
    as_shown = ""
    for when in _own(post, _DATES, posts):
        shown = " ".join(when.text.split())
        around = when.parent.text if when.parent else ""
        if _NOT_POSTING.search(f"{when.attr('class')} {shown} {around if len(around) < 120 else ''}"):
            continue
        if day := _DAY.match(when.attr("datetime") or when.attr("title") or ""):
            return day[0]
        if not as_shown and len(shown) <= 30 and any(map(str.isdigit, shown)):
            as_shown = shown
    return as_shown


def _own(post: Element, selector: str, posts: set[Node]) -> Iterator[Element]:
    for found in post.select(selector)[:8]:
        if next((outer for outer in found.ancestors if outer in posts), None) == post:
            yield found
