"""ffmpeg and ffprobe on one local file. They get no network and no choice of format."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from forage.core import Context, ForageError, Image, one_line
from forage.core.programs import FFMPEG, FFPROBE
from forage.core.text import counted
from forage.readers._pictures import MAX_BYTES, MAX_PIXELS
from forage.readers.video.containers import Container
from forage.readers.video.moments import stamp

FRAME_SIDE = 1280
# Many frames are an overview, and each costs tokens by its area.
OVERVIEW_SIDE = 768
_DETAILED_FRAMES = 3
_AT_ONCE = 3
# Kept from the deadline, to return the frames that are ready.
_RESERVE_SECONDS = 1.0


@dataclass(frozen=True)
class Clip:
    path: Path
    container: Container

    @property
    def input(self) -> list[str]:
        demuxer = self.container.demuxer
        limits = ["-protocol_whitelist", "file", "-format_whitelist", demuxer, "-max_pixels", str(MAX_PIXELS)]
        return [*limits, "-f", demuxer, "-i", f"file:{self.path}"]


@dataclass(frozen=True)
class Facts:
    duration: float | None = None
    width: int = 0
    height: int = 0
    codec: str = ""
    sound: bool = False


async def probe(clip: Clip, ctx: Context) -> Facts:
    """Raises `refused` when the container holds no video."""
    entries = "format=duration:stream=codec_type,codec_name,width,height:stream_disposition=attached_pic"
    done = await ctx.run(FFPROBE, ["-v", "error", "-of", "json", "-show_entries", entries, *clip.input])
    if done.code != 0:
        raise ForageError(
            "refused",
            f"The file begins like a video but is not a whole one ({_reason(done.stderr, clip)}).",
            "If it is a download or a recording, check that it finished.",
        )
    found = json.loads(done.stdout)
    streams = found.get("streams", [])
    pictures = [s for s in streams if s.get("width") and not s.get("disposition", {}).get("attached_pic")]
    if not pictures:
        raise ForageError("refused", "The file holds no video stream.", "Only videos and PDFs are read.")
    return Facts(
        float(found.get("format", {}).get("duration", 0)) or await _measured_duration(clip, ctx),
        pictures[0]["width"],
        pictures[0]["height"],
        pictures[0].get("codec_name", ""),
        any(stream.get("codec_type") == "audio" for stream in streams),
    )


async def _measured_duration(clip: Clip, ctx: Context) -> float | None:
    """A browser's screen recording does not state its length."""
    args = ["-v", "error", "-of", "csv=p=0", "-select_streams", "V:0", "-show_entries", "packet=pts_time"]
    last = 0.0
    for line in (await ctx.run(FFPROBE, [*args, *clip.input])).stdout.split()[-100:]:
        with suppress(ValueError):
            last = max(last, float(line.strip(b",")))
    return last or None


def _reason(stderr: str, clip: Clip) -> str:
    last = stderr.strip().rpartition("\n")[2].replace(f"file:{clip.path}: ", "")
    return one_line(last, 120).rstrip(".") or "no frame there"


def frame_side(count: int) -> int:
    return FRAME_SIDE if count <= _DETAILED_FRAMES else OVERVIEW_SIDE


async def frame(clip: Clip, offset: float, side: int, ctx: Context) -> bytes:
    """The picture `offset` seconds into the clip, as JPEG."""
    # Anamorphic video stores its pixels squeezed.
    factor = f"min(1,{side}/max(ih*dar,ih))"
    fit = f"scale='max(2,round(ih*dar*{factor}))':'max(2,round(ih*{factor}))',setsar=1"
    output = ["-map", "0:V:0", "-c:v", "mjpeg", "-pix_fmt", "yuvj420p", "-f", "image2pipe"]
    # These formats have no index, so a seek lands between key frames and would show a later picture.
    lead = min(offset, 15.0) if clip.container.demuxer in ("mpeg", "mpegts") else 0.0
    # A seek gives the next frame, and there is none in the last moments.
    exact = ["-ss", f"{offset - lead:.3f}", *clip.input, "-ss", f"{lead:.3f}", "-frames:v", "1", "-vf", fit]
    # Frames before the seek point have negative times, and would be dropped.
    backwards = f"{fit},reverse,setpts=N"
    last = ["-noaccurate_seek", "-ss", f"{offset - lead:.3f}", *clip.input, "-vf", backwards]
    for seek in (exact, [*last, "-frames:v", "1"]):
        done = await ctx.run(FFMPEG, ["-nostdin", "-v", "error", *seek, "-q:v", "4", *output, "-"])
        if done.stdout or done.code not in (0, 234):
            break
    if not 0 < len(done.stdout) <= 2 * MAX_BYTES:
        raise ForageError(
            "bad_reply",
            f"ffmpeg could not read the picture: {_reason(done.stderr, clip)}.",
            "Try another time.",
        )
    return done.stdout


async def collect(
    times: Sequence[float], grab: Callable[[float], Awaitable[bytes]], ctx: Context
) -> tuple[tuple[Image, ...], list[str]]:
    """The frames that could be had, and a note about the others. Raises when there is none."""
    if ctx.which(FFMPEG) is None:
        raise FFMPEG.missing()
    ctx.progress(f"Taking {counted(len(times), 'frame')}")
    pictures: dict[float, bytes] = {}
    errors: list[ForageError] = []
    waiting = iter(times)

    async def work() -> None:
        for time in waiting:
            try:
                pictures[time] = await grab(time)
            except ForageError as error:
                errors.append(error)

    try:
        async with asyncio.timeout(budget(ctx, _RESERVE_SECONDS)), asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(work())
    except TimeoutError:
        errors.append(ForageError("timeout", "The frames were not ready in time.", "Ask for fewer."))
    if not pictures:
        raise errors[0]
    images = tuple(Image(pictures[t], "image/jpeg", f"Frame at {stamp(t)}") for t in times if t in pictures)
    missed = [stamp(time) for time in times if time not in pictures]
    return images, [f"No frame at {', '.join(missed)} ({errors[0].kind}): {errors[0]}"] if missed else []


def budget(ctx: Context, reserve: float) -> float:
    """Seconds that a step may take while leaving `reserve`, or a quarter of what is left if that is less."""
    left = min(ctx.remaining(), 86_400.0)
    return left - min(reserve, left / 4)


def listing(images: Sequence[Image]) -> str:
    times = [image.caption.removeprefix("Frame at ") for image in images]
    return f"Frame{'s' * (len(times) > 1)} at {', '.join(times)}." if times else ""
