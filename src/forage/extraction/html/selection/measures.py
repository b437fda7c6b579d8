"""What can be measured on a page's blocks without a model, as arrays with one column per block."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from forage.extraction.html import hints
from forage.extraction.html.blocks import BOLD, ITALIC, Kind
from forage.extraction.html.page import Page

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

LEVELS = 4
LONGEST_NAMES = 200
# Enclosing boxes are also picked by the share of the page's text that they hold.
_SHARES = (0.08, 0.3)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|^h[1-6]|^p\b|^a\b")
_WORD = re.compile(r"[^\W\d_]{1,20}|[$€£©%?|»›]")
_OPENING, _CLOSING = 90, 30
_OWN_TAGS = (("p",), ("li",), ("td", "th"), ("figcaption", "caption"), ("dd", "dt"), ("div",))
_OWN_TAG = {tag: number + 1 for number, tags in enumerate(_OWN_TAGS) for tag in tags}
_REGIONS = (
    "article",
    "aside",
    "form",
    "header",
    "footer",
    "li",
    "blockquote",
    "figure",
    "section",
    "details",
)
_REGION = {tag: number for number, tag in enumerate(_REGIONS)}
_HINTS = (hints.MAIN, hints.POST_BODY, hints.CALLOUT | hints.TAB | hints.NOTES)
_PAGE_KINDS = (
    "og:article",
    "product",
    "itemlist|collection",
    "article|posting",
    "forum|qapage",
    "service|faq",
)
_ADDRESS_KINDS = (
    "/(?:products?|p|dp|item)/",
    "/(?:collections?|c|categor|shop|browse)",
    "blog|news|article|20\\d\\d/",
    "docs?\\b|reference|manual|wiki|guide|api\\b",
    "forum|thread|topic|/t/|question|discuss|communit",
)

_STOP, _COMMA, _DIGIT, _CAPITAL, _WIDE = range(1, 6)


def _character_classes() -> NDArray[np.uint8]:
    classes = np.zeros(1 << 16, np.uint8)
    classes[0x2E80:0xD7B0] = _WIDE
    classes[ord("0") : ord("9") + 1] = _DIGIT
    for first, last in ("AZ", "ÀÞ", "ΑΩ", "АЯ"):
        classes[ord(first) : ord(last) + 1] = _CAPITAL
    for kind, characters in ((_STOP, ".!?。！？।؟"), (_COMMA, ",;，、；،")):
        classes[[ord(character) for character in characters]] = kind
    return classes


_CLASSES = _character_classes()


def name_words(names: str) -> list[str]:
    """The words in a tag followed by its class, id and role."""
    return [word for name in names[:LONGEST_NAMES].split() for word in words_of_name(name)]


@lru_cache(maxsize=1 << 14)
def words_of_name(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _NAME_WORD.findall(name)))


def text_words(text: str) -> list[str]:
    """The words at both ends of a block, which say most about its role."""
    if len(text) > _OPENING + _CLOSING:
        text = f"{text[:_OPENING]} {text[-_CLOSING:]}"
    return _WORD.findall(text.lower())


def running(values: Floats) -> Floats:
    """Sums along the last axis such that `sums[end] - sums[start]` totals a range."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def shifted(values: Floats, by: int) -> Floats:
    """Each block's view of the block `by` places after it; -1 beyond the ends."""
    out = np.full(values.shape, -1.0)
    if by > 0:
        out[..., :-by] = values[..., by:]
    else:
        out[..., -by:] = values[..., :by]
    return out


def numbered(keys: list[object]) -> Ints:
    """For each key, the position at which it first occurs."""
    first: dict[object, int] = {}
    return np.array([first.setdefault(key, position) for position, key in enumerate(keys)], np.intp)


@dataclass
class Measures:
    """Boxes that hold the same blocks form one group; `around[k]` is each block's k-th group.

    `twins` is equal for blocks set in the same markup, and `section` for those under one heading.
    """

    rows: NDArray[np.float32]
    size: Floats
    linked: Floats
    texts: list[str]
    inline_names: list[str]
    box_names: list[str]
    box_start: Ints
    box_end: Ints
    box_group: Ints
    group_start: Ints
    group_end: Ints
    around: Ints
    twins: Ints
    section: Ints

    def inherited(self, per_box: Floats) -> Floats:
        """For each block, the sum over every box that holds it."""
        return _inherited(self.box_start, self.box_end, per_box, len(self.size))


def _inherited(start: Ints, end: Ints, per_box: Floats, count: int) -> Floats:
    return np.cumsum(np.bincount(start, per_box, count + 1) - np.bincount(end, per_box, count + 1))[:count]


def _characters(texts: list[str], length: Ints) -> tuple[Floats, Floats]:
    """How many characters of each class each block has, and whether it ends a sentence."""
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    classes = _CLASSES.take(points, mode="clip")
    ends = np.cumsum(length)
    counts = [np.add.reduceat(classes == kind, ends - length, dtype=np.int32) for kind in range(1, 6)]
    return np.array(counts, np.float64), (classes[ends - 1] == _STOP).astype(np.float64)


def _overlap(texts: list[str], other: str, longest: int) -> Floats:
    """1 for a block that is part of `other` or opens with it."""
    other = " ".join(other[:400].split())
    if len(other) < 4:
        return np.zeros(len(texts))
    opening = other[:40]
    return np.array(
        [(len(text) > 7 and text[:longest] in other) or opening in text[:400] for text in texts], np.float64
    )


def measure(page: Page) -> Measures:
    blocks, boxes = page.layout.blocks, page.layout.boxes
    count = len(blocks)
    texts = [block.text for block in blocks]
    own = np.array(
        [
            (
                len(k.text),
                k.linked,
                k.kind,
                k.level,
                k.box.index,
                len(k.pieces),
                k.styles[0][0] if k.styles else 0,
                _OWN_TAG.get(k.box.tag, 0),
            )
            for k in blocks
        ],
        np.intp,
    ).T
    length, kind, level, own_box = own[0], own[2], own[3], own[4]
    box_start, box_end, box_parent, box_hints, box_region = np.array(
        [(x.start, x.end, (x.parent or x).index, x.hints, _REGION.get(x.tag, -1)) for x in boxes], np.intp
    ).T
    box_names = [f"{box.tag} {box.names}" for box in boxes]
    box_names[-1] = ""

    (stops, commas, digits, capitals, wide), ends_sentence = _characters(texts, length)
    size = length + 2 * wide
    link_share = np.minimum(own[1] / length, 1)
    linked = link_share * size
    prose = np.where((size > 80) & (link_share < 0.5), size - linked, 0)
    heading = (kind == Kind.HEADING).astype(np.float64)
    figures = np.bincount([index for index, _ in page.layout.figures], minlength=count + 1)[:count]
    position = np.arange(count)
    first_copy = numbered(list(texts))
    copies = np.bincount(first_copy)[first_copy]

    # Wrappers around the same blocks are adjacent in `boxes`, the outermost last.
    outermost = np.ones(len(boxes), bool)
    outermost[:-1] = (box_start[1:] != box_start[:-1]) | (box_end[1:] != box_end[:-1])
    box_group = np.cumsum(outermost) - outermost
    group_start, group_end = box_start[outermost], box_end[outermost]
    group_parent = box_group[box_parent[outermost]]
    sums = running(
        np.array([size, linked, prose, stops + commas, heading, figures, digits, size * (copies > 1)])
    )
    total = sums[:, -1:] + 1
    held = sums[:, group_end] - sums[:, group_start]
    members = group_end - group_start
    children = np.bincount(group_parent, minlength=len(members))

    around = [box_group[own_box]]
    around.append(np.where(members[around[0]] > 1, around[0], group_parent[around[0]]))
    around += [around[-1]] * (LEVELS - 1)
    for step in range(2, LEVELS + 1):
        around[step] = group_parent[around[step - 1]]
    for share in _SHARES:
        reach = np.where((held[0] >= share * total[0]) & (members > 1), np.arange(len(members)), group_parent)
        for _ in range(6):
            reach = reach[reach]
        around.append(reach[around[0]])
    groups = np.array(around)

    in_title = _overlap(texts, page.metadata.title, 60)
    titles = np.flatnonzero(level == 1)
    matching = np.flatnonzero(in_title * heading)
    title = int(next(iter([*matching[level[matching] == 1], *titles[:1], *matching[:1]]), -1))
    anchor = max(title, 0)
    per_group = np.array(
        [
            held[0] / total[0],
            held[1] / held[0],
            held[2] / total[2],
            held[0] / members,
            members,
            held[3] / held[0],
            held[4] / members,
            held[5] / members,
            children,
            (group_start <= title) & (title < group_end),
        ]
    )
    outer_groups = groups[1:]
    enclosing = per_group[:, outer_groups].reshape(-1, count)
    place = (position - group_start[outer_groups]) / members[outer_groups]

    parent_box = box_parent[own_box]
    name_number = numbered(list(box_names))
    inline_names = [block.names for block in blocks]
    markup = (name_number[own_box] * len(boxes) + name_number[parent_box]) * len(boxes) + name_number[
        box_parent[parent_box]
    ]
    twins = numbered(markup.tolist())
    twin_count = np.bincount(twins)[twins]
    twin_size = np.bincount(twins, size)[twins]
    last_heading = np.maximum.accumulate(np.where(heading > 0, position, 0))
    flags = np.array(
        [box_region == number for number in range(len(_REGIONS))]
        + [(box_hints & hint) > 0 for hint in _HINTS]
    )
    regions = np.array(
        [_inherited(box_start[flag], box_end[flag], np.ones(flag.sum()), count) for flag in flags]
    )
    near = np.array([size, link_share, level, ends_sentence])
    windows = []
    for reach_by in (3, 12):
        window = (
            sums[:3, np.minimum(position + reach_by + 1, count)]
            - sums[:3, np.maximum(position - reach_by, 0)]
        )
        windows += [window[0], window[1] / window[0], window[2] / window[0]]
    chrome = np.array(page.chrome, np.float64)
    address = page.url.lower().partition("://")[2]
    whole_page = [
        total[0, 0],
        total[1, 0] / total[0, 0],
        total[2, 0],
        total[2, 0] / total[0, 0],
        count,
        len(titles),
        figures.sum() / count,
        (kind == Kind.CODE).sum(),
        flags[_REGION["article"]].sum(),
        (size * (regions[len(_REGIONS)] > 0)).sum() / total[0, 0],
        (size * (regions[_REGION["article"]] > 0)).sum() / total[0, 0],
        flags[len(_REGIONS) + 1].sum(),
        sum(
            len(text) < 40 and ("$" in text or "€" in text or "£" in text or "¥" in text or "₽" in text)
            for text in texts
        )
        / count,
        *(bool(re.search(pattern, page.metadata.kinds)) for pattern in _PAGE_KINDS),
        *(bool(re.search(pattern, address)) for pattern in _ADDRESS_KINDS),
    ]
    columns: list[ArrayLike] = [
        near,
        [kind, own[7], own[5], (own[6] & (BOLD | ITALIC)), figures, chrome, in_title],
        [
            stops,
            commas,
            (stops + commas) / size,
            digits / size,
            capitals / size,
            copies,
            first_copy < position,
        ],
        [_overlap(texts, page.metadata.description, 50), np.minimum(position - title, 500) * (title >= 0)],
        sums[[0, 2], :-1] / total[[0, 2]],
        (sums[[0, 2], :-1] - sums[[0, 2], anchor : anchor + 1]) / total[[0, 2]],
        [sums[0, :-1] - sums[0, anchor], position / count, count - position],
        [_inherited(group_start, group_end, np.ones(len(members)), count)],
        [
            twin_count,
            twin_size / total[0],
            twin_size / twin_count,
            np.bincount(twins, linked)[twins] / twin_size,
        ],
        [position - last_heading, level[last_heading], np.bincount(last_heading, prose)[last_heading]],
        regions,
        enclosing,
        place,
        (held[6:] / held[0])[:, outer_groups[1:3]].reshape(-1, count),
        windows,
        shifted(near, -1),
        shifted(near, 1),
        np.broadcast_to(np.array(whole_page, np.float64)[:, None], (len(whole_page), count)),
    ]
    return Measures(
        rows=np.concatenate(columns, dtype=np.float32),
        size=size,
        linked=linked,
        texts=texts,
        inline_names=inline_names,
        box_names=box_names,
        box_start=box_start,
        box_end=box_end,
        box_group=box_group,
        group_start=group_start,
        group_end=group_end,
        around=groups,
        twins=twins,
        section=last_heading,
    )
