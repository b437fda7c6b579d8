"""A tree of keys as a document's parts."""

import heapq
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate, count, islice

from forage.core import Document, ForageError, Mode, Part, one_line
from forage.core.patterns import regex
from forage.extraction.plain import verbatim_document

MAX_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_KEYS = 50_000
NAMING_KEYS = ("name", "title", "id", "key")
"""What a record in a list is likely to be called by."""

# A record this small is read whole: one line of it would say little without the others.
_RECORD_CHARS = 1000
_PLAIN_KEY = regex(r"[^\s.\[\]\"]+")

Step = str | int


@dataclass(slots=True)
class Key:
    """A value on lines `start` to `end`, `steps` below its parent. A scalar's `children` are None."""

    steps: tuple[Step, ...]
    start: int
    end: int
    children: "Iterable[Key] | None" = None
    label: str = ""


def too_deep(format: str) -> ForageError:
    message = f"The {format} is nested more than {MAX_DEPTH} levels deep."
    return ForageError("too_large", message, "Read it with `mode: raw`.")


def keyed_document(text: str, keys: Iterable[Key], mode: Mode, *notes: str) -> Document:
    """`keys` count the lines of `text` as they are shown."""
    document = verbatim_document(text, mode)
    parts, is_whole = _parts(document.markdown, keys)
    if not is_whole:
        notes += (f"Only {MAX_KEYS:,} keys, the outermost, can be named in `section`; `find` reaches all.",)
    return replace(document, parts=parts, notes=(*notes, *document.notes))


def _parts(text: str, keys: Iterable[Key]) -> tuple[tuple[Part, ...], bool]:
    offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    parts: list[Part] = []
    order = count()
    waiting: list[tuple[int, int, Iterable[Key], str, str]] = [(-len(text), next(order), keys, "", "")]
    while waiting and len(parts) <= MAX_KEYS:
        size, _, children, outer_path, outer_pointer = heapq.heappop(waiting)
        is_record = bool(outer_pointer) and -size <= _RECORD_CHARS
        for key in islice(children, MAX_KEYS + 1 - len(parts)):
            own = "".join(map(_dotted, key.steps))
            path = (outer_path + own).removeprefix(".")
            pointer = outer_pointer + "".join(map(_pointed, key.steps))
            end = min(key.end, len(offsets) - 1)
            # As code it can be found by its path, but it is not listed, nor a passage of its own.
            is_quiet = is_record or (key.children is None and isinstance(key.steps[-1], int))
            last = key.steps[-1]
            is_word = len(key.steps) == 1 and isinstance(last, str) and one_line(last)
            title = last if is_word else own.removeprefix(".")
            shown = "" if is_quiet else one_line(f"{title} {key.label}", 60)
            names, anchors = (path, pointer), (one_line(key.label, 200),) if key.label else ()
            parts.append(
                Part("code" if is_quiet else "entry", key.start, key.start, end, names, anchors, 0, shown)
            )
            if key.children is not None and end > key.start:
                size = offsets[end] - offsets[key.start - 1]
                heapq.heappush(waiting, (-size, next(order), key.children, path, pointer))
    return tuple(sorted(parts, key=lambda part: (part.start, -part.end))), len(parts) <= MAX_KEYS


def _dotted(step: Step) -> str:
    if isinstance(step, int):
        return f"[{step}]"
    return f".{step}" if _PLAIN_KEY.fullmatch(step) else f"[{json.dumps(step, ensure_ascii=False)}]"


def _pointed(step: Step) -> str:
    return "/" + str(step).replace("~", "~0").replace("/", "~1")
