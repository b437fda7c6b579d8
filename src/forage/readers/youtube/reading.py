"""One YouTube video. Each part that works is kept, and each that fails leaves a note."""

import asyncio
import re
from dataclasses import dataclass, field

from forage.core import Context, Document, ForageError, Image, Reading, Target, printable
from forage.core.errors import Conclusive
from forage.core.programs import FFMPEG
from forage.extraction.captions import Chapter, Cue, clock, transcript
from forage.markdown.spans import facts
from forage.readers import video, youtube
from forage.readers.video import ffmpeg, gemini
from forage.readers.video.moments import Moments, moments
from forage.readers.video.reading import stream_frames
from forage.readers.video.streams import open_stream
from forage.readers.youtube import ytdlp
from forage.readers.youtube.info import Info, Track, best_picture, ranked_tracks, speaks

_TRACKS_TRIED = 2
_TRANSCRIBE = (
    "Transcribe the speech in this video word for word, in the language spoken. Start a paragraph about "
    "every 30 seconds, and open each with its time as [M:SS]. Where nobody speaks, describe what is "
    "shown, and copy any code or text on the screen. Write nothing else."
)


@dataclass
class _Parts:
    """`whole` turns false when a part failed, so that the next fetch tries again. `fault` is
    why a transcript that may exist is missing.
    """

    answer: str = ""
    images: tuple[Image, ...] = ()
    speech: str = ""
    track: Track | None = None
    by_gemini: bool = False
    whole: bool = True
    fault: ForageError | None = None
    notes: list[str] = field(default_factory=list)

    def failed(self, note: str) -> None:
        self.whole = False
        self.notes.append(note)


async def read_youtube(url: str, target: Target, ctx: Context) -> Reading:
    asked, parts = moments(target), _Parts()
    # The domain policy holds for Gemini's route as well as for ours.
    await ctx.route(ctx.endpoint(url))
    try:
        info = await ytdlp.describe(url, ctx)
    except ForageError as error:
        return await _without_ytdlp(url, error, asked, target, ctx)
    asked.check(info.duration)
    window = asked.window(info.duration)

    await _add_transcript(parts, info, window, ctx)
    if target.question:
        await _add_answer(parts, url, target.question, window, info.duration, ctx)
    if target.frames or (not parts.answer and (target.timestamp or target.question)):
        await _add_frames(parts, info, asked, ctx)
    if parts.track is None and not (target.question or parts.images or info.live):
        await _add_gemini_transcript(parts, url, window, info.duration, ctx)
    if parts.fault and not (parts.speech or parts.answer or parts.images):
        fault = parts.fault
        others = (note for note in parts.notes if not note.startswith(("No transcript", "To see the video")))
        message = f"The video's transcript could not be read. {fault.message}"
        raise Conclusive(fault.kind, message, " ".join([fault.hint, *others]), fault.retry_after)
    return _reading(url, info, parts, window)


async def _without_ytdlp(
    url: str, error: ForageError, asked: Moments, target: Target, ctx: Context
) -> Reading:
    # YouTube's own page has no transcript, so it would pass a refusal off as a reading.
    failure = Conclusive if error.kind in ("blocked", "quota") else ForageError
    if error.kind in ("refused", "not_found", "config") or not gemini.is_set_up(ctx):
        raise failure(error.kind, error.message, error.hint, error.retry_after)
    parts, window = _Parts(), asked.window(None)
    if target.question:
        await _add_answer(parts, url, target.question, window, None, ctx)
    else:
        await _add_gemini_transcript(parts, url, window, None, ctx)
    if not (parts.answer or parts.speech):
        raise failure(error.kind, error.message, " ".join([error.hint, *parts.notes]))
    parts.failed(f"No captions, chapters or frames ({error.kind}): {error}")
    return _reading(url, Info(), parts, window)


async def _add_transcript(parts: _Parts, info: Info, window: gemini.Window, ctx: Context) -> None:
    languages = ctx.setting(youtube.LANGUAGES)
    fault = None
    for track in ranked_tracks(info, languages, ctx.setting(youtube.PREFER_AUTO))[:_TRACKS_TRIED]:
        try:
            cues = await ytdlp.download(track, ctx)
        except ForageError as error:
            fault = fault or error
            if error.kind in ("quota", "timeout"):
                break
            continue
        parts.track, parts.speech = track, _speech(cues, info, window)
        if fault:
            parts.failed(f"The preferred transcript failed ({fault.kind}): {fault.message}")
        elif not speaks(track, languages):
            parts.notes.append(
                f"There is no transcript in {', '.join(languages)}; this is the one available."
            )
        if window:
            parts.notes.append(
                "The transcript is cut to the time asked for; leave out timestamp for all of it."
            )
        return
    if fault := fault or info.fault:
        parts.fault = fault
        parts.failed(f"No transcript ({fault.kind}): {fault}")
    elif info.live:
        parts.failed("The stream is live or yet to begin, so it has no transcript.")
    else:
        parts.failed("The video has no captions.")


def _speech(cues: list[Cue], info: Info, window: gemini.Window) -> str:
    chapters: list[Chapter] = list(info.chapters)
    if window:
        start, end = window
        # The line that was being spoken at the start began a little before it.
        first = max((cue.start for cue in cues if start - 10 <= cue.start <= start), default=start)
        cues = [cue for cue in cues if first <= cue.start <= end]
        opening = max((chapter.start for chapter in chapters if chapter.start <= first), default=0)
        chapters = [chapter for chapter in chapters if opening <= chapter.start <= end]
    text = transcript(cues, chapters).strip()
    return text if chapters or not text else f"## Transcript\n\n{text}"


async def _add_answer(
    parts: _Parts, url: str, question: str, window: gemini.Window, duration: float | None, ctx: Context
) -> None:
    if not gemini.is_set_up(ctx):
        parts.failed(gemini.unanswered())
        return
    try:
        answer = await gemini.ask(url, question, window, duration, parts.notes, ctx)
        parts.answer = gemini.section(answer, question, window)
    except ForageError as error:
        parts.failed(gemini.unanswered(error))


async def _add_gemini_transcript(
    parts: _Parts, url: str, window: gemini.Window, duration: float | None, ctx: Context
) -> None:
    if not (ctx.setting(youtube.GEMINI) and gemini.is_set_up(ctx)):
        key = "" if gemini.is_set_up(ctx) else " With GEMINI_API_KEY set, Gemini would transcribe it."
        parts.notes.append(f"To see the video, ask for frames.{key}")
        return
    try:
        answer = await gemini.ask(url, _TRANSCRIBE, window, duration, parts.notes, ctx)
    except ForageError as error:
        parts.failed(f"Gemini gave no transcript either ({error.kind}): {error}")
        return
    label = f"*Written by {answer.model} from the video; it may differ from what was said.*"
    # It cost money and would differ each time, so it is reused like any page.
    parts.speech, parts.whole = f"## Transcript by Gemini\n\n{label}\n\n{answer.text}", True
    parts.by_gemini = True


async def _add_frames(parts: _Parts, info: Info, asked: Moments, ctx: Context) -> None:
    picture = best_picture(info, ffmpeg.frame_side(asked.count))
    try:
        if ctx.which(FFMPEG) is None:
            raise FFMPEG.missing()
        if picture is None:
            raise info.fault or ForageError(
                "unsupported", "YouTube offers no plain file of this video.", "Update yt-dlp, or try later."
            )
        limit = ctx.section(video.SECTION).setting(video.MAX_MB) << 20
        with ctx.scratch() as folder:
            async with asyncio.timeout(ffmpeg.budget(ctx, 0.5)):
                stream = await open_stream(picture.url, picture.headers, limit, ctx)
                parts.images, missed = await stream_frames(stream, asked, info.duration, folder, ctx)
        parts.notes += missed
    except TimeoutError:
        parts.failed("No frames (timeout): the video did not download in time.")
    except ForageError as error:
        parts.failed(f"No frames ({error.kind}): {error}")


def _reading(url: str, info: Info, parts: _Parts, window: gemini.Window) -> Reading:
    track = parts.track
    language = track.language.removesuffix("-orig") if track else info.language
    source = track and f"{'automatic' if track.automatic else 'human'} captions ({language})"
    blocks = [
        info.title and f"# {info.title}",
        facts(info.channel, info.date, info.duration and clock(info.duration), source),
        ffmpeg.listing(parts.images),
        parts.answer,
        parts.speech,
    ]
    if info.chapters and not track:
        blocks += ["## Chapters", "\n".join(f"- {clock(c.start)} {facts(c.title)}" for c in info.chapters)]
    # Last, since it is mostly links; and as plain lines, which must not pass for headings or speech.
    if (description := printable(info.description).strip()) and not (
        window and (parts.speech or parts.images)
    ):
        blocks += ["## Description", re.sub(r"(?m)^ {0,3}(?=#+ |```|~~~|<|\[\d|[-=]+$)", r"\\", description)]
    document = Document(
        "\n\n".join(filter(None, blocks)) + "\n",
        title=info.title,
        author=info.channel,
        date=info.date,
        language=language,
        notes=tuple(parts.notes),
    )
    routes = (info.title and "yt-dlp", "Gemini" if parts.answer or parts.by_gemini else "")
    return Reading(document, url, " and ".join(filter(None, routes)), parts.images, reusable=parts.whole)
