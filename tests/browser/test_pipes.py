"""The pipes, which differ on Windows, with a stand-in that finds them as Chromium does."""

import sys

import pytest

from forage.system.browser import launch, memory
from forage.system.browser.devtools import Disconnected
from tests.support.waiting import gone, wait_for

ECHO = r"""
import json, os, sys
if sys.platform == "win32":
    import msvcrt
    handles = sys.argv[-1].removeprefix("--remote-debugging-io-pipes=").split(",")
    commands, answers = (msvcrt.open_osfhandle(int(handle), os.O_BINARY) for handle in handles)
else:
    commands, answers = 3, 4
data = b""
with open(answers, "wb") as answers:
    while b"quit" not in (data := data + os.read(commands, 1 << 20)):
        *messages, data = data.split(b"\0")
        for message in map(json.loads, messages):
            answers.write(json.dumps({"id": message["id"], "result": message["params"]}).encode() + b"\0")
            answers.flush()
"""


@pytest.fixture
async def browser(monkeypatch):
    monkeypatch.setattr(launch, "arguments", lambda profile: ["-c", ECHO])
    process = launch.Process(sys.executable)
    yield process
    process.close()
    wait_for(lambda: gone(process.pid))


async def test_long_messages_pass_both_ways_unchanged(browser):
    text = "é\r\n\x1a\0" * 100_000
    assert await browser.devtools.ask("echo", text=text) == {"text": text}
    assert 1 << 20 < await memory._size(browser.pid, browser.pid) < 1 << 30


async def test_a_browser_that_ends_fails_what_was_asked_of_it(browser):
    with pytest.raises(Disconnected):
        await browser.devtools.ask("quit")
