"""Keeping a reply within the characters that were asked for, and within the host's bytes and lines."""

from collections.abc import Callable

from forage.core import ForageError
from forage.replies.frame import MAX_BYTES, MAX_LINES, within_host_limits

MIN_BUDGET = 500


def fit(build: Callable[[int], str], budget: int) -> str:
    """The first reply that fits, asking `build` for fewer characters each time."""
    if budget < MIN_BUDGET:
        raise ForageError(
            "bad_request", f"A reply cannot fit in {budget} characters.", f"Ask for at least {MIN_BUDGET}."
        )
    room = budget = min(budget, MAX_BYTES)
    while room > 0:
        text = build(room)
        if len(text) <= budget and within_host_limits(text):
            return text
        size, lines = len(text.encode(errors="replace")), text.count("\n") + 1
        share = min(budget / len(text), MAX_BYTES / size, MAX_LINES / lines)
        room = int(min(room, len(text)) * share * 0.98)
    raise ForageError("bad_request", f"The reply cannot fit in {budget} characters.", "Raise `max_chars`.")
