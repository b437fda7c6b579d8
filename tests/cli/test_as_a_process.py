"""Signals, pipes, locales and terminals, which need a real process."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.command import COMMAND, StalledVideo, brave, hanging, spawn
from tests.support.waiting import eventually
from tests.support.web import Response

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
STYLE = re.compile(r"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, *args, **env):
        self.fd, other_end = os.openpty()
        self.process = spawn(
            *args,
            **dict.fromkeys(("stdin", "stdout", "stderr"), other_end),
            env={name: value for name, value in os.environ.items() if name != "NO_COLOR"}
            | {"TERM": "xterm"}
            | env,
            start_new_session=True,
        )
        os.close(other_end)
        self.seen = b""

    def read(self, until=None):
        with suppress(OSError):  # Linux reports the end as an error.
            while not (until and until.encode() in self.seen) and (data := os.read(self.fd, 65536)):
                self.seen += data
        if not until:
            self.process.wait()
            os.close(self.fd)
        return self.seen.decode(errors="replace").replace("\r\n", "\n")


@posix
def test_a_terminal_gets_colour_but_the_same_text(configure, web):
    page = "# Title\n\n[red]not markup[/red] :smile: \x1b]0;title\x07\x1b[2Jhere\n\n"
    page += "```make\nall:\n\tcc a.c\n```\n" + "word " * 60 + "end\n"
    url = web.reply("/p.md", page, type="text/markdown")
    piped = spawn("fetch", url).communicate()[0].decode()
    shown = Terminal("fetch", url).read()
    assert STYLE.search(shown) and piped in STYLE.sub("", shown)
    assert "[red]not markup[/red] :smile:" in piped and "\tcc a.c" in piped and "\x1b" not in piped
    assert "\x1b" not in Terminal("fetch", url, NO_COLOR="1").read()


@posix
def test_a_terminal_gets_a_reply_without_the_marks_for_a_model(configure, web):
    url = web.reply("/p.md", "# Title\n\n" + "A line of text.\n\n" * 200, type="text/markdown")
    arguments = ("fetch", url, "--max-chars", "1000")
    assert "<web " in spawn(*arguments).communicate()[0].decode()
    shown = Terminal(*arguments).read()
    assert "<web " not in shown and f"\x1b]8;;{url}" in shown
    assert "A line of text." in shown and "forage read " in shown
    assert "\x1b" not in Terminal(*arguments, NO_COLOR="1").read()


@posix
def test_slow_work_shows_a_spinner_and_ctrl_c_restores_the_cursor(configure, web):
    url, hung_up = hanging(web, "/[bold]slow")
    terminal = Terminal("fetch", url)
    terminal.read(until="/[bold]slow")
    assert eventually(lambda: web.requests)
    terminal.process.send_signal(signal.SIGINT)
    shown = terminal.read()
    assert terminal.process.returncode == 130 and hung_up.wait(10)
    assert "Traceback" not in shown and shown.rfind("\x1b[?25h") > shown.rfind("\x1b[?25l") >= 0


@posix
def test_a_secret_is_asked_for_without_echo(configure, home):
    terminal = Terminal("config", "set", "backends.brave.api_key")
    terminal.read(until="api_key: ")
    os.write(terminal.fd, b"typed-secret-0123456789\n")
    assert "typed-secret" not in terminal.read()
    assert "typed-secret-0123456789" in (home / "config.toml").read_text()


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_quietly_ends_children_and_removes_their_files(configure, web, tmp_path, number):
    stalled = StalledVideo(web, tmp_path)
    configure(stalled.settings)
    process = spawn("fetch", stalled.url, env=os.environ | stalled.env)
    stalled.wait()
    process.send_signal(number)
    out, err = process.communicate()
    assert (process.returncode, out) == (128 + number, b"") and b"Traceback" not in err
    assert stalled.is_cleaned_up()


def test_a_closed_pipe_is_quiet(configure, web):
    process = spawn("fetch", web.reply("/big.txt", "A line of text.\n" * 50_000, type="text/plain"))
    assert process.stdout.readline() == b"A line of text.\n"
    process.stdout.close()
    assert process.wait() == 0 and b"Error" not in process.stderr.read()


def test_output_is_utf8_whatever_the_locale(configure, web):
    url = web.reply("/u.txt", "日本語 🙂 é", type="text/plain; charset=utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    assert spawn("fetch", url, env=env).communicate()[0].decode().strip() == "日本語 🙂 é"


def test_in_a_pipe_slow_work_reports_plain_progress(configure, web):
    configure(brave(web))
    answer = Response(json={"type": "search"})
    web.route("/res/v1/web/search", lambda request: web.stopping.wait() and answer)
    process = spawn("search", "timeouts", "--json")
    assert process.stderr.readline().startswith(b"Searching")
    web.stopping.set()
    assert process.communicate()[0].startswith(b"{") and process.returncode == 0


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("forage st", "store"),
        ("forage search --backend duck", "duckduckgo"),
        ("forage config get network.pr", "network.proxy"),
    ],
)
def test_shell_completion(configure, line, expected):
    words = {"_FORAGE_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    done = subprocess.run(COMMAND, env=os.environ | words, capture_output=True, text=True)
    assert done.stdout.split() == [f"plain,{expected}"]


def loaded_by(*args):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *args], capture_output=True, text=True
    )
    assert done.returncode == 0
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_and_a_reused_snapshot_load_no_heavy_library(configure, web):
    heavy = {"curl_cffi", "numpy", "turbohtml", "liteparse", "rich", "mcp", "tomlkit", "json5", "msgspec"}
    assert not loaded_by("--help") & (heavy | {"asyncio"})
    url = web.reply("/a.txt", "Text.", type="text/plain")
    assert "curl_cffi" in loaded_by("fetch", url)
    assert not loaded_by("fetch", url) & heavy


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_a_message(configure, web):
    with Path("/dev/full").open("wb") as full:
        process = spawn("fetch", web.reply("/a.txt", "Text.", type="text/plain"), stdout=full)
    errors = process.communicate()[1]
    assert process.returncode == 1 and b"No space left" in errors and b"Traceback" not in errors
