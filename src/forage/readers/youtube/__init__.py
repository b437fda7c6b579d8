"""YouTube videos: title, chapters, transcript and frames."""

from forage.core import Context, Endpoint, Reader, Reading, Setting, Target
from forage.core.programs import FFMPEG, YT_DLP
from forage.readers.video.addresses import video_id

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
