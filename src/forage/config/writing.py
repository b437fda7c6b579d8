"""Changing the user's config file without losing anything in it."""

import re
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from forage.config import hosts
from forage.config.files import check_tool_names, flatten, mistake_error, parse_toml, read_text
from forage.config.notation import written
from forage.config.salvage import SET_ASIDE, parsable
from forage.config.schema import Mistake, Schema, dotted, spelled
from forage.config.sections import FORMAT_VERSION, MASTER_SWITCH
from forage.config.values import clean
from forage.core import ForageError
from forage.core.settings import Value
from forage.system.files import locked, remove_leftovers, write_atomic


def set_values(path: Path, schema: Schema, changes: Mapping[str, object]) -> dict[str, Value | None]:
    """Set dotted keys, all or none; None removes one. Returns them as they were stored."""
    cleaned: dict[str, Value | None] = {}
    for key, typed in changes.items():
        try:
            section, setting = schema.find(key)
            cleaned[dotted(section, setting.name)] = None if typed is None else clean(schema, setting, typed)
        except Mistake as mistake:
            raise mistake_error(path, key, mistake) from None
    _rewrite(path, lambda path, text: _edited(path, text, cleaned))
    return cleaned


def switch(path: Path, on: bool) -> None:
    """Set the master switch even in a file that does not parse, whose other lines stay as they are."""

    def switched(path: Path, text: str) -> str:
        usable, mistakes = parsable(path, text)
        if not mistakes:
            return _edited(path, text, {MASTER_SWITCH.name: on})
        top, *tables = re.split(rf"(?m)^(?=(?:{SET_ASIDE})?[ \t]*\[)", usable, maxsplit=1)
        top = re.sub(rf"""(?mi)^(?:{SET_ASIDE})?[ \t"']*{MASTER_SWITCH.name}\b.*\n?""", "", top)
        line = f"{MASTER_SWITCH.name} = {written(on)}" + ("\r\n" if "\r\n" in text else "\n")
        return "".join([line, top, *tables]).replace(SET_ASIDE, "")

    _rewrite(path, switched)


def replace_lines(path: Path, numbers: range, new: str) -> None:
    """An empty `new` removes them."""

    def replaced(path: Path, text: str) -> str:
        lines = text.split("\n")
        lines[numbers.start - 1 : numbers.stop - 1] = [new + "\r" * ("\r\n" in text)] if new else []
        return "\n".join(lines)

    _rewrite(path, replaced)


def _rewrite(path: Path, change: Callable[[Path, str], str]) -> None:
    # Through a link, so that a file kept with the user's dotfiles stays linked.
    path = path.resolve()
    try:
        with locked(path.with_name(f".{path.name}.lock")):
            remove_leftovers(path)
            write_atomic(path, change(path, read_text(path)).encode())
    except OSError as error:
        raise ForageError(
            "config", f"{path} cannot be written: {error.strerror or 'it is locked'}.", "Check its folder."
        ) from None


def _edited(path: Path, text: str, changes: Mapping[str, Value | None]) -> str:
    tables = parse_toml(path, text)  # A file that does not parse is never overwritten.
    if "version" not in tomlkit.parse(text):
        text = f"version = {FORMAT_VERSION}\n" + ("\n" + text if text else "")
    windows = "\r\n" in text
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    for key, value in changes.items():
        _put(document, _place_of(key, tables) or hosts.path_of(key) or key.split("."), value)
    text = tomlkit.dumps(document)
    check_tool_names(path, dict(flatten(parse_toml(path, text))))
    return text.replace("\n", "\r\n") if windows else text


def _place_of(key: str, tables: Mapping[str, Any], above: tuple[str, ...] = ()) -> list[str] | None:
    """Where the file sets `key` already. It may be quoted whole, or its table spelled two ways."""
    for name, value in tables.items():
        names = (*above, name)
        if isinstance(value, dict):
            if found := _place_of(key, value, names):
                return found
        elif _same_key(key, ".".join(names)):
            return list(names)
    return None


def _same_key(key: str, written: str) -> bool:
    """In a host's name, a hyphen makes another host."""
    path = hosts.path_of(key)
    return path == hosts.path_of(written) if path else bool(spelled(key, [written]))


def _put(table: MutableMapping[str, Any], names: list[str], value: Value | None, exact: bool = False) -> None:
    name = names[0] if exact or names[0] in table else spelled(names[0], table) or names[0]
    if len(names) == 1:
        if value is not None:
            table[name] = list(value) if isinstance(value, tuple) else value
        elif name in table:
            del table[name]
    elif isinstance(table.get(name), MutableMapping):
        _put(table[name], names[1:], value, exact or name == "hosts")
    elif value is not None:
        inline = isinstance(table, tomlkit.items.InlineTable)
        inner = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=len(names) > 2)
        _put(inner, names[1:], value)
        table[name] = inner
