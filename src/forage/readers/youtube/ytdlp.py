"""Running yt-dlp, and classing what it complains of."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from forage.core import Completed, Context, ForageError, Kind, Reply, one_line
from forage.core.http import TEXT_LIMIT
from forage.core.patterns import regex
from forage.core.programs import YT_DLP
from forage.extraction.captions import Cue, json3_cues, vtt_cues
from forage.readers import youtube
from forage.readers.video.ffmpeg import budget
from forage.readers.youtube.info import Info, Track, parse_info

_COOKIES = 'The user can pass cookies in `readers.youtube.extra_args`, such as ["--cookies", "FILE"].'
_UPDATE = "Update yt-dlp, which YouTube often breaks, and try again."
_FAULTS: tuple[tuple[str, Kind, str], ...] = (
    (r"no such option|^yt-dlp\S*: error:", "config", "Check `readers.youtube.extra_args`."),
    (r"not a bot|captcha|IP is likely being blocked", "blocked", f"Try another network. {_COOKIES}"),
    (r"HTTP Error 429|try again later|rate-limited", "quota", "Wait a few minutes and try again."),
    (r"private video|confirm your age|members-only|join this channel|sign in", "blocked", _COOKIES),
    (r"in your country|geo.?restrict", "blocked", "Use another source."),
    (
        r"video (?:is )?unavailable|has been removed|no longer available|HTTP Error 404",
        "not_found",
        "Check the URL.",
    ),
    (
        r"proxy|socks|timed out|connection (?:refused|reset)|resolve|name resolution|certificate|unreachable",
        "network",
        "Check the network and the proxy.",
    ),
    (r"HTTP Error 5\d\d", "transient", "Try again."),
    (r"PO token was not provided|HTTP Error 403", "blocked", f"{_UPDATE} {_COOKIES}"),
)
_REPORT = regex(r"ERROR|WARNING|yt-dlp\S*: error|\[download\] Got error")
# Kept from the deadline, to return the title and chapters.
_RESERVE_SECONDS = 5.0


def complaint(stderr: str) -> ForageError | None:
    """The first known fault. With formats optional, even a bot wall is only a warning."""
    lines = [line for line in stderr.splitlines() if _REPORT.match(line)]
    for pattern, kind, hint in _FAULTS:
        for line in lines:
            if re.search(pattern, line, re.IGNORECASE) and "Retrying" not in line:
                return ForageError(kind, f"yt-dlp: {_said(line)}.", hint)
    return None


def _said(line: str) -> str:
    text = re.sub(r"^(?:ERROR|WARNING|yt-dlp\S*: error): (?:\[[\w:]+\] (?:[\w-]+: )?)?", "", line)
    text = re.split(r" Use --cookies| See +https?:|; please report| \(caused by", text)[0]
    # Caption addresses are signed.
    return one_line(re.sub(r"(https?://[^\s?]+)\?\S+", r"\1", text), 200).rstrip(".")


def _failure(done: Completed) -> ForageError:
    last = done.stderr.strip().rpartition("\n")[2]
    reason = _said(last) or f"exit code {done.code}"
    return _cause(done) or ForageError("bad_reply", f"yt-dlp failed: {reason}.", _UPDATE)


def _cause(done: Completed) -> ForageError | None:
    """yt-dlp sees a connection that the guard refused, or that failed, only as its proxy's error."""
    said = complaint(done.stderr)
    return done.faults[0] if done.faults and (said is None or said.kind in ("network", "transient")) else said


def _withheld(stderr: str) -> ForageError | None:
    """A video that cannot be played at all was refused, in whatever words or language."""
    warnings = [_said(line) for line in stderr.splitlines() if line.startswith("WARNING")]
    at = next((at for at, text in enumerate(warnings) if text.startswith("No video formats found")), None)
    if at is None:
        return None
    reason = warnings[at - 1] if at else warnings[at]
    return ForageError("blocked", f"YouTube withheld the video. yt-dlp: {reason}.", f"{_UPDATE} {_COOKIES}")


def _without_proxy(args: Sequence[str]) -> list[str]:
    """`network.proxy` decides the route, and another proxy would lead round the guard."""
    named = [at for at, arg in enumerate(args) if arg == "--proxy"]
    return [arg for at, arg in enumerate(args) if not (arg.startswith("--proxy") or at - 1 in named)]


async def _run(args: Sequence[str], reaches: str, ctx: Context) -> Completed:
    common = ["--ignore-config", "--socket-timeout", "20", "--retries", "1", "--extractor-retries", "1"]
    common += _without_proxy(ctx.setting(youtube.EXTRA_ARGS))
    if ctx.ca_file or sys.platform == "win32":
        # Otherwise it trusts only its own list, and neither the user's file nor Windows' store.
        common += ["--compat-options", "no-certifi"]
    common += ["--no-playlist", "--skip-download", "--ignore-no-formats-error", "--no-progress", *args]
    for runtimes in (["--js-runtimes", "node"], []):
        # Only Deno is on by default, and releases before November 2025 do not know the flag.
        timeout = round(budget(ctx, _RESERVE_SECONDS), 1)
        done = await ctx.run(YT_DLP, [*runtimes, *common], reaches=reaches, guarded=True, timeout=timeout)
        if "no such option: --js-runtimes" not in done.stderr:
            break
    return done


async def describe(url: str, ctx: Context) -> Info:
    if ctx.which(YT_DLP) is None:
        raise YT_DLP.missing()
    address = ctx.endpoint(url)
    ctx.progress("Asking YouTube about the video")
    done = await _run(["--dump-single-json", "--", address], address, ctx)
    if done.code != 0:
        raise _failure(done)
    reply = Reply(200, {}, done.stdout, address, "yt-dlp")
    info = await ctx.offload(reply.parse_json, parse_info)
    fault = _cause(done) or (None if info.live or info.pictures else _withheld(done.stderr))
    if fault and not (info.tracks or info.pictures or info.duration):
        raise fault
    return replace(info, fault=fault)


async def download(track: Track, ctx: Context) -> list[Cue]:
    """yt-dlp fetches it, since YouTube expects the same client that asked for the address."""
    entry = track.files[0]
    ctx.progress(f"Downloading the {track.language} transcript")
    with ctx.scratch() as folder:
        # One track and no page address: there is nothing else for yt-dlp to fetch or to retry with.
        stub = {"id": "video", "title": "video", "extractor": "youtube", "extractor_key": "Youtube"}
        info = folder / "info.json"
        await ctx.offload(
            info.write_text, json.dumps({**stub, "formats": [], "subtitles": {"track": [entry]}})
        )
        # Only when errors are ignored does it say why a track failed.
        args = ["--load-info-json", str(info), "--ignore-errors"]
        args += ["--write-subs", "--sub-langs", "track", "--convert-subs", "none"]
        # It downloads under the first name, which would otherwise lie in the user's working folder.
        template = str(folder).replace("%", "%%") + "/captions"
        args += ["--output", template, "--output", f"subtitle:{template}"]
        done = await _run(args, entry["url"], ctx)
        file = folder / f"captions.track.{entry['ext']}"
        if not file.exists():
            raise _failure(done)
        if file.stat().st_size > 5 * TEXT_LIMIT:
            raise ForageError("too_large", "The transcript is over 50 MB.", "Ask for frames instead.")
        text = await ctx.offload(file.read_text, "utf-8", "replace")
    try:
        cues = await ctx.offload(json3_cues if entry["ext"] == "json3" else vtt_cues, text)
    except ForageError:
        cues = []
    if not cues:
        raise ForageError("bad_reply", "YouTube sent a caption file with no text in it.", _UPDATE)
    return cues
