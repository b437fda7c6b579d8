"""React Server Components payloads, as Next.js inlines them, turned back into HTML."""

import json
import re
from html import escape
from typing import Any

from forage.core.patterns import regex

_PUSH = regex(r"self\.__next_f\.push\((?=\[1,)")
_ROW = regex(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = regex(r"\$[L@]?([0-9a-f]+)")
_TAG = regex(r"[a-z][a-z\d-]*")
_SKIPPED = frozenset({"script", "style", "head", "title", "meta", "link", "svg", "plaintext", "textarea"})
_WRAPPERS = frozenset({"html", "body"})
_ATTRIBUTES = {
    "className": "class",
    "colSpan": "colspan",
    "rowSpan": "rowspan",
    **{name: name for name in ("id", "href", "src", "alt", "role", "start", "data-language", "data-line")},
}
# The router's props for what is not being shown.
_NOT_SHOWN = frozenset({"notFound", "error", "loading", "fallback", "forbidden", "unauthorized", "G"})


class _Markup(str):
    """Finished HTML, among the values still to be turned into it."""


def _rows(scripts: list[str]) -> dict[str, Any]:
    chunks = []
    for script in scripts:
        for push in _PUSH.finditer(script):
            try:
                chunks.append(str(json.JSONDecoder().raw_decode(script, push.end())[0][1]))
            except (ValueError, RecursionError):
                break
    stream = "".join(chunks).encode(errors="replace")
    rows: dict[str, Any] = {}
    position = 0
    while row := _ROW.match(stream, position):
        if row[2]:  # Text, with its length in bytes and no line end.
            position = row.end() + int(row[2], 16)
            text = stream[row.end() : position].decode(errors="replace")
            rows[row[1].decode()] = "$" + text if text.startswith("$") else text
            continue
        position = stream.find(b"\n", row.end()) + 1 or len(stream)
        try:
            rows[row[1].decode()] = json.loads(stream[row.end() : position])
        except (ValueError, RecursionError):  # An import or a hint.
            continue
    return rows


def _is_element(value: Any) -> bool:
    return isinstance(value, list) and len(value) >= 4 and value[0] == "$" and isinstance(value[3], dict)


def flight_html(scripts: list[str]) -> str:
    rows = _rows(scripts)
    out: list[str] = []
    # Each value with whether it is a child of an element, where a string is text and not routing data.
    pending: list[tuple[Any, bool]] = [(f"${name}", False) for name in reversed(rows) if name]
    while pending:
        value, shown = pending.pop()
        if isinstance(value, _Markup):
            out.append(value)
        elif isinstance(value, str):
            if reference := _REFERENCE.fullmatch(value):
                # A row is used once, so references can neither loop nor multiply.
                if shown or not isinstance(rows.get(reference[1]), str):
                    pending.append((rows.pop(reference[1], None), shown))
            elif shown and (value[:1] != "$" or value[:2] == "$$"):
                out.append(escape(value.removeprefix("$")))
        elif _is_element(value):
            pending.extend(reversed(_element(str(value[1]), value[3], rows)))
        elif isinstance(value, list):
            pending.extend((item, shown) for item in reversed(value))
        elif isinstance(value, dict):
            pending.extend((item, False) for key, item in reversed(value.items()) if key not in _NOT_SHOWN)
        elif shown and type(value) in (int, float):
            out.append(str(value))
    return "".join(out)


def _resolved(value: Any, rows: dict[str, Any]) -> str:
    if isinstance(value, str) and (reference := _REFERENCE.fullmatch(value)):
        value = rows.pop(reference[1], None)
    return value if isinstance(value, str) else ""


def _element(tag: str, props: dict[str, Any], rows: dict[str, Any]) -> list[tuple[Any, bool]]:
    children = (props.get("children"), True)
    if tag in _SKIPPED or (props.get("hidden") is True and props.get("role") != "tabpanel"):
        return []
    if not _TAG.fullmatch(tag) or tag in _WRAPPERS:
        # A client component: its code is not here, but its props often say what it draws.
        if source := _resolved(props.get("code"), rows):
            language = escape(str(props.get("language") or props.get("lang") or ""))
            return [(_Markup(f'<pre data-language="{language}">{escape(source)}</pre>'), True)]
        if not isinstance(props.get("href"), str):
            return [children]
        tag = "a"
    attributes = "".join(
        f' {name}="{escape(str(props[prop]))}"' for prop, name in _ATTRIBUTES.items() if prop in props
    )
    if isinstance(style := props.get("style"), dict):
        css = ";".join(re.sub("(?=[A-Z])", "-", name) + f":{value}" for name, value in style.items())
        attributes += f' style="{escape(css)}"'
    if isinstance(inner := props.get("dangerouslySetInnerHTML"), dict):
        children = (_Markup(_resolved(inner.get("__html"), rows)), True)
    closing = "" if tag == "br" else f"</{tag}>"
    return [(_Markup(f"<{tag}{attributes}>"), True), children, (_Markup(closing), True)]
