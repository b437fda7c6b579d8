"""The best passages of several snapshots under one budget."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from forage.core import Snapshot, one_line
from forage.passages.partmap import PartMap
from forage.passages.selection import Seen
from forage.replies.budget import fit
from forage.replies.calls import Calls
from forage.replies.excerpts import Excerpts
from forage.replies.frame import FENCE_COST, fence

_SMALLEST_SHARE = 700
_LEFT_OUT_COST = 32


class Quotation(NamedTuple):
    """Labelled passages, the first one's line, and the count of matches that found no room."""

    text: str
    line: int
    left_out: int = 0


def passages_of(page: Snapshot, question: str, room: int, seen: Seen) -> Quotation:
    """The best passages that `seen` does not hold yet."""
    excerpts = Excerpts(PartMap(page.document), page.first_line, room)
    runs = excerpts.best(question, seen=seen).runs
    return Quotation(excerpts.text(runs), page.first_line + (runs[0].start if runs else 0))


def matches_of(page: Snapshot, text: str, room: int, seen: Seen) -> Quotation:
    from forage.passages.finding import contexts, matches

    partmap = PartMap(page.document)
    excerpts, runs = Excerpts(partmap, page.first_line, room), []
    found = matches(partmap, text, 0, len(partmap.lines))
    for unit in contexts(partmap, found, max(1, room * 3 // 4 - 50)):
        if (room := room - len(excerpts.show(unit)) - 2) < 0:
            break
        runs.append(unit)
    if not runs:
        return Quotation("", 0)
    left_out = sum((line, at + length) > runs[-1].reached for line, at, length in found)
    return Quotation(excerpts.text(runs), page.first_line + runs[0].start, left_out)


def render_memory(
    pages: Sequence[Snapshot], question: str, *, literal: bool, budget: int, calls: Calls
) -> tuple[str, list[Snapshot]]:
    """The reply to a search of the store, and the pages that it quotes."""
    quoted: list[Snapshot] = []
    choose = matches_of if literal else passages_of

    def build(room: int) -> str:
        quoted.clear()
        room -= len(_onward(calls, "0" * 12, 10**6)) + 1
        parts: list[str] = []
        seen, onward = Seen(), ""
        for at, page in enumerate(pages):
            # The best page gets twice the share of each other one.
            share = min(room, max(_SMALLEST_SHARE, room * (1 if at else 2) // (len(pages) - at + (not at))))
            caption = f"id {page.id}, fetched {time.strftime('%Y-%m-%d', time.gmtime(page.fetched))}"
            source = filter(None, (page.url, page.document.title))
            head = "\n".join(one_line(row, max(20, min(200, share // 6))) for row in source)
            spare = share - len(caption) - len(head) - FENCE_COST - 5 - literal * _LEFT_OUT_COST
            if spare < 100 and parts:
                break
            text, line, left_out = choose(page, question, max(1, spare), seen)
            if text:
                caption += f", {left_out:,} more matches not shown" if left_out else ""
                parts.append(caption + ":\n" + fence(f"{head}\n\n{text}".lstrip("\n")))
                room -= len(parts[-1]) + 1
                onward = onward or _onward(calls, page.id, line)
                quoted.append(page)
        nothing = f'No stored page matches "{one_line(question, 80)}". Try other words, or search the web.'
        return "\n".join([*parts, onward]) if parts else nothing

    return fit(build, budget), quoted


def _onward(calls: Calls, id: str, line: int) -> str:
    return f"From stored pages. Read on from a passage: {calls.spell('web_read', id=id, line=line)}"
