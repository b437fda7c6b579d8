"""Replies as a changed or failing service might send them."""

import os
import random

_GONE = object()
_WRONG = (_GONE, None, 7, -1.5, True, "", "\ud800 x", [], [None], {}, {"type": 7})
# `FORAGE_THOROUGH=1` tries every damage instead of a seeded few.
THOROUGH = os.environ.get("FORAGE_THOROUGH") == "1"


def reshaped(value):
    """Every copy of a JSON value with one part missing or of another type."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for part in (*_WRONG, *reshaped(value[key])):
            copy = value.copy()
            if part is _GONE:
                del copy[key]
            else:
                copy[key] = part
            yield copy


def some(cases, count):
    cases = list(cases)
    return cases if THOROUGH else random.Random(0).sample(cases, min(count, len(cases)))
