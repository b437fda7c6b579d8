"""The `forage` command: in this process for speed, or as a real one where signals and terminals matter."""

import io
import json
import shlex
import struct
import subprocess
import sys
import threading
import zlib
from dataclasses import dataclass

import pytest

from forage.faces.cli import execute
from tests.support.waiting import eventually, gone

COMMAND = [sys.executable, "-m", "forage"]


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def forage(configure, capsys, monkeypatch, tmp_path):
    """`forage("fetch", url, stdin=b"")`, in an empty folder under the offline config."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def run(*args, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return Ran(execute([str(arg) for arg in args]), *capsys.readouterr())

    return run


def spawn(*args, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *map(str, args)], **(pipes | options))


def brave(web, hits=(("https://docs.example/timeouts", "Asyncio timeouts"),), path="/res/v1/web/search"):
    """Plays Brave on `web`, and gives the settings that send searches there."""
    results = [{"url": url, "title": title, "description": "About timeouts."} for url, title in hits]
    web.reply(path, json={"type": "search", "web": {"results": results}})
    return {
        "backends.brave.base_url": web.origin,
        "backends.brave.api_key": "brave-key-0123456789-abcd",
        "search.order": ["brave"],
    }


def hanging(web, path="/hang"):
    """An address that never answers. The event is set when the client hangs up."""
    hung_up = threading.Event()

    def hang(request):
        if request.handler.rfile.read(1) == b"":
            hung_up.set()

    return web.route(path, hang), hung_up


class StalledVideo:
    """A stand-in for yt-dlp describes a video, then hangs on its transcript with a scratch folder open."""

    url = "https://youtu.be/aaaaaaaaaaa"

    def __init__(self, web, folder):
        self._pid, self._scratch, program = folder / "pid", folder / "scratch", folder / "yt-dlp"
        track = [{"ext": "vtt", "url": web.url("/captions")}]
        info = {"id": "aaaaaaaaaaa", "title": "A talk", "duration": 60, "subtitles": {"en": track}}
        program.write_text(
            "#!/bin/sh\n"
            f'case "$*" in *--dump-single-json*) exec echo {shlex.quote(json.dumps(info))};; esac\n'
            f"echo $$ > {shlex.quote(str(self._pid))}\nexec sleep 60\n"
        )
        program.chmod(0o700)
        self._scratch.mkdir()
        self.settings = {"programs.yt-dlp": str(program), "readers.youtube.base_url": web.origin}
        self.env = {"TMPDIR": str(self._scratch)}

    def wait(self):
        assert eventually(lambda: self._pid.exists() and self._pid.read_text().strip(), 60)
        assert list(self._scratch.iterdir())

    def is_cleaned_up(self):
        return gone(int(self._pid.read_text())) and not list(self._scratch.iterdir())


def tiny_png():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", 2, 2, 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"\0\0\xff\0\xff\0")
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
