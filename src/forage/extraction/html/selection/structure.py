"""Where the page's structure overrules the scores of single blocks."""

from itertools import accumulate, compress, pairwise

from forage.core.patterns import regex
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Frame, Kind, Layout
from forage.extraction.html.threads import Post

_WHOLE_TAGS = frozenset({"ul", "ol", "dl", "details", "blockquote"})
_LIST_TAGS = frozenset({"ul", "ol", "li", "dl", "dd"})
_WHOLE_HINTS = hints.CALLOUT | hints.TAB
_WARNINGS = frozenset({"Warning", "Caution", "Danger", "Attention", "Important", "Deprecated"})
_PROSE_TAGS = frozenset({"p", "li", "dd", "dt", "blockquote", "summary", "td"})
_TITLES = (Kind.HEADING, Kind.LABEL, Kind.SIGNATURE)
_DIGITS = regex(r"\d+")
_LONGEST_GAP, _NEAR_TITLE = 12, 25
_ARTICLE = 500
# With this many listings a page is a manual, where a lost step costs more than a stray line.
_MANUAL = 3
# The least chance at which a block stays: inside a manual, at its end or as a bare link, and inside prose.
_IN_MANUAL, _AT_EDGE, _IN_FLOW = 0.1, 0.3, 0.15
_AS_CAPTION = 0.05
_SURE, _SURE_POST, _LIKELY_POST = 0.8, 60, 200
_LONGEST_QUOTE = 120
_LONG_TEXT, _MANY_TWINS = 40_000, 5


class Choice:
    """The blocks to keep, as the rules change them. `allowed` is false inside the site's landmarks."""

    def __init__(self, layout: Layout, keep: list[bool], chances: list[float], chrome: list[bool]) -> None:
        self.layout, self.blocks, self.keep, self.chances = layout, layout.blocks, keep, chances
        self.allowed = [not flag for flag in chrome]
        self.sizes = [len(block.text) for block in layout.blocks]
        self.before = [0, *accumulate(self.sizes)]

    def _kept_before(self) -> list[int]:
        return [0, *accumulate(size if kept else 0 for size, kept in zip(self.sizes, self.keep, strict=True))]

    def _take(self, start: int, end: int) -> None:
        self.keep[start:end] = [
            a or b for a, b in zip(self.keep[start:end], self.allowed[start:end], strict=True)
        ]

    def _content(self) -> Box:
        """The smallest box that holds nearly all that is kept."""
        kept = self._kept_before()
        return next(
            box
            for box in self.layout.boxes
            if kept[box.end] - kept[box.start] >= 0.9 * kept[-1]
            and (box.end - box.start > 1 or not box.parent)
        )

    def is_manual(self, listings: int = _MANUAL) -> bool:
        """Whether what is kept has that many listings, signatures or defined terms."""
        kept = compress(self.blocks, self.keep)
        return sum([_is_listing(block) or block.box.tag == "dt" for block in kept]) >= listings

    def drop_site_footer(self) -> None:
        """Legal text can outweigh an article, but the site's own footer is never what a page is about."""
        kept = self._kept_before()
        for box in self.layout.boxes:
            if box.tag == "footer" and not self.allowed[box.start] and kept[box.start] > _ARTICLE:
                self.keep[box.start : box.end] = [False] * (box.end - box.start)

    def follow_thread(self, posts: list[Post]) -> list[Post]:
        """On a page that is a thread, keeps every post whole. Returns the posts that are shown."""
        kept = self._kept_before()
        shares = [(kept[post.body.end] - kept[post.body.start]) / (kept[-1] or 1) for post in posts]
        # An article above its comments is marked up like a post too, but unlike any other.
        is_article = bool(posts) and shares[0] > 0.8 and posts[0].style not in {p.style for p in posts[1:]}
        is_thread = sum(shares) > 0.5 and not is_article
        replies = list(zip(posts, shares, strict=True))[is_article:]
        most_are_kept = 2 * sum(share > 0 for _, share in replies) >= len(replies)
        shown = [post for post, share in replies if is_thread or most_are_kept or share]
        done = 0
        for post in shown:
            start, done = max(done, post.whole.start), max(done, post.whole.end)
            for index in range(start, done):
                self.allowed[index] = False
                # Long text beside the known bodies may be a post that went unrecognised.
                shortest = _SURE_POST if self.chances[index] > _SURE else _LIKELY_POST
                self.keep[index] = self.keep[index] and (
                    self.sizes[index] > shortest or self.blocks[index].kind == Kind.CODE
                )
        said: set[str] = set()
        for post in shown:
            for index in range(post.body.start, post.body.end):
                self.keep[index] = self.allowed[index] = not _is_needless_quote(self.blocks[index], said)
            said.update(block.text for block in self.blocks[post.body.start : post.body.end])
        return shown

    def keep_listings(self) -> None:
        """Code is never clutter, and nor is the prose around it; a table inside the content is content."""
        content = self._content()
        inside = [index for index in range(content.start, content.end) if self.keep[index]]
        for index, block in enumerate(self.blocks):
            if self.keep[index] or not self.allowed[index] or not inside:
                continue
            if _is_listing(block):
                self.keep[index] = content.start <= index < content.end or is_in(block, hints.MAIN)
            elif block.kind == Kind.TABLE and inside[0] < index < inside[-1]:
                self.keep[index] = 2 * block.linked < self.sizes[index] or self.keep[index - 1]

    def close_gaps(self) -> None:
        """What stands between two kept blocks of one flow of text belongs to it, above all in a manual."""
        kept = [index for index, flag in enumerate(self.keep) if flag]
        listings = sum(_is_listing(self.blocks[index]) for index in kept)
        for before, after in pairwise(kept):
            if 1 < after - before <= _LONGEST_GAP:
                for index in range(before + 1, after):
                    if self.allowed[index] and self._belongs(index, before, after, bool(listings)):
                        self.keep[index] = True
        if listings >= _MANUAL:
            content = self._content()
            for index in range(max(content.start, kept[0]), content.end):
                at_edge = index > kept[-1] or self._is_link(index)
                if self.allowed[index] and self.chances[index] > (_AT_EDGE if at_edge else _IN_MANUAL):
                    self.keep[index] = True

    def keep_captions(self) -> None:
        """For pages that are not news, whose figures explain the text rather than adorn it."""
        for index in range(1, len(self.blocks) - 1):
            if self.blocks[index].box.tag == "figcaption" and self.keep[index - 1] and self.keep[index + 1]:
                self.keep[index] = self.keep[index] or self.chances[index] > _AS_CAPTION

    def keep_twins(self) -> None:
        """A short paragraph stays when most of those in the very same markup do: it is a short post."""
        twins: dict[tuple[str, ...], list[int]] = {}
        for index, block in enumerate(self.blocks):
            if (
                block.box.tag == "p"
                and not block.linked
                and self.allowed[index]
                and (outer := block.box.parent)
            ):
                names = (block.box.names, outer.names, (outer.parent or outer).names)
                if outer.names and outer.end - outer.start < _LONGEST_GAP:
                    twins.setdefault(tuple(_DIGITS.sub("", name) for name in names), []).append(index)
        for group in twins.values():
            kept = [index for index in group if self.keep[index]]
            if len(kept) > 1 and 2 * len(kept) >= len(group):
                for index in group:
                    self.keep[index] = self.keep[index] or self.chances[index] > _IN_FLOW

    def keep_long_text(self) -> None:
        """The model doubts the last few hundredths of any page, which in a long one are whole chapters.

        So there, prose stays when most prose in the same markup does.
        """
        if sum(compress(self.sizes, self.keep)) < _LONG_TEXT:
            return
        looks: dict[tuple[str | None, ...], list[int]] = {}
        for index, block in enumerate(self.blocks):
            if self.allowed[index] and 2 * block.linked < self.sizes[index]:
                box = block.box
                outer = box.parent or box
                look = (box.tag, box.element.attr("class"), outer.tag, outer.element.attr("class"))
                looks.setdefault(look, []).append(index)
        for group in looks.values():
            kept = sum([self.keep[index] for index in group])
            if kept >= _MANY_TWINS and 2 * kept > len(group):
                for index in group:
                    self.keep[index] = True

    def _belongs(self, index: int, before: int, after: int, in_manual: bool) -> bool:
        block = self.blocks[index]
        in_prose = block.box.tag in _PROSE_TAGS and 2 * block.linked < self.sizes[index]
        if in_manual:
            return in_prose or block.box.tag == "figcaption" or self.blocks[index + 1].kind == Kind.CODE
        in_flow = _flow(self.blocks[before]) is _flow(block) is _flow(self.blocks[after])
        return in_prose and in_flow and self.chances[index] > _IN_FLOW

    def keep_units_whole(self) -> None:
        """A list, a quote, a callout or a tab is kept whole once much of it is. A menu goes whole."""
        kept, before = self._kept_before(), self.before
        done = len(self.blocks)
        for box in reversed(self.layout.boxes):
            if box.end > done or not (box.tag in _WHOLE_TAGS or box.hints & _WHOLE_HINTS):
                continue
            share = (kept[box.end] - kept[box.start]) / (before[box.end] - before[box.start])
            if box.hints & _WHOLE_HINTS:
                whole = share > 0.3 or (box.end - box.start < _LONGEST_GAP and self._is_amid(box, kept))
            else:
                whole = share > (0.5 if self._is_link(box.start) else 0.3) and not self._is_cards(box)
            if whole:
                self._take(box.start, box.end)
                done = box.start
            elif 0 < share < 0.2 and all(self._is_link(index) for index in range(box.start, box.end)):
                self.keep[box.start : box.end] = [False] * (box.end - box.start)

    def _is_amid(self, box: Box, kept: list[int]) -> bool:
        """Whether content follows and leads up to `box`. For a warning, either among its siblings will do."""
        if box.hints & hints.CALLOUT and box.parent:
            before, after = kept[box.start] - kept[box.parent.start], kept[box.parent.end] - kept[box.end]
            if (before and after) or ((before or after) and box.frame and box.frame.title in _WARNINGS):
                return True
        return box.start > 0 and self.keep[box.start - 1] and kept[-1] > kept[box.end]

    def _is_link(self, index: int) -> bool:
        return self.blocks[index].linked >= self.sizes[index]

    def _is_cards(self, box: Box) -> bool:
        """Whether a list lays out teasers or products, each with its own controls, and is not prose."""
        if box.tag not in ("ul", "ol"):
            return False
        blocks = self.blocks[box.start : min(box.end, box.start + 50)]
        return 3 * sum(
            block.box.tag not in _PROSE_TAGS and block.kind == Kind.TEXT for block in blocks
        ) > len(blocks)

    def keep_notes(self) -> None:
        """Footnotes stay with the text that cites them, unless they would swamp it."""
        kept = self._kept_before()
        for box in self.layout.boxes:
            if (
                box.hints & hints.NOTES
                and 4 * (self.before[box.end] - self.before[box.start]) < kept[box.start]
            ):
                self._take(box.start, box.end)

    def _names_the_site(self, index: int, text_start: int) -> bool:
        """A site's name is a link in a landmark. Far above the text, either is enough."""
        is_link, in_landmark = bool(self.blocks[index].linked), not self.allowed[index]
        if text_start - index < _NEAR_TITLE:
            return is_link and in_landmark
        return is_link or in_landmark

    def keep_headings(self) -> None:
        """A heading stays with its section, and the page's title with the page."""
        blocks, keep = self.blocks, self.keep
        for index in range(len(blocks) - 2, -1, -1):
            block, after = blocks[index], blocks[index + 1]
            if block.kind in _TITLES and not keep[index] and keep[index + 1] and self.allowed[index]:
                keep[index] = after.kind != Kind.HEADING or after.level > block.level
        first = keep.index(True) if True in keep else 0
        if not any(kept and block.level == 1 for block, kept in zip(blocks, keep, strict=True)):
            for index in range(min(first + 3, len(blocks) - 1), -1, -1):
                if blocks[index].level == 1 and not self._names_the_site(index, first):
                    keep[index] = True
                    break
        last = len(keep) - 1
        while last > first and (
            not keep[last]
            or (blocks[last].kind == Kind.HEADING and not blocks[last].linked and not keep[last - 1])
        ):
            keep[last] = False
            last -= 1


def _flow(block: Block) -> Box | None:
    """The box whose run of text the block is part of, be it a paragraph there or an item of a list."""
    box = block.box.parent
    while box and box.tag in _LIST_TAGS:
        box = box.parent
    return box


def _is_listing(block: Block) -> bool:
    return block.kind == Kind.CODE or bool(block.box.hints & hints.SIGNATURE)


def _is_needless_quote(block: Block, said: set[str]) -> bool:
    """A short quote shows what is being answered; a long one only repeats a post that is above."""
    if block.kind != Kind.TEXT or not block.box.frame or block.box.frame.marker != Frame.QUOTE:
        return False
    return (
        len(block.text) > _LONGEST_QUOTE and block.text in said
    ) or "expandlink" in block.box.names.lower()


def is_in(block: Block, hint: int) -> bool:
    box: Box | None = block.box
    while box is not None and not box.hints & hint:
        box = box.parent
    return box is not None
