"""A program that never ends costs its own capability, and leaves no process or temporary file."""

import asyncio
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from forage.core import ForageError
from forage.core.programs import CHROMIUM
from forage.service import fetching
from forage.service.searching import search
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a shell script")

WALL = '<noscript><a href="/httpservice/retry/enablejs">Enable it</a></noscript>'
HANGS = """#!/bin/sh
trap '' TERM INT
{litter}
sleep 600 &
touch "$0.started"
wait
"""


@pytest.fixture
def nothing_left(services, monkeypatch):
    """`TEST_RUN` marks the processes that this test started, and their children."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        for name in ("TMPDIR", "TEST_RUN"):
            monkeypatch.setenv(name, folder)

        def running():
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    ours = process.environ().get("TEST_RUN") == folder or folder in str(process.cmdline())
                    if ours and process != psutil.Process():
                        yield process.name()

        def check():
            assert eventually(lambda: not list(running())), list(running())
            assert not list(Path(folder).iterdir())
            assert not list(services.store.rglob("*.part"))

        yield check


@pytest.fixture
def hang(services, tmp_path):
    """Puts a hanging program in `name`'s place, and gives the file that shows that it has started."""

    def install(name):
        program = tmp_path / name
        program.write_text(HANGS.format(litter="mktemp" if name in ("claude", "chromium") else ""))
        program.chmod(0o700)
        services.answer = lambda request: {"body": WALL}
        # The server is the proxy as well, so that the ordinary page is its own too.
        services.configure({f"programs.{name}": str(program), "network.proxy": services.base})
        return tmp_path / f"{name}.started"

    return install


def using(program, call):
    if program in ("git", "gh"):
        return fetching.obtain(call, "http://github.com/o/r" + "/issues/1" * (program == "gh"))
    return search(call, "asyncio", backend={"claude": "claude-bridge", "chromium": "google"}[program])


@pytest.mark.parametrize("program", ["git", "gh", "claude", "chromium"])
async def test_cancelling_ends_it(program, services, hang, nothing_left):
    started = hang(program)
    task = asyncio.ensure_future(using(program, services.call()))
    assert await asyncio.to_thread(eventually, started.exists)

    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task
    nothing_left()


@pytest.mark.parametrize("program", ["claude", "chromium"])
async def test_a_search_ends_at_its_deadline(program, services, hang, nothing_left):
    hang(program)
    services.configure({"search.timeout": 1})
    with pytest.raises(ForageError) as raised:
        await using(program, services.call())
    assert raised.value.kind == "timeout"
    assert "search.timeout" in raised.value.hint
    nothing_left()


@pytest.mark.parametrize(("program", "says"), [("git", "Cloning took too long"), ("gh", "without a token")])
async def test_github_is_read_without_it(program, says, services, hang, nothing_left):
    hang(program)
    services.configure({"fetch.timeout": 6, "readers.github.base_url": services.base})
    services.configure({"readers.github.use_gh": program == "gh"})
    body = {"title": "T", "body": "", "state": "open", "comments": 0, "tree": [{"path": "a", "type": "blob"}]}
    services.answer = lambda request: {"json": body}

    obtained = await using(program, services.call())

    assert says in " ".join(obtained.snapshot.document.notes)
    nothing_left()


async def test_the_real_chromium_on_a_page_that_never_loads(services, nothing_left):
    if services.call().context("backends.google").which(CHROMIUM) is None:
        pytest.skip("needs Chromium")
    services.play("google", {"body": WALL}, {"delay": 120})
    task = asyncio.ensure_future(using("chromium", services.call()))
    assert await asyncio.to_thread(eventually, lambda: len(services.requests) > 1, 60)

    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task
    nothing_left()
