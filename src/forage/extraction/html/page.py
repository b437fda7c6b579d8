"""From a parsed tree to the blocks that a visitor could read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from forage import dom
from forage.dom import Element
from forage.extraction.html import diagrams, hints, shells
from forage.extraction.html.blocks import Layout
from forage.extraction.html.continuations import join_descriptions
from forage.extraction.html.grids import tidy_grids
from forage.extraction.html.hidden import drop_hidden, hidden_by_style_sheets
from forage.extraction.html.links import Links
from forage.extraction.html.listings import tidy_listings
from forage.extraction.html.maths import replace_formulas
from forage.extraction.html.menus import abridge_menus
from forage.extraction.html.metadata import Metadata, read_metadata
from forage.extraction.html.pagers import mark_pagers
from forage.extraction.html.parsing import parse
from forage.extraction.html.recovery import place_streamed, shipped_html, state_holders
from forage.extraction.html.stand_ins import spell_out
from forage.extraction.html.tabs import label_panels
from forage.extraction.html.walk import walk
from forage.extraction.html.walls import wall_error, wall_name

_NEVER_TEXT = (
    "head, title, script, style, template, svg, canvas, iframe, object, embed, audio, video, select,"
    " datalist, textarea, noembed, noframes, rp, rt, map, .notable-traits"
)
# With less text than this, a page's scripts are searched for its content.
_THIN = 500
# With less than this, content that waits hidden for a script is shown.
_BARE = 150
_SHORT_NOTICE, _LONG_NOTICE = 300, 700
_FROM_SCRIPTS = (
    "The text was recovered from data in the page's scripts, so parts drawn by them may be missing."
)
_REVEALED = "The page hides this text until its scripts run, so it may differ from what a visitor sees."


@dataclass(frozen=True)
class Page:
    """`chrome` marks the blocks in site-wide landmarks."""

    layout: Layout
    chrome: list[bool]
    metadata: Metadata
    url: str
    base: str
    notes: tuple[str, ...] = ()

    def links(self) -> Links:
        return Links(self.url, self.base)


def text_size(text: str) -> int:
    """Length in Latin letters' worth: an ideograph says about as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * sum(character >= "\u2e80" for character in text)


def visible_layout(tree: dom.Document, *, reveal: bool = False, abridge: bool = False) -> Layout:
    """Changes `tree`. With `reveal`, hidden elements that hold a whole article stay.

    With `abridge`, long menus are cut short.
    """
    is_abridged = abridge and abridge_menus(tree)
    replace_formulas(tree)
    spell_out(tree)
    unseen = hidden_by_style_sheets(tree)
    canvas = "" if tree.select_one("style, link, script") else "white"
    for shadow in tree.select("template[shadowrootmode]"):
        shadow.replace_with(*(node for content in shadow for node in content.children))
    tidy_listings(tree)
    drawings = diagrams.set_aside(tree)
    tree.remove(_NEVER_TEXT)
    for fallback in tree.select("noscript"):
        if _is_notice(fallback):
            fallback.extract()
    label_panels(tree)
    drop_hidden(tree, unseen, canvas, reveal=reveal)
    for drawing in drawings:
        diagrams.spell_labels(drawing)
    tidy_grids(tree)
    join_descriptions(tree)
    mark_pagers(tree)
    layout = walk(tree.select_one("body") or Element("body"))
    layout.is_abridged = is_abridged
    return layout


def _is_notice(fallback: Element) -> bool:
    text = fallback.text.strip()
    if len(text) >= _SHORT_NOTICE:
        return len(text) < _LONG_NOTICE and shells.NEEDS_SCRIPTS.search(text) is not None
    return bool(text) and ("script" in text.lower() or not fallback.select_one("p, pre"))


def _chrome(layout: Layout) -> list[bool]:
    chrome = [False] * len(layout.blocks)
    done = len(chrome)
    for box in reversed(layout.boxes):
        # An unclosed header or menu swallows the page.
        if (
            box.hints & hints.CHROME
            and box.end <= done
            and not box.element.select_one("main, article h1, pre")
        ):
            chrome[box.start : box.end] = [True] * (box.end - box.start)
            done = box.start
    return chrome


def own_size(layout: Layout, chrome: list[bool], enough: int) -> int:
    """How much text stands outside the landmarks, counted only until there is `enough`."""
    size = 0
    for block, in_chrome in zip(layout.blocks, chrome, strict=True):
        if not in_chrome and (size := size + text_size(block.text[:enough])) >= enough:
            break
    return size


def read_page(
    data: bytes | str,
    url: str | None,
    content_type: str | None,
    inspect: Callable[[dom.Document], None] = lambda tree: None,
    *,
    whole: bool = False,
) -> Page:
    """`inspect` sees the tree while it still has its menus, hidden or not.

    Unless it is wanted `whole`, a page that has text of its own loses most of its menus.
    """
    tree = parse(data, content_type)
    if wall := wall_name(tree):
        raise wall_error(wall)
    metadata = read_metadata(tree)
    url = url or (metadata.address if metadata.address.startswith(("http://", "https://")) else "")
    try:
        base = tree.base_url(url)
    except ValueError:
        base = url
    place_streamed(tree)
    inspect(tree)
    scripts = tree.select("script")
    asks = any("javascript" in notice.text.lower() for notice in tree.select("noscript"))
    layout = visible_layout(tree, abridge=not whole)
    chrome = _chrome(layout)
    size = own_size(layout, chrome, _THIN)
    if size >= _THIN:
        return Page(layout, chrome, metadata, url, base, shells.gaps(tree, layout, chrome, scripts))
    if layout.is_abridged:
        return read_page(data, url, content_type, whole=True)

    def other_versions() -> Iterator[tuple[Layout, str]]:
        holders = state_holders(parse(data, content_type))
        for html in filter(None, shipped_html(holders, scripts, metadata)):
            yield visible_layout(parse(html)), _FROM_SCRIPTS
        if size < _BARE:
            yield visible_layout(parse(data, content_type), reveal=True), _REVEALED

    for version, note in other_versions() if scripts and not shells.shows_a_source(tree, scripts) else ():
        landmarks = _chrome(version)
        if own_size(version, landmarks, 4 * _THIN) > 2 * size + 40:
            return Page(version, landmarks, metadata, url, base, (note,))
    own = [block for block, in_chrome in zip(layout.blocks, chrome, strict=True) if not in_chrome]
    source = partial(parse, data, content_type)
    shells.check(tree, layout, own, source, scripts=scripts, asks=asks, summary=metadata.description)
    return Page(layout, chrome, metadata, url, base, shells.gaps(tree, layout, chrome, scripts))
