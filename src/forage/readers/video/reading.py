"""One video file: what it is, then an answer about it or frames from it."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from forage.core import Context, Document, ForageError, Image, Reading, Target, one_line
from forage.core.programs import FFMPEG, FFPROBE
from forage.markdown.spans import facts as joined
from forage.readers import video
from forage.readers.video import ffmpeg, gemini
from forage.readers.video.containers import sniff
from forage.readers.video.moments import Moments, moments, stamp
from forage.readers.video.streams import Stream, open_stream, playlist_refused


async def read_video(target: Target, ctx: Context) -> Reading:
    asked = moments(target)
    if target.path:
        return await _read_clip(await ctx.offload(_local_clip, target.path), asked, target, ctx)
    stream = await open_stream(target.url, {}, ctx.setting(video.MAX_MB) << 20, ctx)
    will_ask = bool(target.question) and gemini.is_set_up(ctx)
    if not will_ask and ctx.which(FFMPEG) is None:
        raise FFMPEG.missing()
    with ctx.scratch() as folder:
        if stream.segments and not will_ask:
            images, notes = await stream_frames(stream, asked, stream.segments[-1].end, folder, ctx)
            notes += [gemini.unanswered()] if target.question else []
            return _reading(target, [joined("Video", stamp(stream.segments[-1].end))], images, notes)
        return await _read_clip(await stream.save(folder, ctx), asked, target, ctx)


async def stream_frames(
    stream: Stream, asked: Moments, duration: float | None, folder: Path, ctx: Context
) -> tuple[tuple[Image, ...], list[str]]:
    times = asked.times(duration or (stream.segments[-1].end if stream.segments else None))
    side = ffmpeg.frame_side(len(times))
    if stream.segments:
        return await ffmpeg.collect(times, lambda time: stream.frame(time, side, folder, ctx), ctx)
    clip = await stream.save(folder, ctx)
    return await ffmpeg.collect(times, lambda time: ffmpeg.frame(clip, time, side, ctx), ctx)


def _local_clip(path: Path) -> ffmpeg.Clip:
    with path.open("rb") as file:
        container = sniff(file.read(1024))
    if container is None:
        raise playlist_refused()
    return ffmpeg.Clip(path, container)


async def _read_clip(clip: ffmpeg.Clip, asked: Moments, target: Target, ctx: Context) -> Reading:
    notes: list[str] = []
    facts = ffmpeg.Facts()
    if ctx.which(FFPROBE):
        facts = await _probed(clip, target, ctx)
    else:
        notes.append(f"The video's length is unknown. {FFPROBE.missing()}")
    asked.check(facts.duration)
    blocks = [_summary(facts, clip)]

    answered = False
    if target.question and gemini.is_set_up(ctx):
        window = asked.window(facts.duration)
        try:
            answer = await gemini.ask(clip, target.question, window, facts.duration, notes, ctx)
            blocks.append(gemini.section(answer, target.question, window))
            answered = True
        except ForageError as error:
            notes.append(gemini.unanswered(error))
    elif target.question:
        notes.append(gemini.unanswered())

    images: tuple[Image, ...] = ()
    if target.frames or not answered:
        times = asked.times(facts.duration)
        side = ffmpeg.frame_side(len(times))
        try:
            images, missed = await ffmpeg.collect(
                times, lambda time: ffmpeg.frame(clip, time, side, ctx), ctx
            )
            notes += missed
        except ForageError as error:
            if not answered:
                others = [note for note in notes if FFPROBE.install not in note]
                raise ForageError(error.kind, error.message, " ".join([error.hint, *others])) from None
            notes.append(f"No frames ({error.kind}): {error}")
    return _reading(target, blocks, images, notes, via="Gemini" if answered else "ffmpeg")


async def _probed(clip: ffmpeg.Clip, target: Target, ctx: Context) -> ffmpeg.Facts:
    try:
        return await ffmpeg.probe(clip, ctx)
    except ForageError as error:
        # Only a local file is guarded; from the web, a file that is no video is just of no use.
        if error.kind == "refused" and target.path is None:
            raise ForageError("unsupported", error.message, error.hint) from None
        raise


def _summary(facts: ffmpeg.Facts, clip: ffmpeg.Clip) -> str:
    size = clip.path.stat().st_size
    return joined(
        "Video",
        facts.duration and stamp(facts.duration),
        facts.width and f"{facts.width}×{facts.height} {facts.codec}",
        facts.width and ("with sound" if facts.sound else "no sound"),
        f"{size / (1 << 20):,.1f} MB" if size >= 1 << 20 else f"{size >> 10} KB",
    )


def _reading(
    target: Target, blocks: list[str], images: tuple[Image, ...], notes: list[str], via: str = "ffmpeg"
) -> Reading:
    name = one_line(unquote(urlsplit(target.url).path.rpartition("/")[2]), 100)
    markdown = "\n\n".join(filter(None, [blocks[0], ffmpeg.listing(images), *blocks[1:]])) + "\n"
    document = Document(markdown, title=name, notes=tuple(notes))
    return Reading(document, url=target.url, via=via, images=images, reusable=not notes)
