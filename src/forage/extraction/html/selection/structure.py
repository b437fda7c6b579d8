"""Where the page's structure overrules the scores of single blocks."""

from itertools import accumulate, pairwise

from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Kind, Layout
from forage.extraction.html.threads import Post

_WHOLE_TAGS = frozenset({"ul", "ol", "dl", "details", "blockquote"})
_WHOLE_HINTS = hints.CALLOUT | hints.TAB
_PROSE_TAGS = frozenset({"p", "li", "dd", "dt", "blockquote", "summary"})
_TITLES = (Kind.HEADING, Kind.LABEL, Kind.SIGNATURE)
_LONGEST_GAP = 12


class Choice:
    """The blocks to keep, as the rules change them. `allowed` is false inside the site's landmarks."""

    def __init__(self, layout: Layout, keep: list[bool], chrome: list[bool]) -> None:
        self.layout, self.blocks, self.keep = layout, layout.blocks, keep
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

    def follow_thread(self, posts: list[Post]) -> list[Post]:
        """On a page that is a thread, keeps every post whole. Returns the posts that are shown."""
        kept = self._kept_before()
        in_posts = sum(kept[post.body.end] - kept[post.body.start] for post in posts)
        is_thread = in_posts > 0.5 * kept[-1]
        shown = [post for post in posts if is_thread or kept[post.body.end] > kept[post.body.start]]
        done = 0
        for post in shown:
            start, done = max(done, post.whole.start), max(done, post.whole.end)
            for index in range(start, done):
                self.allowed[index] = False
                # Long text beside the known bodies may be a post that went unrecognised.
                self.keep[index] = self.keep[index] and (
                    self.sizes[index] > 200 or self.blocks[index].kind == Kind.CODE
                )
        for post in shown:
            self.keep[post.body.start : post.body.end] = [True] * (post.body.end - post.body.start)
        return shown

    def keep_listings(self) -> None:
        """Code is never clutter, and nor is the prose around it; a table inside the content is content."""
        content = self._content()
        inside = [index for index in range(content.start, content.end) if self.keep[index]]
        for index, block in enumerate(self.blocks):
            if self.keep[index] or not self.allowed[index] or not inside:
                continue
            if block.kind in (Kind.CODE, Kind.SIGNATURE):
                self.keep[index] = content.start <= index < content.end or _is_in(block, hints.MAIN)
            elif block.kind == Kind.TABLE and inside[0] < index < inside[-1]:
                self.keep[index] = 2 * block.linked < self.sizes[index] or self.keep[index - 1]

    def close_gaps(self) -> None:
        """In a manual, what stands between two kept blocks of one flow of text belongs to it."""
        kept = [index for index, flag in enumerate(self.keep) if flag]
        if sum(self.blocks[index].kind in (Kind.CODE, Kind.SIGNATURE) for index in kept) < 1:
            return
        for before, after in pairwise(kept):
            if 1 < after - before <= _LONGEST_GAP:
                for index in range(before + 1, after):
                    block = self.blocks[index]
                    in_prose = block.box.tag in _PROSE_TAGS and 2 * block.linked < self.sizes[index]
                    names_listing = self.blocks[index + 1].kind == Kind.CODE
                    self.keep[index] = self.allowed[index] and (in_prose or names_listing)

    def keep_units_whole(self) -> None:
        """A list, a quote, a callout or a tab is kept whole once much of it is."""
        kept, before = self._kept_before(), self.before
        done = len(self.blocks)
        for box in reversed(self.layout.boxes):
            if box.end > done or not (box.tag in _WHOLE_TAGS or box.hints & _WHOLE_HINTS):
                continue
            share = (kept[box.end] - kept[box.start]) / (before[box.end] - before[box.start])
            if box.hints & _WHOLE_HINTS:
                beside = box.start > 0 and self.keep[box.start - 1] and kept[-1] > kept[box.end]
                whole = share > 0.3 or (beside and box.end - box.start < _LONGEST_GAP)
            else:
                whole = share > 0.5 and not self._is_cards(box)
            if whole:
                self._take(box.start, box.end)
                done = box.start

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

    def keep_headings(self) -> None:
        """A heading stays with its section, and the page's title with the page."""
        blocks, keep = self.blocks, self.keep
        for index in range(len(blocks) - 2, -1, -1):
            block, after = blocks[index], blocks[index + 1]
            if block.kind in _TITLES and not keep[index] and keep[index + 1] and self.allowed[index]:
                keep[index] = after.kind != Kind.HEADING or after.level > block.level
        first = keep.index(True) if True in keep else 0
        if not any(kept and block.level == 1 for block, kept in zip(blocks, keep, strict=True)):
            for index in range(min(first + 3, len(blocks) - 1), max(-1, first - 25), -1):
                if blocks[index].level == 1 and (self.allowed[index] or not blocks[index].linked):
                    keep[index] = True
                    break
        last = len(keep) - 1
        while last > first and (
            not keep[last]
            or (blocks[last].kind == Kind.HEADING and not blocks[last].linked and not keep[last - 1])
        ):
            keep[last] = False
            last -= 1


def _is_in(block: Block, hint: int) -> bool:
    box: Box | None = block.box
    while box is not None and not box.hints & hint:
        box = box.parent
    return box is not None
