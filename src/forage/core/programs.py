"""The optional programs. A missing one costs one capability."""

import sys
from dataclasses import dataclass

from forage.core.errors import ForageError


@dataclass(frozen=True)
class Program:
    """`commands` are tried on PATH in order, unless `programs.<name>` gives a path."""

    name: str
    needed_for: str
    linux: str
    macos: str
    windows: str
    commands: tuple[str, ...] = ()

    @property
    def install(self) -> str:
        return {"darwin": self.macos, "win32": self.windows}.get(sys.platform, self.linux)

    def missing(self) -> ForageError:
        return ForageError(
            "missing_tool",
            f"{self.name} is not installed; it is needed for {self.needed_for}.",
            hint=f"Install it with `{self.install}`.",
        )


@dataclass(frozen=True)
class Completed:
    code: int
    stdout: bytes
    stderr: str


_FFMPEG_INSTALL = ("sudo apt install ffmpeg", "brew install ffmpeg", "winget install Gyan.FFmpeg")
_CLAUDE_INSTALL = "npm install -g @anthropic-ai/claude-code"

GIT = Program(
    "git", "cloning repositories", "sudo apt install git", "brew install git", "winget install Git.Git"
)
GH = Program(
    "gh", "using your GitHub login", "sudo apt install gh", "brew install gh", "winget install GitHub.cli"
)
FFMPEG = Program("ffmpeg", "video frames", *_FFMPEG_INSTALL)
FFPROBE = Program("ffprobe", "checking video files", *_FFMPEG_INSTALL)
YT_DLP = Program(
    "yt-dlp",
    "YouTube transcripts and frames",
    "pipx install 'yt-dlp[default,curl-cffi]'",
    "brew install yt-dlp",
    "winget install yt-dlp.yt-dlp",
)
CLAUDE = Program(
    "claude", "Claude Code's search and fetch", _CLAUDE_INSTALL, _CLAUDE_INSTALL, _CLAUDE_INSTALL
)
CHROMIUM = Program(
    "chromium",
    "Google searches that meet the JavaScript wall",
    "sudo apt install chromium",
    "brew install --cask google-chrome",
    "winget install Google.Chrome",
    commands=(
        "chromium",
        "chromium-browser",
        "google-chrome",
        "chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    ),
)

PROGRAMS = (GIT, GH, FFMPEG, FFPROBE, YT_DLP, CLAUDE, CHROMIUM)
