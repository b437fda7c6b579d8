"""Telling a page whose content is elsewhere, or yet to be drawn, from one that is merely short."""

import re
from collections.abc import Callable

from forage import dom
from forage.core.errors import ScriptShell
from forage.core.patterns import regex
from forage.extraction.html.blocks import Block, Layout

UNFINISHED = "The page's main part is drawn by its scripts, and is missing here."
"""The note on a page that has some text of its own. Readers look for it."""
NAVIGATION = r"\blocation(?:\.href)?\s*=(?!=)|\blocation\.(?:replace|assign)\s*\("

_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, #main-app, app-root,"
    " [data-reactroot], [ng-app], [ng-view], #swagger-ui, redoc, #redoc, flt-glass-pane"
)
_LOADING = regex(r"(?:loading|please wait|加载中|正在加载|読み込み中|загрузка)\b[^.]{0,30}[.…]*", re.I)
_UNFILLED = regex(r"\{\{[^{}]*\}\}")
NEEDS_SCRIPTS = regex(
    r"(?:enable|turn on|requires?).{0,40}javascript"
    r"|javascript.{0,40}(?:required|enable|disabled|not available)",
    re.I,
)
_EMPTY, _NEARLY_EMPTY = 150, 400
_SUMMARY = 100
# A page with more than this in plain text has its content, whatever else is still loading.
_MOST_AROUND_A_GAP = 1000
_VIEWERS = "#swagger-ui, redoc, #redoc, #redoc-container, rapi-doc, elements-api, openapi-explorer"
_MAIN = "main, [role=main]"
_PLACES = "#content, #main, #main-content, #page, #container, #docs, #view, #outlet, #mount"
_FORWARDING = regex(
    r"\b(?:redirect(?:ing|ed)?|forwarded|(?:has|have) (?:been )?moved|moved (?:to|permanently)|one moment)\b"
    r"|weiterleit|weitergeleitet|redirig|перенаправл|跳转|重定向|リダイレクト",
    re.I,
)
_ONLY_FORWARDING = regex(r"(?:you are being )?redirect(?:ing|ed)(?: you)?(?: to .{1,200})?\W*", re.I)
_SEARCH = regex(r"search|suche|cherch|busca|búsqueda|поиск|搜索|検索", re.I)
_SEARCH_FIELD = (
    "input[type=search], input[name=q], input[name=query], input[name=search], input[id*=search i]"
)
_PLAYER = regex(r"/embed\b|//player\.|captcha|googletagmanager|/ads?/", re.I)
_OUT_OF_SIGHT = regex(r"display: ?none|visibility: ?hidden|(?<![\w-])(?:width|height): ?[01](?:px)?(?:;|$)")
_ELSEWHERE = "Fetch its address, so that forage can follow it, or save the page that it leads to."


class Forwarding(ScriptShell):
    """The page only sends its visitor on."""


class Framed(ScriptShell):
    """The page only holds frames."""


class SearchForm(ScriptShell):
    """The page only searches its site, with a script."""


def check(
    tree: dom.Document,
    layout: Layout,
    own: list[Block],
    source: Callable[[], dom.Document],
    *,
    scripts: list[dom.Element],
    asks: bool,
    summary: str,
) -> None:
    """Raises if a page of little text is not the content. `own` are its blocks outside the landmarks.

    `tree` has lost what is not text, which `source` parses again. `asks`: a `noscript` asks for JavaScript.
    """
    text = " ".join(block.text for block in own)
    scripted = _is_scripted(scripts)
    if len(text) < _NEARLY_EMPTY and not any(block.box.tag in ("pre", "table") for block in own):
        whole = source()
        if _only_forwards(whole, text, scripts):
            raise Forwarding("blocked", "The page only forwards to another.", _ELSEWHERE)
        if whole.select_one("frameset") or (
            len(text) < _EMPTY and content_frames(whole) and not (scripted and _empty(tree, _MOUNTS))
        ):
            raise Framed("blocked", "The page is only a frame around another.", _ELSEWHERE)
    if (scripted and shows_a_source(tree, scripts)) or is_shell(
        tree, layout, own, scripted=scripted, asks=asks, summary=summary
    ):
        raise shell_error()


def gaps(
    tree: dom.Document, layout: Layout, chrome: list[bool], scripts: list[dom.Element]
) -> tuple[str, ...]:
    """The note UNFINISHED, if the page's text is only what stands around a part that scripts fill."""
    size = 0
    own = []
    for block, in_chrome in zip(layout.blocks, chrome, strict=True):
        if not in_chrome:
            own.append(block)
            if (size := size + len(block.text) - block.linked) > _MOST_AROUND_A_GAP:
                is_waiting = not block.box.element.closest(_MAIN) and _main_says_loading(tree)
                return (UNFINISHED,) if is_waiting and _is_scripted(scripts) else ()
    if not _is_scripted(scripts):
        return ()
    if _awaits_results(tree, own):
        raise SearchForm(
            "blocked",
            "The page is only a search form, whose results are drawn by scripts.",
            "Search with `site` set to this site's address.",
        )
    return (UNFINISHED,) if _has_gap(tree, own, size) else ()


def _main_says_loading(tree: dom.Document) -> bool:
    main = tree.select_one(_MAIN)
    if main is None or len(text := " ".join(main.text[:5000].split())) > _EMPTY:
        return False
    for heading in main.select("h1"):
        text = text.replace(" ".join(heading.text.split()), "", 1)
    return bool(_LOADING.fullmatch(text.strip()))


def _has_gap(tree: dom.Document, own: list[Block], size: int) -> bool:
    if _empty(tree, _VIEWERS):
        return True
    if main := tree.select_one(_MAIN):
        inside = [block for block in own if block.box.element.closest(_MAIN)]
        said = sum(len(block.text) for block in inside if not (block.level or _is_placeholder(block)))
        is_waiting = any(map(_is_placeholder, inside))
        if (is_waiting and said < _EMPTY) or not (
            inside or main.select_one("img, form, a") or size > _NEARLY_EMPTY
        ):
            return True
    mounts = tree.select(f"{_MOUNTS}, {_PLACES}, article")
    if any(_LOADING.fullmatch(" ".join(mount.text.split())) for mount in mounts):
        return True
    if size >= _NEARLY_EMPTY or any(block.box.tag in ("pre", "table") for block in own):
        return False
    if any(_is_placeholder(block) and not block.level for block in own):
        return True
    if sum(block.linked for block in own) > _MOST_AROUND_A_GAP:
        return False  # An index.
    if _empty(tree, _MOUNTS):
        return True
    if size >= _EMPTY:
        return False
    custom = (element for element in tree.select("body *") if "-" in element.tag)
    return _empty(tree, _PLACES) or any(not len(element) and "icon" not in element.tag for element in custom)


def _is_scripted(scripts: list[dom.Element]) -> bool:
    return any("json" not in (script.attr("type") or "") for script in scripts)


def _empty(tree: dom.Document, selector: str) -> bool:
    """Whether one of these elements has nothing in it."""
    return any(not (element.text.strip() or element.select_one("img")) for element in tree.select(selector))


def shows_a_source(tree: dom.Document, scripts: list[dom.Element]) -> bool:
    """Docsify or an API viewer that has not run, whatever few words stand around it."""
    if tree.select_one(".markdown-section, .swagger-ui, .redoc-wrap, .scalar-app"):
        return False
    marks = (f"{script.attr('src', '')} {script.attr('id', '')} {script.text[:2000]}" for script in scripts)
    return _empty(tree, _VIEWERS) or any(
        re.search(
            r"\$docsify\s*=|/docsify(?:@[\w.]+\s|(?:\.min)?\.js)|createApiReference| api-reference ", mark
        )
        for mark in marks
    )


def refresh_of(tree: dom.Document) -> str | None:
    """The address in the page's `meta refresh`: empty if it reloads itself, None if it has none."""
    for meta in tree.select("meta[http-equiv=refresh i]"):
        if not meta.closest("noscript"):
            content = re.sub(r"(?i)^[\s\d.]*[;,]?\s*(?:url\s*=)?", "", meta.attr("content") or "")
            return content.strip().strip("'\"")
    return None


def _only_forwards(tree: dom.Document, text: str, scripts: list[dom.Element]) -> bool:
    title = tree.select_one("title")
    is_told = bool(_FORWARDING.search(f"{title.text if title else ''} {text}"))
    refresh = refresh_of(tree)
    if refresh is not None and re.match(r"(?!https?:)[a-z][\w+.-]*:", refresh, re.I):
        return False  # It opens an app, and the page itself is all there is to read.
    if refresh is not None and (is_told or not text or _LOADING.fullmatch(text)):
        return True
    if any(len(script.text) < 2000 and re.search(NAVIGATION, script.text) for script in scripts):
        return is_told or not (text or tree.select_one(f"{_MOUNTS}, {_VIEWERS}, frameset, script[src]"))
    # Beside a script that may do it, the word alone is enough; a page about redirects says more.
    if _is_scripted(scripts) and len(text) < _EMPTY and re.match(r"\W*redirecting\b", text, re.I):
        return True
    return bool(_ONLY_FORWARDING.fullmatch(text))


def content_frames(tree: dom.Document) -> list[dom.Element]:
    """The frames that may hold a page: not players, trackers or hidden helpers."""
    return [
        frame
        for frame in tree.select("frame[src], iframe[src]")
        if re.match(r"https?:|[^:]+$|[^:]*/", (frame.attr("src") or "").strip(), re.I)
        and not _PLAYER.search(frame.attr("src") or "")
        and not frame.closest("noscript, [hidden]")
        and not {frame.attr("width"), frame.attr("height")} & {"0", "1"}
        and not _OUT_OF_SIGHT.search(frame.attr("style") or "")
    ]


def _awaits_results(tree: dom.Document, own: list[Block]) -> bool:
    """A search page whose list of results is empty. Many pages have such a list in their header."""
    names_search = any(len(block.text) < 30 and _SEARCH.search(block.text) for block in own)
    lists = tree.select("[id*=result i]")
    return (
        names_search
        and not any(
            block.box.tag in ("pre", "table") or (block.level == 1 and not _SEARCH.search(block.text))
            for block in own
        )
        and tree.select_one(_SEARCH_FIELD) is not None
        and any(len(found.text.strip()) < 60 and not found.select_one("a") for found in lists[:1])
    )


def is_shell(
    tree: dom.Document, layout: Layout, own: list[Block], *, scripted: bool, asks: bool, summary: str
) -> bool:
    """`own` are the blocks outside the landmarks. `asks` means that a `noscript` asks for JavaScript."""
    size = sum(len(block.text) for block in own)
    if size >= (_NEARLY_EMPTY if asks else _EMPTY):
        return False
    if len(summary) > _SUMMARY and not layout.figures and all(block.linked for block in own) and len(own) < 4:
        return True  # It describes text that it does not have.
    if not scripted and not asks:
        return False
    if all(_is_placeholder(block) for block in own):
        return bool(own or tree.select_one(_MOUNTS)) or not (layout.figures or _has_prose(layout))
    if any(block.box.tag in ("p", "pre", "table") for block in own):
        return False
    if any(_LOADING.fullmatch(block.text) and not block.level for block in own):
        return True
    return any(
        (asks and not any(b.level for b in own)) or not mount.text.strip() for mount in tree.select(_MOUNTS)
    )


def _is_placeholder(block: Block) -> bool:
    text = block.text
    if _UNFILLED.fullmatch(text) or _LOADING.fullmatch(text):
        return True
    return bool(NEEDS_SCRIPTS.search(text)) and not text.lower().startswith("how")


def _has_prose(layout: Layout) -> bool:
    return any(block.box.tag == "p" and not block.linked and "©" not in block.text for block in layout.blocks)


def shell_error() -> ScriptShell:
    return ScriptShell(
        "blocked",
        "The page is an empty script shell: its content is drawn by JavaScript.",
        hint="Look for the same content as Markdown (llms.txt, the repository, an API), or save the page "
        "from a browser.",
    )
