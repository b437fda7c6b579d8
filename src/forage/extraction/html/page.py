"""From a parsed tree to the blocks that a visitor could read."""

import re
from dataclasses import dataclass

import turbohtml
from turbohtml import Element

from forage.extraction.html import hints
from forage.extraction.html.blocks import Layout
from forage.extraction.html.grids import tidy_grids
from forage.extraction.html.hidden import drop_hidden, hidden_by_style_sheets
from forage.extraction.html.links import Links
from forage.extraction.html.listings import tidy_listings
from forage.extraction.html.maths import replace_formulas
from forage.extraction.html.metadata import Metadata, read_metadata
from forage.extraction.html.parsing import parse
from forage.extraction.html.recovery import place_streamed, shipped_html, state_holders
from forage.extraction.html.tabs import label_panels
from forage.extraction.html.walk import walk
from forage.extraction.html.walls import shell_error, wall_error, wall_name

_NEVER_TEXT = (
    "head, title, script, style, template, svg, canvas, iframe, object, embed, audio, video, select,"
    " datalist, textarea, noembed, noframes, rp, rt, map"
)
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, #main-app, app-root,"
    " [data-reactroot], [ng-app], [ng-view], #swagger-ui, redoc, #redoc, flt-glass-pane"
)
_LOADING = re.compile(r"(?:loading|please wait|加载中|正在加载|読み込み中|загрузка)\b.{0,30}", re.I)
# With less text than this, a page's scripts are searched for its content.
_THIN = 500
_EMPTY = 150
_LONGEST_NOTICE = 300


@dataclass(frozen=True)
class Page:
    """`chrome` marks the blocks in site-wide landmarks. `recovered` means the text came out of scripts."""

    layout: Layout
    chrome: list[bool]
    metadata: Metadata
    url: str
    base: str
    recovered: bool = False

    def links(self) -> Links:
        return Links(self.url, self.base)


def text_size(text: str) -> int:
    """Length in Latin letters' worth: an ideograph says about as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * sum(character >= "\u2e80" for character in text)


def visible_layout(tree: turbohtml.Document) -> Layout:
    """Changes `tree`."""
    replace_formulas(tree)
    unseen = hidden_by_style_sheets(tree)
    canvas = "" if tree.select_one("style, link, script") else "white"
    for shadow in tree.select("template[shadowrootmode]"):
        shadow.replace_with(*(node for content in shadow for node in content.children))
    tidy_listings(tree)
    tree.remove(_NEVER_TEXT)
    for fallback in tree.select("noscript"):
        text = fallback.text.strip()
        if (
            text
            and len(text) < _LONGEST_NOTICE
            and ("script" in text.lower() or not fallback.select_one("p, pre"))
        ):
            fallback.extract()
    label_panels(tree)
    drop_hidden(tree, unseen, canvas)
    tidy_grids(tree)
    return walk(tree.select_one("body") or Element("body"))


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


def read_page(data: bytes | str, url: str | None, content_type: str | None) -> Page:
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
    scripts = list(tree.iter_elements("script"))
    asks_for_scripts = any("javascript" in notice.text.lower() for notice in tree.iter_elements("noscript"))
    holders = state_holders(tree)
    layout = visible_layout(tree)
    chrome = _chrome(layout)
    size = own_size(layout, chrome, _THIN)
    if size < _THIN and scripts:
        for html in filter(None, shipped_html(holders, scripts, metadata)):
            shipped = visible_layout(parse(html))
            shipped_chrome = _chrome(shipped)
            if own_size(shipped, shipped_chrome, 4 * _THIN) > 2 * size + 40:
                return Page(shipped, shipped_chrome, metadata, url, base, recovered=True)
    if size < _EMPTY and _is_shell(tree, layout, chrome, scripts, asks_for_scripts):
        raise shell_error()
    return Page(layout, chrome, metadata, url, base)


def _is_shell(
    tree: turbohtml.Document,
    layout: Layout,
    chrome: list[bool],
    scripts: list[Element],
    asks_for_scripts: bool,
) -> bool:
    if not asks_for_scripts and not any("json" not in (script.attr("type") or "") for script in scripts):
        return False
    own = [block for block, in_chrome in zip(layout.blocks, chrome, strict=True) if not in_chrome]
    if all(
        _LOADING.fullmatch(block.text)
        or re.search("enable.*javascript|javascript.*(?:required|enable|disabled)", block.text, re.I)
        for block in own
    ):
        return (
            bool(own)
            or (
                not layout.figures
                and not any(
                    block.box.tag == "p" and not block.linked and "©" not in block.text
                    for block in layout.blocks
                )
            )
            or bool(tree.select_one(_MOUNTS))
        )
    if any(block.box.tag in ("p", "pre", "table") for block in own):
        return False
    return any(not mount.text.strip() for mount in tree.select(_MOUNTS))
