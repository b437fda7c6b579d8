"""Turning a value as typed into the setting's own type, or saying what is wrong with it."""

import math
import re
from collections.abc import Sequence
from ipaddress import ip_network

from forage.config import sections
from forage.config.schema import Mistake, Schema, spelled, suggestion
from forage.core import Endpoint, ForageError, Secret, Setting, one_line
from forage.core.settings import Value

_TRUE = ("true", "on", "yes", "1")
_FALSE = ("false", "off", "no", "0")
QUOTING = "Text needs straight quotes, and a Windows path single ones: 'C:\\dir'."
# What `\b`, `\t`, `\n`, `\f` and `\r` become between double quotes.
_ESCAPED = "[\b\t\n\f\r]"
PI_BUILT_INS = (
    "read",
    "bash",
    "powershell",
    "edit",
    "write",
    "grep",
    "find",
    "ls",
    "codemode",
    "tool_search",
)


def clean(schema: Schema, setting: Setting[Value], typed: object) -> Value:
    """Text is accepted for every type, since flags and variables can give nothing else."""
    if isinstance(setting.default, bool):
        return _switch(typed)
    if isinstance(setting.default, int | float):
        return _number(setting, typed)
    if isinstance(setting.default, tuple):
        return tuple(_text(schema, setting, item) for item in _items(typed))
    if setting is sections.SEARCH_BACKEND:
        return ",".join(_choice(item, ("auto", *schema.ids("backends"))) for item in _items(typed)) or "auto"
    if not isinstance(typed, str):
        raise Mistake("must be text", "Put it in quotes.")
    return _text(schema, setting, typed)


def shown(setting: Setting[Value], value: Value, origin: str | None = None) -> Value:
    """The value with any credential masked. `origin` is the variable or file that it came from."""
    if not isinstance(value, str) or not value:
        return value
    if setting is sections.PROXY:
        return re.sub(r"^((?:\w+://)?).*@", r"\1***@", value, flags=re.S)
    if not isinstance(setting, Secret):
        return value
    # A variable holds the secret itself, whatever it starts with.
    if origin not in setting.env:
        if re.fullmatch(r"\$\{?[A-Z_][A-Z0-9_]*\}?", value):
            return value
        if value.startswith("!"):
            # Its arguments may hold the secret itself.
            return "!command"
    return "****" + value[-4:] if len(value) >= 20 else "****"


def _check_backslashes(setting: Setting[Value], typed: str) -> None:
    is_path = setting.name.endswith(("dir", "file")) or setting in sections.PROGRAM_PATHS.values()
    if re.search(rf"\b[A-Za-z]:{_ESCAPED}", typed) or (is_path and re.search(_ESCAPED, typed.rstrip())):
        raise Mistake("holds a control character, as a backslash in double quotes makes one", QUOTING)


def _switch(typed: object) -> bool:
    word = str(typed).strip().lower()
    if word not in _TRUE + _FALSE:
        raise Mistake("must be true or false", "Write `true` or `false`.")
    return word in _TRUE


def _number(setting: Setting[Value], typed: object) -> int | float:
    low, high = setting.limits or (0, math.inf)
    whole = isinstance(setting.default, int)
    try:
        # A person's "12,000" or "12.000" could be either twelve or twelve thousand.
        number = math.nan if re.fullmatch(r"\d+\.\d{3}", str(typed)) and whole else float(str(typed))
    except ValueError:
        number = math.nan
    if not low <= number <= high or (whole and not number.is_integer()):
        span = f"from {low:g} to {high:g}" if high < math.inf else f"of {low:g} or more"
        raise Mistake(
            f"must be a {'whole ' if whole else ''}number {span}",
            "Write it in digits, with no unit or separator.",
        )
    return int(number) if whole else number


def _items(typed: object) -> list[str]:
    if isinstance(typed, str):
        if typed.strip().startswith("[") and typed.strip().endswith("]"):
            typed = typed.strip()[1:-1]
        typed = [item.strip().strip("\"'") for item in typed.split(",")]
    if not isinstance(typed, list | tuple) or not all(isinstance(item, str) for item in typed):
        raise Mistake("must be a list of text", 'Write it like ["a", "b"].')
    return [item.strip() for item in typed if item.strip()]


def _text(schema: Schema, setting: Setting[Value], typed: str) -> str:
    _check_backslashes(setting, typed)
    text = typed.strip()
    if "\0" in text:
        raise Mistake("holds a NUL character", "Remove it.")
    if text.encode(errors="replace").decode() != text:
        raise Mistake("is not UTF-8 text", "Type it again.")
    if setting is sections.SEARCH_ORDER:
        return _choice(text, schema.ids("backends"))
    if setting.choices and (text or setting.default):
        return _choice(text, setting.choices)
    if setting is sections.ALLOW_PRIVATE:
        return _range(text)
    if setting in (sections.ALLOW_DOMAINS, sections.DENY_DOMAINS):
        return _domain(text)
    if setting in sections.TOOL_NAMES.values():
        return _tool_name(text)
    if setting is sections.PROXY and text:
        return _proxy(text)
    if isinstance(setting, Endpoint) and text:
        return _endpoint(text)
    return text


def _choice(word: str, choices: Sequence[str]) -> str:
    choice = spelled(word, choices)
    if choice is None:
        raise Mistake(f"cannot be {one_line(word, 40)!r}", suggestion(word, choices))
    return choice


def _range(text: str) -> str:
    try:
        return str(ip_network("127.0.0.1" if text.lower() == "localhost" else text, strict=False))
    except ValueError:
        raise Mistake(
            f"holds {one_line(text, 40)!r}, which is not an address or range", 'Write it like "127.0.0.1/32".'
        ) from None


def _domain(text: str) -> str:
    from forage.system.urls import parse_url

    try:
        url = parse_url("http://" + text.rpartition("://")[2].lstrip("*."))
    except ForageError:
        url = None
    # A path or pattern would never match, and a deny list must not fail quietly.
    if url is None or "*" in url.host or url.href != url.origin + "/":
        raise Mistake(f"holds {one_line(text, 40)!r}, which is not a domain", 'Write it like "example.com".')
    return url.host


def _tool_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", text):
        raise Mistake("is not a valid tool name", "Use up to 64 letters, digits, `_` and `-`.")
    if text.lower() in PI_BUILT_INS:
        raise Mistake(f"cannot be `{text}`, which is built into pi", "Choose another name.")
    return text


def _proxy(text: str) -> str:
    from forage.system.proxies import parse_proxy

    try:
        parse_proxy(text, "")
    except ForageError as error:
        raise Mistake("is not a valid http, https, socks5 or socks5h address", error.hint) from None
    return text


def _endpoint(text: str) -> str:
    from forage.system.urls import parse_url

    try:
        valid = parse_url(text).port != 0 and re.fullmatch(r"(?i)https?://[^/?#][^?#]*", text)
    except ForageError:
        valid = False
    if not valid:
        raise Mistake(
            "must be an http(s) URL with no password or query", 'Write it like "http://127.0.0.1:8080".'
        )
    return text.rstrip("/")
