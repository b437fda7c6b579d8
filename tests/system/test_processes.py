import asyncio
import errno
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from forage import ForageError
from forage.system.processes import run, scratch
from tests.support.waiting import eventually, gone

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")


async def test_input_output_and_environment(monkeypatch):
    monkeypatch.setenv("DROPPED", "x")
    script = 'cat; echo "$ADDED$DROPPED" >&2; exit 3'
    done = await run("sh", ["sh", "-c", script], stdin=b"a" * 300_000, env={"ADDED": "y", "DROPPED": None})
    assert (done.code, len(done.stdout), done.stderr) == (3, 300_000, "y\n")


@pytest.mark.parametrize("ending", ["cancel", "timeout", "exit"])
async def test_grandchildren_do_not_outlive_the_call(ending, tmp_path):
    file = tmp_path / "pid"
    script = f'sleep 60 & echo $! > "$0.new"; mv "$0.new" "$0"; {"" if ending == "exit" else "wait"}'
    task = asyncio.create_task(
        run("sh", ["sh", "-c", script, str(file)], timeout=2 if ending == "timeout" else None)
    )
    assert await asyncio.to_thread(eventually, file.exists)
    if ending == "cancel":
        task.cancel()
    [outcome] = await asyncio.gather(task, return_exceptions=True)
    assert isinstance(outcome, ForageError) == (ending == "timeout")
    assert eventually(lambda: gone(int(file.read_text())))


async def test_endless_output_is_stopped():
    with pytest.raises(ForageError) as caught:
        await run("yes", ["yes"], max_bytes=100_000)
    assert caught.value.kind == "too_large"


def test_killing_us_ends_the_child_and_removes_its_folder(tmp_path):
    program = """
import asyncio, sys
from forage.system.processes import run, scratch
with scratch() as folder:
    # Its input ends only once it is being watched.
    script = 'cat; echo $$ "$1" > "$0.new"; mv "$0.new" "$0"; exec sleep 60'
    asyncio.run(run("sh", ["sh", "-c", script, sys.argv[1], str(folder)], stdin=b""))
"""
    file = tmp_path / "facts"
    with subprocess.Popen([sys.executable, "-c", program, file]) as parent:
        assert eventually(file.exists)
        parent.kill()
    pid, folder = file.read_text().split()
    assert eventually(lambda: gone(int(pid)) and not Path(folder).exists())


async def test_a_cancel_while_the_program_starts_ends_its_children(tmp_path):
    pid = tmp_path / "pid"
    command = ["/bin/sh", "-c", 'sleep 20 & echo $! > "$0"; wait', str(pid)]
    task = asyncio.ensure_future(run("It", command))
    for _ in range(2):
        await asyncio.sleep(0)
    # Blocking keeps the event loop from finishing the start.
    assert eventually(lambda: pid.exists() and pid.read_text())

    task.cancel()

    assert (await asyncio.wait([task], timeout=10))[0]
    assert eventually(lambda: gone(int(pid.read_text())), 5)


@pytest.mark.parametrize("from_a_task", [False, True])
def test_a_full_temporary_folder_is_named_as_the_cause(from_a_task):
    full = OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(ForageError, match=r"No space left.*TMPDIR"), scratch() as folder:
        raise ExceptionGroup("tasks", [full]) if from_a_task else full
    assert not folder.exists()


def test_a_missing_temporary_folder_is_named_as_the_cause(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "removed"))
    with pytest.raises(ForageError, match="TMPDIR"), scratch():
        pass
