"""One browser serves many pages, survives bad ones, and leaves nothing behind."""

import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from forage.core.programs import CHROMIUM
from forage.system import browser
from forage.system.browser import launch, memory
from tests.browser.conftest import fetched
from tests.browser.pages import app
from tests.support.errors import failure
from tests.support.pages import AFTER
from tests.support.waiting import eventually, gone, wait_for

GOOD = app("root.innerHTML = PROSE")


@pytest.fixture
def fetch(runtime, tmp_path):
    if runtime.call().context("fetch").which(CHROMIUM) is None:
        pytest.skip("needs Chromium")
    return lambda url: fetched(runtime, tmp_path, url)


@pytest.fixture
def started(monkeypatch):
    processes = []
    monkeypatch.setattr(
        browser, "Process", lambda path: processes.append(launch.Process(path)) or processes[-1]
    )
    return processes


def family(pid):
    members = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    line = next(word for m in members for word in " ".join(m.cmdline()).split() if "--user-data-dir=" in word)
    return members, Path(line.partition("=")[2]).parent


async def test_one_browser_serves_many_pages_on_no_port_and_ends_when_idle(fetch, web, started, monkeypatch):
    url = web.reply("/*", GOOD)
    pages = await asyncio.gather(*(fetch(f"{url}{n}") for n in range(3)))
    assert all(AFTER in page.markdown for page in pages)
    members, folder = family(started[0].pid)
    assert not psutil.Process(started[0].pid).net_connections("inet")

    monkeypatch.setattr(browser, "IDLE_SECONDS", 0.1)
    await fetch(url)

    assert await asyncio.to_thread(
        eventually, lambda: all(gone(m.pid) for m in members) and not folder.exists()
    )
    assert len(started) == 1


async def test_a_bad_page_ends_with_its_cause_and_the_next_fetch_works(fetch, web, configure, monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 400 << 20)
    hungry = "const kept = []; while (kept.length < 100) kept.push(new Uint8Array(1e7).fill(1)); for (;;);"
    error = await failure(fetch(web.reply("/hungry", app(hungry))))
    assert (error.kind, "memory" in error.message) == ("too_large", True)

    await fetch(web.reply("/good", GOOD))
    configure({"fetch.timeout": 1.5})
    error = await failure(fetch(web.reply("/loop", app("for (;;) alert('Again')"))))
    assert (error.kind, "had not come to rest" in error.message) == ("timeout", True)

    configure({"fetch.timeout": None})
    assert AFTER in (await fetch(web.reply("/after", GOOD))).markdown


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a shell script")
async def test_a_browser_that_does_not_start_says_why(fetch, web, configure, tmp_path):
    program = tmp_path / "browser"
    program.write_text("#!/bin/sh\necho '[1:FATAL:zygote.cc] No usable sandbox!' >&2")
    program.chmod(0o700)
    configure({"programs.chromium": str(program)})
    assert "No usable sandbox!" in (await failure(fetch(web.reply("/", GOOD)))).message


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_it_does_not_outlive_a_killed_forage(fetch, web):
    web.route("/hang", lambda request: web.stopping.wait() and None)
    url = web.reply("/", app("fetch('/hang'); setTimeout(() => { for (;;); }, 200)"))
    with subprocess.Popen([sys.executable, "-m", "forage", "fetch", url]) as forage:
        wait_for(lambda: web.seen("/hang"))
        members, folder = family(forage.pid)
        forage.send_signal(signal.SIGKILL)
    wait_for(lambda: all(gone(member.pid) for member in members) and not folder.exists())


@pytest.mark.parametrize(("user", "unconfined"), [(0, True), (1000, False)])
def test_only_root_loses_the_sandbox(monkeypatch, user, unconfined):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    assert ("--no-sandbox" in launch.arguments(Path("profile"))) == unconfined
