"""YouTube videos: title, chapters, transcript and frames."""

import re
from urllib.parse import parse_qs, urlsplit

from forage.core import Context, Endpoint, Reader, Reading, Setting, Target
from forage.core.programs import FFMPEG, YT_DLP

ORIGIN = "https://www.youtube.com"

LANGUAGES: Setting[tuple[str, ...]] = Setting(
    "languages",
    ("en",),
    help="Transcript languages, best first. Without any of them, the spoken one is used.",
    project=True,
)
PREFER_AUTO = Setting(
    "prefer_auto", False, help="Take automatic captions before a person's track.", project=True
)
GEMINI = Setting("gemini", True, help="Ask Gemini, if it is set up, when a video has no transcript.")
EXTRA_ARGS: Setting[tuple[str, ...]] = Setting(
    "extra_args", (), help='More yt-dlp arguments, such as ["--cookies", "cookies.txt"].'
)
ENDPOINT = Endpoint(ORIGIN)

_HOST = re.compile(r"(?:(?:www|m|music)\.)?youtube(?:-nocookie)?\.com")
_ID = r"(?!videoseries|live_stream)([A-Za-z0-9_-]{11})"


def video_id(url: str) -> str | None:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if host in ("youtu.be", "www.youtu.be"):
        found = re.fullmatch(rf"/{_ID}(?:[/&].*)?", parts.path)
    elif not _HOST.fullmatch(host):
        return None
    elif parts.path.rstrip("/") == "/watch":
        found = re.fullmatch(rf"{_ID}(?:[/?].*)?", parse_qs(parts.query).get("v", [""])[0])
    else:
        found = re.fullmatch(rf"/(?:shorts|live|embed|v|watch)/{_ID}(?:[/&].*)?", parts.path)
    return found[1] if found else None


async def read(target: Target, ctx: Context) -> Reading:
    from forage.readers.youtube.reading import read_youtube

    return await read_youtube(f"{ORIGIN}/watch?v={video_id(target.url)}", target, ctx)


READER = Reader(
    label="YouTube",
    accepts=lambda target: video_id(target.url) is not None,
    read=read,
    settings=(LANGUAGES, PREFER_AUTO, GEMINI, EXTRA_ARGS, ENDPOINT),
    programs=(YT_DLP, FFMPEG),
    slow=True,
    watches_video=True,
)
