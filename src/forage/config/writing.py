"""Changing the user's config file without losing anything in it."""

from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit

from forage.config.files import check_tool_names, flatten, mistake_error, parse_toml, read_text
from forage.config.schema import Mistake, Schema, dotted, spelled
from forage.config.sections import FORMAT_VERSION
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
    # Through a link, so that a file kept with the user's dotfiles stays linked.
    path = path.resolve()
    try:
        with locked(path.with_name(f".{path.name}.lock")):
            remove_leftovers(path)
            write_atomic(path, _edited(path, cleaned).encode())
    except OSError as error:
        raise ForageError(
            "config", f"{path} cannot be written: {error.strerror or 'it is locked'}.", "Check its folder."
        ) from None
    return cleaned


def _edited(path: Path, changes: Mapping[str, Value | None]) -> str:
    text = read_text(path)
    tables = parse_toml(path, text)  # A file that does not parse is never overwritten.
    if "version" not in tomlkit.parse(text):
        text = f"version = {FORMAT_VERSION}\n" + ("\n" + text if text else "")
    windows = "\r\n" in text
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    for key, value in changes.items():
        _put(document, _place_of(key, tables) or key.split("."), value)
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
        elif spelled(key, [".".join(names)]):
            return list(names)
    return None


def _put(table: MutableMapping[str, Any], names: list[str], value: Value | None) -> None:
    name = names[0] if names[0] in table else spelled(names[0], table) or names[0]
    if len(names) == 1:
        if value is not None:
            table[name] = list(value) if isinstance(value, tuple) else value
        elif name in table:
            del table[name]
    elif isinstance(table.get(name), MutableMapping):
        _put(table[name], names[1:], value)
    elif value is not None:
        inline = isinstance(table, tomlkit.items.InlineTable)
        inner = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=len(names) > 2)
        _put(inner, names[1:], value)
        table[name] = inner
