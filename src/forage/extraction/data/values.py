"""Parsed data whose numbers keep their digits."""

import json
from typing import Any


class Number(str):
    """A number as it was written: as a float, version 1.10 would be 1.1."""

    __slots__ = ()


def json_value(text: str) -> Any:
    return json.loads(text, parse_float=Number, parse_int=Number, strict=False)


def as_json(value: Any, room: int) -> str:
    """On one line. Empty when it would take more than `room` characters."""
    pieces: list[str] = []

    def write(value: Any) -> None:
        nonlocal room
        if isinstance(value, dict | list):
            is_object = isinstance(value, dict)
            pieces.append("{" if is_object else "[")
            for number, item in enumerate(value):
                pieces.append(", " * bool(number) + (f"{_scalar(str(item))}: " if is_object else ""))
                if (room := room - len(pieces[-1]) - 2) < 0:
                    return
                write(value[item] if is_object else item)
            pieces.append("}" if is_object else "]")
        else:
            pieces.append(_scalar(value))
            room -= len(pieces[-1])

    write(value)
    return "".join(pieces) if room >= 0 else ""


def _scalar(value: Any) -> str:
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
