"""Telling an empty script shell from a page that is merely short."""

import re

from forage import dom
from forage.core.errors import ScriptShell
from forage.extraction.html.blocks import Block, Layout

_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root, #main-app, app-root,"
    " [data-reactroot], [ng-app], [ng-view], #swagger-ui, redoc, #redoc, flt-glass-pane"
)
_LOADING = re.compile(r"(?:loading|please wait|加载中|正在加载|読み込み中|загрузка)\b[^.]{0,30}[.…]*", re.I)
_UNFILLED = re.compile(r"\{\{[^{}]*\}\}")
NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?).{0,40}javascript"
    r"|javascript.{0,40}(?:required|enable|disabled|not available)",
    re.I,
)
_EMPTY, _NEARLY_EMPTY = 150, 400
_SUMMARY = 100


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
        "The page is an empty script shell: its content is drawn by JavaScript, which forage does not run.",
        hint="Look for the same content as Markdown (llms.txt, the repository, an API), or save the page "
        "from a browser.",
    )
