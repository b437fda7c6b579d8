"""Finding a value in a data file, whose parts are named by a dotted path and a JSON Pointer."""

import re
from collections import defaultdict
from urllib.parse import unquote

from forage.core.parts import Part
from forage.core.patterns import regex
from forage.passages.partmap import PartMap

_STEP = regex(r"""\["((?:[^"\\]|\\.)*)"\]|\['([^']*)'\]|([^.\[\]]+)""")


def is_data(partmap: PartMap) -> bool:
    return any(_pointer(part) for part in partmap.parts[:2])


def is_path(name: str) -> bool:
    return bool(re.match(r"\S*[./\[]", name))


def values_at(partmap: PartMap, name: str) -> list[Part]:
    """By its whole path, its title in an outline, the end of its path, or a record's name."""
    found = _by_path(partmap, name)
    titled = [part for part in partmap.parts if part.shown_as == name] if name else []
    if titled and not any(name in part.names or part.shown_as == name for part in found):
        return titled
    return found or [part for part in partmap.parts if name in part.anchors] or _holder(partmap, name)


def _by_path(partmap: PartMap, name: str) -> list[Part]:
    by_path: dict[str, list[Part]] = defaultdict(list)
    for part in partmap.parts:
        if pointer := _pointer(part):
            if name in part.names and is_path(name):
                return [other for other in partmap.parts if name in other.names]
            by_path[_joined(pointer)].append(part)
    wanted = _joined(name)
    for path in (f".{name}", wanted):
        ends = sorted((own for own in by_path if own.endswith(path)), key=lambda own: own.count("."))
        if path in by_path or (ends and not name.startswith(("/", "#/", "$"))):
            return by_path.get(path) or [part for own in ends for part in by_path[own]]
    return []


def _holder(partmap: PartMap, name: str) -> list[Part]:
    """A value with no line of its own gives what holds it."""
    wanted = _joined(name)
    if "." not in wanted[1:]:
        return []
    paths = [(_joined(pointer), part) for part in partmap.parts if (pointer := _pointer(part))]
    known = {path for path, _ in paths}
    while wanted := wanted.rpartition(".")[0]:
        if wanted in known:
            is_opened = any(path.startswith(f"{wanted}.") for path in known)
            return [] if is_opened else [part for path, part in paths if path == wanted]
    return []


def _pointer(part: Part) -> str:
    is_key = len(part.names) == 2 and part.names[1].startswith("/") and part.body == part.start
    return part.names[1] if is_key else ""


def _joined(name: str) -> str:
    """Every step after a dot, so that `a[0]`, `a.0` and `/a/0` are the same."""
    if name.startswith(("/", "#/")):
        pointer = unquote(name[1:]) if name[0] == "#" else name
        return pointer.replace("/", ".").replace("~1", "/").replace("~0", "~")
    return "".join(f".{''.join(step)}" for step in _STEP.findall(re.sub(r"^\$(?=[.\[])", "", name)))
