"""Caption files (WebVTT and YouTube's json3) as a timestamped transcript."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from forage.core.documents import Document
from forage.core.errors import ForageError
from forage.core.parts import Part
from forage.core.patterns import regex
from forage.core.text import one_line, printable

# A paragraph ends at the first full stop after the shorter time, or at the longer one regardless.
_PARAGRAPH_SECONDS = (20, 45)
# YouTube repeats each finished line in a cue of 10 ms.
_SETTLE_SECONDS = 0.05

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{2})[.,](\d{1,3})"
_TIMING = regex(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_WORD_TIME = regex(rf"<{_TIME}>")
_VOICE = regex(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]+)>")
_TAG = regex(r"</?(?:[cibuv]|lang|ruby|rt|font)(?:[.\s][^<>]*)?>|<[\d:.]{9,}>")
_NOT_A_CUE = regex(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
# An object, perhaps after comments or the opening of a Markdown fence.
_JSON3_OPENING = regex(r"(?:[\s\ufeff]|(?://|```)[^\n]*|/\*.*?\*/)*+\{", re.DOTALL)
_SENTENCE_END = regex(r"[.!?…。！？][\"'”’)\]]*$")


@dataclass(frozen=True)
class Cue:
    start: float
    text: str


@dataclass(frozen=True)
class Chapter:
    start: float
    title: str


@dataclass(frozen=True)
class _Screen:
    """What one VTT cue shows. `cleared` says that its top line is blank, so nothing was carried over."""

    start: float
    end: float
    lines: tuple[str, ...]
    cleared: bool
    word_timed: bool


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def is_vtt(text: str) -> bool:
    return re.match(r"\ufeff?\s*WEBVTT(?:\s|$)", text[:200]) is not None


def is_json3(text: str) -> bool:
    """Whether `text` is a json3 caption file, whole or damaged, as opposed to JSON with similar keys."""
    if not (_JSON3_OPENING.match(text[:2000]) and '"tStartMs"' in text and '"segs"' in text):
        return False
    try:
        return bool(json3_cues(text))
    except ForageError:
        return bool(_json_fault(text))


def vtt_document(text: str) -> Document:
    language = re.search(r"^Language: *([\w-]+)", printable(text[:500]), re.MULTILINE)
    return _document(vtt_cues(text), language[1] if language else "")


def json3_document(text: str) -> Document:
    try:
        return _document(json3_cues(text), "")
    except ForageError:
        if not (fault := _json_fault(text)):
            raise
    note = (
        f"This looks like json3 captions, but it is not valid JSON ({fault}), so it is shown as it is. "
        "Remove any comment, trailing comma or code fence, or download it again."
    )
    return Document(printable(text), notes=(note,), parts=())


def _json_fault(text: str) -> str:
    try:
        json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        return f"line {error.lineno}, column {error.colno}"
    except (ValueError, RecursionError):
        pass
    return ""


def _document(cues: Sequence[Cue], language: str) -> Document:
    if not cues:
        raise ForageError(
            "unsupported", "The caption file holds no timed text.", hint="Check that it was saved whole."
        )
    markdown = transcript(cues)
    paragraphs = ((at, line[1 : line.index("]")]) for at, line in enumerate(markdown.split("\n"), 1) if line)
    parts = tuple(Part("page", at, at, at, (time,)) for at, time in paragraphs)
    return Document(markdown, language=language, parts=parts)


def json3_cues(text: str) -> list[Cue]:
    try:
        cues = [
            Cue(max(0, int(event.get("tStartMs", 0))) / 1000, _tidy("".join(map(_segment, event["segs"]))))
            for event in json.loads(text.removeprefix("\ufeff"))["events"]
            if "segs" in event
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
        raise ForageError(
            "unsupported", "The json3 caption file is damaged.", hint="Download it again."
        ) from None
    return [cue for cue in cues if cue.text]


def _segment(segment: dict[str, str]) -> str:
    return segment.get("utf8") or ""


def _tidy(text: str) -> str:
    return " ".join(printable(text).replace("\u200b", "").split())


def vtt_cues(text: str) -> list[Cue]:
    """Each spoken line once: lines that only scroll up the screen are dropped, spoken repeats are kept."""
    if not (screens := list(_screens(text))):
        return []
    carried = [0, *(_carried(before, after) for before, after in pairwise(screens))]
    rolling = _rolls(screens, carried)
    cues: list[Cue] = []
    for index, screen in enumerate(screens):
        lines = screen.lines
        if rolling and carried[index]:
            shown, grown = screens[index - 1].lines[-1], lines[carried[index] - 1]
            lines = lines[carried[index] :]
            if grown != shown and cues:
                cues[-1] = Cue(cues[-1].start, cues[-1].text + grown.removeprefix(shown))
        if lines:
            cues.append(Cue(screen.start, " ".join(lines)))
    return cues


def _screens(text: str) -> Iterator[_Screen]:
    # A cue runs to the next timing line, not to the next blank one: editors add and strip the single
    # space that tells a blank line inside a cue from the blank line after it.
    lines = printable(text).split("\n")
    timings = [(index, found) for index, line in enumerate(lines) if (found := _TIMING.match(line))]
    ends = [index for index, _ in timings[1:]] + [len(lines)]
    for (index, timing), end in zip(timings, ends, strict=False):
        body = lines[index + 1 : end]
        if end < len(lines) and len(body) > 1 and body[-1].strip() and not body[-2].strip():
            body.pop()  # the next cue's identifier
        for position, (before, line) in enumerate(pairwise(body)):
            if not before.strip() and _NOT_A_CUE.match(line):
                del body[position:]
                break
        shown = [_tidy(html.unescape(_TAG.sub("", _VOICE.sub(r"\1: ", line)))) for line in body]
        yield _Screen(
            start=_seconds(timing.groups()[:4]),
            end=_seconds(timing.groups()[4:]),
            lines=tuple(filter(None, shown)),
            cleared=bool(shown) and not shown[0],
            word_timed=any(_WORD_TIME.search(line) for line in body),
        )


def _seconds(parts: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = (part or "0" for part in parts)
    return int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _carried(before: _Screen, after: _Screen) -> int:
    """How many lines at the top of `after` were at the bottom of `before`; the last may have grown."""
    old, new = before.lines, after.lines
    if after.cleared:
        return 0
    # Roll-up captions show four lines at most. A reading in which something new is said comes first.
    counts = sorted(range(1, min(len(old), len(new), 4) + 1), key=lambda n: (n == len(new), -n))
    for count in counts:
        if old[-count:] == new[:count]:
            return count
    for count in counts:
        if old[-count:-1] == new[: count - 1] and new[count - 1].startswith(old[-1]):
            return count
    return 0


def _rolls(screens: Sequence[_Screen], carried: Sequence[int]) -> bool:
    """A person's track repeats whole cues now and then; only a rolling one keeps scrolling its lines."""
    settled = scrolled = 0
    for screen, count in zip(screens, carried, strict=True):
        if count and screen.end - screen.start <= _SETTLE_SECONDS:
            settled += 1
        elif count and len(screen.lines) > 1 and len({*screen.lines}) > 1:
            scrolled += count < len(screen.lines) or screen.word_timed
    needed = 1 if settled or any(screen.word_timed for screen in screens) else 3
    followers = sum(bool(screen.lines) and not screen.cleared for screen in screens[1:])
    return settled + scrolled >= max(needed, followers / 4)


def transcript(cues: Sequence[Cue], chapters: Sequence[Chapter] = ()) -> str:
    """Paragraphs that open with their time, under a heading for each chapter."""
    waiting = sorted(chapters, key=lambda chapter: chapter.start, reverse=True)
    blocks: list[list[str]] = []
    opened: float | None = None

    def heading() -> None:
        chapter = waiting.pop()
        blocks.append([f"## {one_line(chapter.title)} ({clock(chapter.start)})"])

    for cue in cues:
        while waiting and waiting[-1].start <= cue.start:
            heading()
            opened = None
        if opened is None or _ends_paragraph(cue.start - opened, blocks[-1][-1], cue.text):
            blocks.append([f"[{clock(cue.start)}]"])
            opened = cue.start
        blocks[-1].append(cue.text)
    while waiting:
        heading()
    return "\n\n".join(" ".join(block) for block in blocks) + "\n"


def _ends_paragraph(elapsed: float, said: str, following: str) -> bool:
    shortest, longest = _PARAGRAPH_SECONDS
    if not 0 <= elapsed < longest:
        return True
    return elapsed >= shortest and (following.startswith(">>") or bool(_SENTENCE_END.search(said[-8:])))
