"""Which moments of a video were asked for."""

import re
from dataclasses import dataclass

from forage.core import ForageError, Target, one_line
from forage.core.patterns import regex
from forage.extraction.captions import clock

MAX_FRAMES = 12
DEFAULT_FRAMES = 6
# Between frames when several are asked for from a single time.
STEP_SECONDS = 5
# The speech and picture on each side of a single time that belong to it.
AROUND_SECONDS = 30

_NUMBER = r"[0-9]{1,6}(?:\.[0-9]{1,6})?"
_CLOCK = regex(r"(?:([0-9]{1,3}):(?=[0-5]?[0-9]:))?([0-9]{1,4}):([0-5][0-9](?:\.[0-9]{1,6})?)")
_UNITS = regex(rf"(?=.)(?:({_NUMBER})h)?(?:({_NUMBER})m(?:in)?)?(?:({_NUMBER})(?:s|sec)?)?")


@dataclass(frozen=True)
class Moments:
    """A time (`start`), a range (`end` too) or the whole video (neither), and how many frames of it."""

    start: float | None
    end: float | None
    count: int

    @property
    def label(self) -> str:
        return "-".join(stamp(time) for time in (self.start, self.end) if time is not None)

    def check(self, duration: float | None) -> None:
        if duration and self.start is not None and self.start > duration:
            raise ForageError(
                "bad_request",
                f"The video is {stamp(duration)} long, so it has no {stamp(self.start)}.",
                f'Use a timestamp within "0:00-{clock(duration)}".',
            )

    def window(self, duration: float | None) -> tuple[float, float] | None:
        """The stretch that was asked about, or None for the whole video."""
        if self.start is None:
            return None
        start, end = self.start, self.end
        if end is None:
            start, end = (
                max(0, start - AROUND_SECONDS),
                start + max(AROUND_SECONDS, STEP_SECONDS * self.count),
            )
        return start, min(end, duration or end)

    def times(self, duration: float | None) -> list[float]:
        self.check(duration)
        if self.start is None:
            if not duration:
                return [0.0]
            # The middle of each part: the very first and last frames are usually black.
            return _distinct([duration * (index + 0.5) / self.count for index in range(self.count)])
        end = self.start + STEP_SECONDS * (self.count - 1) if self.end is None else self.end
        end = min(end, duration or end)
        if self.count == 1:
            return [(self.start + end) / 2]
        return _distinct([self.start + (end - self.start) * i / (self.count - 1) for i in range(self.count)])


def _distinct(times: list[float]) -> list[float]:
    return list(dict.fromkeys(round(time, 1) for time in times))


def stamp(seconds: float) -> str:
    whole, tenths = divmod(round(seconds * 10), 10)
    return clock(whole) + (f".{tenths}" if tenths else "")


def moments(target: Target) -> Moments:
    if not 0 <= target.frames <= MAX_FRAMES:
        raise ForageError(
            "bad_request",
            f"frames is {target.frames}, but one call returns 1 to {MAX_FRAMES}.",
            "For more, ask for one range at a time with timestamp.",
        )
    text = "".join(target.timestamp.lower().split())
    if not text:
        return Moments(None, None, target.frames or DEFAULT_FRAMES)
    start, *rest = (_seconds(part) for part in re.split(r"[-–—]|\.\.|to", text))
    end = rest[0] if rest else start
    if start is None or end is None or len(rest) > 1 or end < start:
        raise ForageError(
            "bad_request",
            f"timestamp {one_line(target.timestamp, 40)!r} is not a time or a rising range.",
            'Use "83", "1:23", "1:02:03" or "1:00-2:30".',
        )
    if end == start:
        return Moments(start, None, target.frames or 1)
    return Moments(start, end, target.frames or DEFAULT_FRAMES)


def _seconds(text: str) -> float | None:
    bare = text.strip("[]")
    found = _CLOCK.fullmatch(bare) or _UNITS.fullmatch(bare)
    if found is None:
        return None
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return hours * 3600 + minutes * 60 + seconds
