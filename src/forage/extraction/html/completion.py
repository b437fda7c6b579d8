"""What a choice of main content must not lose, however it scored: the names and lists of a manual."""

import re
from functools import lru_cache
from itertools import accumulate, compress, islice

from forage.core.patterns import regex
from forage.core.routes import is_route
from forage.extraction.html import blocks as b
from forage.extraction.html import hints
from forage.extraction.html.blocks import Block, Box, Kind, Layout
from forage.extraction.html.diagrams import TAG as DIAGRAM
from forage.extraction.html.page import Page

_FEWEST_TERMS = 4
_NAME = regex(r"--?\w|[a-zA-Z]+_\w+$|[\w.]+ ?\(\)$")
_CALL = regex(r"[^\W\d][\w.:]+\(.*\)")
_SHORT_PANEL = 200
_FARTHEST_TITLE = 6
_THIN, _INTRODUCTION = 2000, 1000
_ROWS = ("li", "dt")
_UNCLOSED = 8
_MENU = regex(r"nav|menu|side|foot|head|widget|related|social|share|breadcrumb")
_FARTHEST_MENU = 8
_MANY_LINKS = 10
_LONGEST_CONTROL = 12
_SHORTEST_DESCRIPTION = 20


def completed(page: Page, chosen: list[bool], *, is_thread: bool) -> list[bool]:
    layout, keep = page.layout, chosen[:]
    if True in keep and not is_thread and not all(keep):
        if _is_reference(layout, keep):
            _keep_reference(page, keep)
            _find_title(page, keep)
        _keep_declarations(page, keep)
        _keep_panels(page, keep)
        _keep_index(page, keep)
        if _is_thin(layout, keep):
            _keep_link_lists(page, keep)
        _keep_terms(layout, keep)
        _keep_unclosed(page, keep)
        for index, block in enumerate(layout.blocks):
            if block.box.tag == DIAGRAM and any(keep[max(0, index - 1) : index + 2]):
                keep[index] = not page.chrome[index]
    for index in (*layout.pagers, *_folded_titles(layout.blocks)):
        keep[index] = False
    return keep if True in keep else chosen


def _folded_titles(blocks: list[Block]) -> list[int]:
    """What can be folded may have its title twice, once for each state, of which a style sheet shows one."""
    closed = [at for at, block in enumerate(blocks) if "▹" in block.text or "▸" in block.text]
    return [
        at
        for at in closed
        if at + 1 < len(blocks) and blocks[at + 1].text == re.sub("[▹▸]", "▾", blocks[at].text)
    ]


def lost_links(page: Page, keep: list[bool]) -> tuple[str, ...]:
    """A note, if a page says little and most of what was left out of it is links."""
    if not _is_thin(page.layout, keep):
        return ()
    rows = zip(page.layout.blocks, keep, page.chrome, strict=True)
    boxes = [block.box for block, kept, in_chrome in rows if not (kept or in_chrome) and _leads_away(block)]
    lost = sum(not _is_in_menu(box) for box in boxes) if len(boxes) >= _MANY_LINKS else 0
    if lost < _MANY_LINKS:
        return ()
    return (f"{lost:,} lines of links were left out as menus. For them, ask again with `mode: full`.",)


@lru_cache(maxsize=256)
def _names_a_menu(names: str) -> bool:
    return _MENU.search(names.lower()) is not None


def _is_in_menu(box: Box) -> bool:
    for _ in range(_FARTHEST_MENU):
        if box.parent is None:
            break
        if box.tag == "aside" or (box.names and _names_a_menu(box.names)):
            return True
        box = box.parent
    return False


def _keep_unclosed(page: Page, keep: list[bool]) -> None:
    """Paragraphs in boxes that were never closed sink ever deeper, and score ever less like the first."""
    depths: dict[Box, int] = {}
    for box in page.layout.boxes:
        if (
            (outer := box.parent)
            and outer.end == box.end
            and outer.start < box.start
            and outer.tag == box.tag
        ):
            depths[outer] = depths.get(box, 0) + 1
    deepest = max(depths, key=depths.__getitem__, default=None)
    if deepest is None or depths[deepest] < _UNCLOSED:
        return
    inside = list(enumerate(page.layout.blocks))[deepest.start : deepest.end]
    looks = {(block.box.tag, block.box.names) for index, block in inside if keep[index]}
    if looks:
        looks.add((deepest.tag, deepest.names))  # Past the parser's greatest depth, text loses its own box.
    for index, block in inside:
        if (block.box.tag, block.box.names) in looks and 2 * block.linked < len(block.text):
            keep[index] = keep[index] or not page.chrome[index]


def _is_thin(layout: Layout, keep: list[bool]) -> bool:
    sizes = accumulate(len(block.text) - block.linked for block in compress(layout.blocks, keep))
    return all(size < _THIN for size in sizes)


def _leads_away(block: Block) -> bool:
    return 2 * block.linked > len(block.text) and bool(block.styles) and not _leads_within(block)


def _keep_index(page: Page, keep: list[bool]) -> None:
    """Where rows of links are most of a page and stand in no menu, they are what it is for."""
    blocks = page.layout.blocks
    prose = (block for block in compress(blocks, keep) if block.box.tag not in _ROWS)
    if any(size > _INTRODUCTION for size in accumulate(len(block.text) - block.linked for block in prose)):
        return
    if sum(block.box.tag in _ROWS for block in blocks) < _MANY_LINKS:
        return
    own = [at for at, block in enumerate(blocks) if not (page.chrome[at] or _is_in_menu(block.box))]
    rows = [at for at in own if blocks[at].linked and blocks[at].box.tag in _ROWS]
    in_rows, in_all = (sum(len(blocks[at].text) for at in group) for group in (rows, own))
    if len(rows) >= _MANY_LINKS and 3 * in_rows > 2 * in_all:
        for at in own:
            keep[at] = keep[at] or rows[0] <= at <= rows[-1] or blocks[at].box.tag in _ROWS


def _keep_link_lists(page: Page, keep: list[bool]) -> None:
    """A landing page's few words introduce its lists, which stand in the same flow of text."""
    blocks = page.layout.blocks
    flows = {block.box.parent for block in compress(blocks, keep) if block.level or block.box.tag == "p"}
    for box in page.layout.boxes:
        if box.tag not in ("ul", "ol", "dl") or box.names or page.chrome[box.start]:
            continue
        outer = box
        while (wrapper := outer.parent) and outer.start - wrapper.start < 2 and wrapper.end == box.end:
            if wrapper in flows:
                break
            outer = wrapper
        if (
            outer.parent in flows
            and not _is_in_menu(box)
            and any(map(_leads_away, blocks[box.start : box.end]))
        ):
            keep[outer.start : box.end] = [True] * (box.end - outer.start)


def _is_reference(layout: Layout, keep: list[bool]) -> bool:
    blocks = layout.blocks
    if any(block.box.hints & hints.SIGNATURE for block in compress(blocks, keep)):
        return True
    named = (
        block
        for block in compress(blocks, keep)
        if (block.level or block.box.tag == "dt") and _is_name(block)
    )
    return next(islice(named, _FEWEST_TERMS - 1, None), None) is not None


def _is_name(title: Block) -> bool:
    if title.level:
        return bool(_NAME.match(title.text) or _CALL.match(title.text))
    return bool(_NAME.match(title.text) or (title.styles and title.styles[0][0] & b.CODE))


def _keep_declarations(page: Page, keep: list[bool]) -> None:
    """A heading that declares a symbol and has an id goes on from the text above, with nothing under it."""
    blocks = page.layout.blocks
    for box in page.layout.anchored.values():
        index = box.start
        if box.end != index + 1 or keep[index] or not blocks[index].level or page.chrome[index]:
            continue
        above = range(index - 1, max(-1, index - _FARTHEST_TITLE), -1)
        last = next((at for at in above if keep[at]), None)
        outer = box.parent or box
        if last is not None and _CALL.match(blocks[index].text) and not _is_in_menu(outer):
            for at in range(last + 1, outer.end if outer.start == index else box.end):
                keep[at] = keep[at] or at == index or not (page.chrome[at] or _is_control(blocks[at]))


def _keep_panels(page: Page, keep: list[bool]) -> None:
    """A tab of a few words scores as a menu does. It stays if it touches what is kept."""
    blocks = page.layout.blocks
    panels = [box for box in page.layout.boxes if box.hints & hints.TAB and not page.chrome[box.start]]
    for box in (*panels, *reversed(panels)):
        own = blocks[box.start : box.end]
        if (
            len(own) > 1
            and True in keep[max(0, box.start - 1) : box.end + 1]
            and sum(len(block.text) for block in own) <= _SHORT_PANEL
            and not any(map(_leads_away, own))
        ):
            keep[box.start : box.end] = [True] * len(own)


def _content(layout: Layout, keep: list[bool]) -> Box:
    """The smallest box that holds nearly all that is kept."""
    before = [0]
    for block, kept in zip(layout.blocks, keep, strict=True):
        before.append(before[-1] + len(block.text) * kept)
    return next(box for box in layout.boxes if before[box.end] - before[box.start] >= 0.95 * before[-1])


def _keep_reference(page: Page, keep: list[bool]) -> None:
    """A name is short and often a link, so it scores as clutter does."""
    layout = page.layout
    blocks = layout.blocks
    content = main = _content(layout, keep)
    while main.parent and not main.hints & hints.MAIN:
        main = main.parent
    inside = range(main.start, main.end) if main.parent else range(content.start, content.end)
    firm = [
        index
        for index in inside
        if keep[index] or (_is_never_clutter(blocks[index]) and not page.chrome[index])
    ]
    above = range(max(0, firm[0] - _FARTHEST_TITLE), firm[0])
    first = next((index for index in above if keep[index] and blocks[index].level == 1), firm[0])
    for index in range(first, firm[-1] + 1):
        if not keep[index] and not page.chrome[index] and not _is_control(blocks[index]):
            keep[index] = True


def _find_title(page: Page, keep: list[bool]) -> None:
    """Some manuals set their title in a plain box, which is known by repeating the page's `title`."""
    blocks, title = page.layout.blocks, page.metadata.title
    first = keep.index(True)
    if any(block.level == 1 for block in blocks[: first + _FARTHEST_TITLE]):
        return
    for index in range(max(0, first - _FARTHEST_TITLE), first + 1):
        block = blocks[index]
        if (
            block.kind == Kind.TEXT
            and "title" in block.box.names
            and (title or block.text).endswith(block.text)
        ):
            block.kind, block.level, keep[index] = Kind.HEADING, 1, True
            return


def _is_never_clutter(block: Block) -> bool:
    is_description = block.kind == Kind.TABLE or block.box.tag == "dd"
    if is_description:
        return 2 * block.linked < len(block.text) and len(block.text) > _SHORTEST_DESCRIPTION
    return bool(block.box.hints & hints.SIGNATURE)


def _is_control(block: Block) -> bool:
    """A line of a table of contents, or a link such as "Run" or "source"."""
    if not block.linked or block.kind != Kind.TEXT or block.linked < 0.7 * len(block.text):
        return block.kind == Kind.LABEL and _leads_within(block) and not block.box.hints & hints.SIGNATURE
    is_name = block.styles[0][0] & b.CODE or block.box.frame
    return _leads_within(block) or (len(block.text) <= _LONGEST_CONTROL and not is_name)


def _leads_within(block: Block) -> bool:
    target = block.styles[0][1]
    if target[1:] == block.box.element.attr("id"):
        return False  # Its own permalink.
    return target[:1] == "#" and not is_route(target[1:]) and block.linked >= 0.7 * len(block.text)


def _keep_terms(layout: Layout, keep: list[bool]) -> None:
    """A description is never shown without its terms, or it would pass for that of the term before."""
    terms: dict[Box | None, list[Box]] = {}
    described: set[Box | None] = set()
    for box in layout.definitions:
        if box.tag == "dt":
            if box.parent in described:
                described.remove(box.parent)
                del terms[box.parent]
            terms.setdefault(box.parent, []).append(box)
        elif box.parent in terms:
            described.add(box.parent)
            if True in keep[box.start : box.end]:
                for term in terms[box.parent]:
                    keep[term.start : term.end] = [True] * (term.end - term.start)
