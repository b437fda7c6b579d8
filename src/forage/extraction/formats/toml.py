"""TOML. The standard parser checks it and reads its keys, but does not say where they stand."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.data.keys import MAX_DEPTH, Key, Step, keyed_document, too_deep

_NAMES = ("Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile")
_STRING = r"""\"{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*+"|'[^']*+'"""


def sniff(body: Body) -> bool:
    return body.mode != "raw" and (
        body.suffix == ".toml" or "toml" in body.media_type or body.file_name in _NAMES
    )


def convert(body: Body) -> Document:
    text = printable(body.text)
    try:
        tomllib.loads(text)
    except RecursionError:
        raise too_deep("TOML") from None
    except ValueError as fault:
        return keyed_document(body.text, (), body.mode, f"This is not valid TOML: {fault}.")
    return keyed_document(body.text, _keys(text), body.mode)


def _keys(text: str) -> list[Key]:
    top: list[Key] = []
    table: tuple[Step, ...] = ()
    rows: Counter[tuple[Step, ...]] = Counter()
    for start, end, statement, value in _statements(text):
        if value:
            path = (*table, *_steps(f"{statement}=0"))
        else:
            table = ()
            steps = _steps(statement)
            for number, step in enumerate(steps, 1):
                table += (step,)
                rows[table] += number == len(steps) and statement.startswith("[[")
                table += (rows[table] - 1,) if rows[table] else ()
            path = table
        if len(path) > MAX_DEPTH:
            raise too_deep("TOML")
        keys = top
        for depth, part in enumerate(path, 1):
            if not keys or keys[-1].steps != (part,):
                keys.append(Key((part,), start, end, None if value and depth == len(path) else []))
            key = keys[-1]
            key.end = end
            if isinstance(part, int) and path[depth:] == ("name",):
                key.label = value.strip(" \"'")
            keys = key.children if isinstance(key.children, list) else []
    return top


def _statements(text: str) -> Iterator[tuple[int, int, str, str]]:
    """First and last line, and then a table's header, or a key and its value."""
    depth, at, equals, line = 0, 0, 0, 1
    for token in re.finditer(rf"{_STRING}|#[^\n]*|[\[\]{{}}=\n]|\Z", text, re.DOTALL):
        mark = token[0]
        depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        if mark == "=" and not depth:
            equals = token.start()
        elif mark in ("\n", "") and not depth:
            end = line + text.count("\n", at, token.start())
            statement = text[at : equals or token.start()].strip()
            if statement and statement[0] != "#":
                yield line, end, statement, text[equals + 1 : token.start()] if equals else ""
            at, equals, line = token.end(), 0, end + 1


def _steps(statement: str) -> list[str]:
    steps: list[str] = []
    value: Any = tomllib.loads(statement)
    while isinstance(value, dict) and value:
        [(step, value)] = value.items()
        steps.append(step)
    return steps


FORMAT = Format("TOML", sniff, convert, is_code=True)
