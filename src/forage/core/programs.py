"""The optional programs. A missing one costs one capability."""

import sys
from dataclasses import dataclass
from pathlib import Path

from forage.core.errors import ForageError


@dataclass(frozen=True)
class Program:
    """`commands` (names on PATH, or paths) are tried in order, unless `programs.<name>` gives a path."""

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
    """`faults` say why a `guarded` program's connections failed, which the program was not told."""

    code: int
    stdout: bytes
    stderr: str
    faults: tuple[ForageError, ...] = ()


_FFMPEG_INSTALL = ("sudo apt install ffmpeg", "brew install ffmpeg", "winget install Gyan.FFmpeg")
_PIP_FILE = "pip.exe" if sys.platform == "win32" else "pip"
_CLAUDE_INSTALL = "npm install -g @anthropic-ai/claude-code"
_WINDOWS_BROWSERS = {
    r"Google\Chrome": "chrome",
    "Chromium": "chrome",
    r"Microsoft\Edge": "msedge",
    r"BraveSoftware\Brave-Browser": "brave",
}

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
    "pages that are drawn by JavaScript, and Google searches",
    "sudo apt install chromium",
    "brew install --cask google-chrome",
    "winget install Google.Chrome",
    commands=(
        *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
        *("microsoft-edge", "microsoft-edge-stable", "msedge", "brave-browser", "brave"),
        *(
            f"{folder}/{name}.app/Contents/MacOS/{name}"
            for name in ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
            for folder in ("/Applications", "~/Applications")
        ),
        *(
            rf"%{folder}%\{maker}\Application\{name}.exe"
            for maker, name in _WINDOWS_BROWSERS.items()
            for folder in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")
        ),
    ),
)

TESSERACT = Program(
    "tesseract",
    "the text of scanned PDFs",
    "sudo apt install tesseract-ocr",
    "brew install tesseract",
    "winget install UB-Mannheim.TesseractOCR",
    commands=("tesseract", r"%ProgramFiles%\Tesseract-OCR\tesseract.exe"),
)
PIP = Program(
    "pip",
    "finding the registry of `pypi:` packages",
    "sudo apt install python3-pip",
    "brew install uv",
    "winget install astral-sh.uv",
    commands=("pip3", "pip", str(Path(sys.executable).parent / _PIP_FILE), "uv"),
)
NPM = Program(
    "npm",
    "finding the registry of `npm:` packages",
    "sudo apt install npm",
    "brew install node",
    "winget install OpenJS.NodeJS",
)

PROGRAMS = (GIT, GH, FFMPEG, FFPROBE, YT_DLP, CLAUDE, CHROMIUM, TESSERACT, PIP, NPM)
