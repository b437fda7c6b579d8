"""Content that ships with the page but that a script would have put in place."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any

from forage.core.patterns import regex
from forage.dom import Comment, Element, Node
from forage.extraction.html.flight import flight_html
from forage.extraction.html.metadata import Metadata, person
from forage.extraction.html.walk import MARKDOWN_TAG

_PLACEMENT = regex(r"""\$R([CSR])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
_STATE = regex(r"\s*(?:window\.|self\.|var |const )[\w.$]+\s*=\s*(?=\{)")
_STATE_ATTRIBUTES = ("data-preloaded", "data-page", "data-props", "data-react-props")
_STATE_HOLDERS = ", ".join(f"[{name}]" for name in _STATE_ATTRIBUTES)
_BODY_KEY = regex(r"(?:body|content|html|markdown|md|mdx|text|cooked|rendered|readme|raw)$", re.I)
_NOT_CONTENT = regex(r"i18n|locale|translation|messages|cookie|consent|legal|footer|nav|config", re.I)
_MARKUP = regex(r"</(?:p|div|h[1-6]|li|pre|td)>|<br ?/?>")
_SHORTEST_BODY = 200


def place_streamed(page: Node) -> None:
    """React streams late parts as hidden elements, each with a script that swaps it for a placeholder."""
    parts = page.select("[hidden][id*='S:']")
    if not parts:
        return
    by_id = {element.attr("id"): element for element in (*parts, *page.select("template[id], [id*='S:']"))}
    scripts = "\n".join(text for script in page.iter_elements("script") if "$R" in (text := script.text))
    moves = {
        (first if call == "S" else second): (second if call == "S" else first)
        for call, first, second in _PLACEMENT.findall(scripts)
    }
    # A saved page may have lost its scripts; the ids still pair up.
    for part in parts:
        name = part.attr("id") or ""
        waiting = name.replace("S:", "P:")
        moves.setdefault(name, waiting if waiting in by_id else name.replace("S:", "B:"))
    for source, target in moves.items():
        content, slot = by_id.get(source), by_id.get(target)
        if (
            content is None
            or slot is None
            or slot.parent is None
            or content == slot
            or content in slot.ancestors
        ):
            continue
        if "B:" in target:
            _drop_fallback(slot)
        slot.replace_with(*content.children)
        content.extract()


def _drop_fallback(slot: Element) -> None:
    fallback: list[Node] = []
    depth = 0
    for node in slot.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if depth < 0:
                for placeholder in fallback:
                    placeholder.extract()
                return
        fallback.append(node)


def _prose(text: str) -> str:
    if _MARKUP.search(text) and "```" not in text:
        return f"<div>{text}</div>"
    return f"<{MARKDOWN_TAG}>{escape(text)}</{MARKDOWN_TAG}>"


def _from_json_ld(things: list[dict[str, Any]]) -> str:
    parts: list[str] = []
    for thing in things:
        body = thing.get("articleBody") or thing.get("text")
        if isinstance(body, str) and body.strip():
            parts.append(_prose(body))
        elif "Product" in str(thing.get("@type")) and isinstance(thing.get("description"), str):
            parts.append(_prose(thing["description"]))
        for key in ("acceptedAnswer", "suggestedAnswer", "comment"):
            replies = thing.get(key)
            for reply in replies if isinstance(replies, list) else [replies]:
                if isinstance(reply, dict) and isinstance(reply.get("text"), str):
                    votes = reply.get("upvoteCount")
                    facts = [
                        person(reply.get("author")) or str(thing.get("name") or ""),
                        f"score {votes}" if votes is not None else "",
                        "accepted" if key == "acceptedAnswer" and "author" in reply else "",
                    ]
                    parts.append(f"<h2>{escape(' · '.join(filter(None, facts)))}</h2>{_prose(reply['text'])}")
    return "".join(dict.fromkeys(parts))


def _bodies(state: Any) -> Iterator[str]:
    """The long texts in an application's state that are named like the body of a page."""
    pending = [("", state)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending.extend(item for item in reversed(value.items()) if not _NOT_CONTENT.search(item[0]))
        elif isinstance(value, list):
            pending.extend((key, item) for item in reversed(value))
        elif isinstance(value, str) and value.startswith('{"'):
            with suppress(ValueError, RecursionError):  # State is often encoded twice.
                pending.append((key, json.loads(value)))
        elif isinstance(value, str) and _is_body(key, value):
            is_program = "_jsx" in value or value.lstrip().startswith(("{", "[{", "<svg", "<script", "data:"))
            if not is_program and (" " in value or not value.isascii()):
                yield value


def _is_body(key: str, text: str) -> bool:
    return bool(_BODY_KEY.search(key)) and (len(text) >= _SHORTEST_BODY or text.startswith("<p>"))


def state_holders(page: Node) -> list[Element]:
    return page.select(_STATE_HOLDERS)


def _from_state(holders: list[Element], scripts: list[Element]) -> str:
    sources = [element.attr(name) or "" for element in holders for name in _STATE_ATTRIBUTES]
    for script in scripts:
        assigned = _STATE.match(script.text)
        if assigned or script.attr("type") == "application/json":
            sources.append(script.text[assigned.end() :] if assigned else script.text)
    bodies: dict[str, None] = {}
    for source in sources:
        with suppress(ValueError, RecursionError):
            bodies.update(dict.fromkeys(_bodies(json.JSONDecoder().raw_decode(source.strip())[0])))
    return "".join(map(_prose, bodies))


def shipped_html(holders: list[Element], scripts: list[Element], metadata: Metadata) -> Iterator[str]:
    """Each version of the content that the page's scripts carry, as HTML."""
    yield flight_html([script.text for script in scripts])
    yield _from_json_ld(metadata.things)
    yield _from_state(holders, scripts)
