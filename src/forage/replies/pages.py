"""What a model sees of one snapshot."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from forage.core import ForageError, Snapshot, one_line
from forage.core.patterns import regex
from forage.core.routes import is_route
from forage.core.text import counted
from forage.passages.paging import Position, page_from
from forage.passages.partmap import PartMap
from forage.passages.sections import Section, find_fragment, find_section
from forage.replies.budget import fit
from forage.replies.calls import Calls
from forage.replies.outline import OUTLINE, full_outline, outline
from forage.replies.paths import path_of
from forage.replies.sheet import Sheet

MAX_ARGUMENT = 1000
# Passages and matches need a bound even where the whole document has none.
_USUAL_BUDGET = 12_000
_LONGEST_OUTLINE = 2500
_OPENING_WITHOUT_MATCH = 3000
_LONGEST_PATH = 140
_MAX_NAMESAKES = 6
_SOURCE_LINES = regex(r" L\d+(?:-\d+)?$")


@dataclass(frozen=True)
class View:
    """Which part to show. `line` and `column` count from 1, in the snapshot's file; 0 is not given."""

    focus: str = ""
    find: str = ""
    section: str = ""
    fragment: str = ""
    line: int = 0
    column: int = 0


def render_page(
    snapshot: Snapshot, view: View, *, budget: int | None, calls: Calls, notes: Sequence[str] = ()
) -> str:
    """A reply of at most `budget` characters; None lifts the bound."""
    view = replace(view, focus=view.focus.strip(), find=view.find.strip(), section=view.section.strip())
    check_arguments(focus=view.focus, find=view.find, section=view.section)
    sheet = Sheet(snapshot, PartMap.for_showing(snapshot.document), calls, notes)
    if budget is None and not (view.focus or view.find):
        return _render(sheet, view, sys.maxsize)
    return fit(lambda room: _render(sheet, view, room), _USUAL_BUDGET if budget is None else budget)


def check_arguments(**texts: str) -> None:
    for name, text in texts.items():
        if len(text) > MAX_ARGUMENT:
            raise ForageError(
                "bad_request",
                f"`{name}` has {len(text):,} characters; the limit is {MAX_ARGUMENT:,}.",
                "Give a few words or one sentence.",
            )


def _render(sheet: Sheet, view: View, budget: int) -> str:
    whole = Section(0, len(sheet.partmap.lines))
    sheet, section = _scope(sheet, view)
    if section is None:
        return _no_section(sheet, view, budget)
    while sheet.section and section.end > section.start + 1 and not sheet.partmap.lines[section.end - 1]:
        section = section._replace(end=section.end - 1)
    start = _start(sheet, view, section)
    if start.line >= section.end:
        sheet, section = replace(sheet, section=""), whole
    if not (view.find or view.focus):
        sheet = _with_path(sheet, start.line, section)
        return _page(sheet, start, section.end, budget, with_outline=not (view.line or view.column))

    from forage.replies.excerpts import find_view, focus_view

    where = " in this section" if sheet.section else ""
    if view.find:
        if reply := find_view(sheet, view.find, start.line, start.column, section.end, budget):
            return reply
        after = f" from line {view.line} on" if view.line > sheet.number(section.start) else ""
        sheet = sheet.noting(f'No match for "{one_line(view.find, 60)}"{where}{after}.')
    if view.focus:
        if reply := focus_view(sheet, view.focus, section.start, section.end, budget):
            return reply
        sheet = sheet.noting(f"Nothing{where} matches the focus; try the page's own words and language.")
    return _nothing(sheet, section, budget)


def _no_section(sheet: Sheet, view: View, budget: int) -> str:
    """The whole outline if that was meant; else where the page speaks of the name, or its outline."""
    whole = Section(0, len(sheet.partmap.lines))
    if view.section.casefold() == OUTLINE and sheet.partmap.headings:
        return full_outline(replace(sheet, section=OUTLINE), _start(sheet, view, whole).line, budget)
    from forage.replies.excerpts import focus_view

    sheet = sheet.noting(f'No section "{one_line(view.section, 60)}".')
    question = f"{view.section} {view.focus or view.find}".strip()
    reply = focus_view(
        sheet, question, whole.start, whole.end, min(budget, _OPENING_WITHOUT_MATCH), good_only=True
    )
    return reply or _nothing(sheet, whole, budget)


def _scope(sheet: Sheet, view: View) -> tuple[Sheet, Section | None]:
    partmap = sheet.partmap
    if view.section:
        if (section := find_section(partmap, view.section)) is None:
            return sheet, None
        wanted = view.line - sheet.snapshot.first_line
        if section.namesakes and not view.line:
            sheet = _with_namesakes(sheet, section)
        # A line in a later section of the same name means that one.
        elif own := next((other for other in section.namesakes if other.start <= wanted < other.end), None):
            section = own
        return replace(sheet, section=view.section), section
    fragment = view.fragment.partition(":~:")[0]  # What follows only highlights text.
    if fragment and not (view.focus or view.find):
        if section := find_fragment(partmap, fragment):
            return replace(sheet, section=f"#{fragment}"), section
        if not is_route(fragment):
            sheet = sheet.noting(f"The page has no #{one_line(fragment, 60)}, so it is shown from the top.")
    return sheet, Section(0, len(partmap.lines))


def _with_path(sheet: Sheet, line: int, section: Section) -> Sheet:
    """An entry's name alone may mean little: `-n` is an option of many commands on one page."""
    entry = sheet.partmap.entry_over(line)
    # The title of a function in a source file holds its lines there, which its text does not show.
    in_source = bool(entry and _SOURCE_LINES.search(entry.title))
    own = entry or sheet.partmap.heading_over(line)
    # So may a table's row, or a method that has a heading but not its class in it.
    is_member = bool(sheet.section and own and (own.start < line == section.start or own.part.names[1:]))
    if not ((line or (in_source and sheet.section)) and (entry or is_member or section.namesakes)):
        return sheet
    named = own and not in_source and (own.start == line < own.body or sheet.partmap.parted_from(line) is own)
    path = path_of(sheet.partmap, own.parent if own and named else own, _LONGEST_PATH)
    return replace(sheet, bearings=(f"[in {path}]", *sheet.bearings)) if path else sheet


def _with_namesakes(sheet: Sheet, section: Section) -> Sheet:
    places = []
    for other in section.namesakes[:_MAX_NAMESAKES]:
        own = sheet.partmap.heading_over(other.start)
        outer = own.parent if own and own.start == other.start else own
        places.append(f"{sheet.number(other.start)} {path_of(sheet.partmap, outer, 50)}".strip())
    others = counted(len(section.namesakes), "other part")
    sheet = sheet.noting(f'{others} of that name; choose by `line`, or by a path such as "Outer > name".')
    return replace(sheet, bearings=(f"[the same name at lines: {'; '.join(places)}]",))


def _start(sheet: Sheet, view: View, section: Section) -> Position:
    lines = sheet.partmap.lines
    line = max(section.start, view.line - sheet.snapshot.first_line)
    if line >= len(lines):
        raise ForageError(
            "bad_request",
            f"Line {view.line} is past the end: the page has lines {sheet.span(0, len(lines))}.",
            "Give one of those.",
        )
    if view.column > max(1, len(lines[line])):
        raise ForageError(
            "bad_request",
            f"Column {view.column} is past the end of line {sheet.number(line)}.",
            "Leave out `column`.",
        )
    return Position(line, max(0, view.column - 1))


def _page(sheet: Sheet, start: Position, end: int, budget: int, *, with_outline: bool) -> str:
    partmap = sheet.partmap
    longest = sheet.onward("Next", line=sheet.number(end), column=partmap.size(start.line, end))
    frame = sheet.frame(budget, longest, start=start.line + start.column)
    page = page_from(partmap, start, end, frame.room)
    contents = ""
    if with_outline and page.stop.line < end:
        share = min(frame.room // 4, _LONGEST_OUTLINE)
        shorter = page_from(partmap, start, end, frame.room - share - 1, whole=frame.room)
        if contents := outline(sheet, shorter.stop.line, end, share):
            page = page_from(partmap, start, end, frame.room - len(contents) - 1, whole=frame.room)
            contents = outline(sheet, page.stop.line, end, len(contents) + 30)

    stop, total = page.stop, len(partmap.lines)
    shown = sheet.span(start.line, stop.line + bool(stop.column))
    summary = f"Line{'s' * ('-' in shown)} {shown} of {sheet.number(total - 1)}"
    if stop.line < end:
        summary += ", the last in part." if stop.column else "."
        onward = sheet.onward("Next", line=sheet.number(stop.line), column=stop.column and stop.column + 1)
        rest = partmap.size(stop.line, end) - stop.column
        onward = onward or f"The other {rest:,} characters were left out; ask again with `focus`."
    elif partmap.next_text(end) < total:
        summary += ", to the section's end."
        onward = replace(sheet, section="").onward("After it", line=sheet.number(partmap.next_text(end)))
    else:
        summary, onward = summary + (", complete." if start == Position(0) else ", to the end."), ""
    return frame.around(page.before + page.text + page.after, summary, onward, outline=contents)


def _nothing(sheet: Sheet, section: Section, budget: int) -> str:
    """The outline, to choose from; without one, or for a short page, the opening."""
    onward = sheet.onward("From the start", line=sheet.number(section.start))
    frame = sheet.frame(budget, onward)
    long = sheet.partmap.size(section.start, section.end) > min(frame.room, _OPENING_WITHOUT_MATCH // 2)
    if long and (
        contents := outline(sheet, section.start, section.end, min(frame.room, 2 * _LONGEST_OUTLINE))
    ):
        return frame.around("", f"Lines {sheet.span(section.start, section.end)}.", onward, outline=contents)
    budget = min(budget, _OPENING_WITHOUT_MATCH)
    return _page(sheet, Position(section.start), section.end, budget, with_outline=False)
