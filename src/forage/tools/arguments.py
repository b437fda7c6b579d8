"""Checking a tool's arguments, as models really send them and as the predecessors spelled them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from forage.config.schema import spelled, suggestion
from forage.core import ForageError, one_line
from forage.tools.schemas import definitions

LONGEST_TEXT = 8192
_OTHER_NAMES = {
    "web_search": {
        "max_results": "limit",
        "numResults": "limit",
        "provider": "backend",
        "engine": "backend",
        "allowed_domains": "domains",
        "domainFilter": "domains",
        "recencyFilter": "recency",
    },
    "web_fetch": {"prompt": "focus"},
    "web_read": {"responseId": "id"},
    "x_search": {},
}
# pi-webtrail's "exa" is the keyless one, and pi-web-search's "bing" the results page.
_OTHER_BACKENDS = (("engine", "exa", "exa-free"), ("provider", "bing", "bing-html"))
_PAGES_READ_FOR_CONTENT = 3
_PLURALS = {"url": "urls", "query": "queries"}
_ZERO_IS_UNSET = ("max_chars", "frames", "line")


def checked(tool: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments under our names and in our types. Null and empty ones are left out."""
    properties = definitions()[tool]["parameters"]["properties"]
    arguments = {}
    for typed, value in _respelled(tool, {k: v for k, v in given.items() if v not in (None, "", [])}).items():
        name = spelled(typed, properties)
        if name is None:
            raise _wrong(typed, f"is not an argument of {tool}", _nearest(tool, typed))
        if name in _PLURALS and _PLURALS[name] in properties and isinstance(value, list | tuple):
            name = _PLURALS[name]
        # Models that must fill in every argument give 0 for those that they do not need.
        if not (value == 0 and name in _ZERO_IS_UNSET):
            arguments[name] = _converted(name, value, properties[name])
    return arguments


def _nearest(tool: str, typed: str) -> str:
    names = {name: list(definition["parameters"]["properties"]) for name, definition in definitions().items()}
    if tool == "web_fetch" and spelled(typed, names["web_read"]):
        return "It belongs to web_read, which takes the id that a fetch gives."
    return suggestion(typed, names[tool], likeness=0.7)


def _respelled(tool: str, given: dict[str, Any]) -> dict[str, Any]:
    if tool == "web_search":
        _translate_search(given)
    elif tool == "web_fetch":
        _translate_fetch(given)
    for other, ours in _OTHER_NAMES[tool].items():
        if other in given:
            given.setdefault(ours, given.pop(other))
    if tool == "web_search" and "blocked_domains" in given:
        allowed, blocked = (_texts(name, given.pop(name, [])) for name in ("domains", "blocked_domains"))
        given["domains"] = [*allowed, *("-" + domain for domain in blocked)]
    return given


def _translate_search(given: dict[str, Any]) -> None:
    for name, theirs, ours in _OTHER_BACKENDS:
        if str(given.get(name)).strip().lower() == theirs:
            given[name] = ours
    if isinstance(given.get("read"), bool):
        given["read"] *= _PAGES_READ_FOR_CONTENT
    if _switch("includeContent", given.pop("includeContent", False)):
        given.setdefault("read", _PAGES_READ_FOR_CONTENT)


def _translate_fetch(given: dict[str, Any]) -> None:
    if _switch("raw", given.pop("raw", False)):
        given.setdefault("mode", "raw")
    if "prompt" in given:
        # It asks about a video as well as a page, and only a video's reader hears a question.
        given.setdefault("question", given["prompt"])


def _converted(name: str, value: Any, schema: Mapping[str, Any]) -> Any:
    match schema["type"]:
        case "boolean":
            return _switch(name, value)
        case "integer":
            return _whole(name, value, schema["minimum"], schema.get("maximum"))
        case "array":
            items = _texts(name, value)
            if len(items) > (most := schema.get("maxItems", 100)):
                raise _wrong(name, f"takes at most {most} entries", "Split them over several calls.")
            return items
    if name == "backend" and isinstance(value, list | tuple):
        value = ",".join(_texts(name, value))
    text = _text(name, value)
    if "enum" not in schema:
        return text
    if choice := spelled(text, schema["enum"]):
        return choice
    raise _wrong(name, f"cannot be {one_line(text, 40)!r}", f"Use one of: {', '.join(schema['enum'])}.")


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise _wrong(name, "must be text", "Give a string.")
    if len(text := str(value)) > LONGEST_TEXT:
        raise _wrong(name, f"is over {LONGEST_TEXT:,} characters", "Shorten it.")
    # JSON can carry half of a surrogate pair, which no file or socket accepts.
    text = text.encode(errors="replace").decode()
    return text if name == "find" else text.strip()


def _texts(name: str, value: Any) -> list[str]:
    # A list often comes as JSON text, which pi has wrapped in a list by now.
    sole = value[0] if isinstance(value, list) and len(value) == 1 else value
    if isinstance(sole, str) and sole.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(sole)
    return [
        text
        for item in (value if isinstance(value, list | tuple) else [value])
        if (text := _text(name, item))
    ]


def _switch(name: str, value: Any) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise _wrong(name, "must be true or false", "Give a boolean.")
    return str(value).lower() == "true"


def _whole(name: str, value: Any, low: int, high: int | None) -> int:
    with suppress(ValueError):
        number = float(str(value))
        if number.is_integer() and low <= number <= (high or number):
            return int(number)
    span = f"from {low} to {high}" if high else f"of {low} or more"
    raise _wrong(name, f"must be a whole number {span}", "Correct it and call again.")


def _wrong(name: str, problem: str, remedy: str) -> ForageError:
    return ForageError("bad_request", f"`{one_line(name, 40)}` {problem}.", remedy)
