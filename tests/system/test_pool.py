import asyncio
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from forage.core import ForageError
from forage.core.errors import NeedsLogin
from forage.system import pool as pools
from tests.support.waiting import eventually, gone
from tests.system import pool_jobs as jobs


@pytest.fixture
async def pool():
    pool = pools.Pool()
    yield pool
    pool.close()


async def held(pool, mark):
    task = asyncio.create_task(pool.run(jobs.hold, mark))
    while not mark.exists():
        assert not task.done()
        await asyncio.sleep(0.01)
    return task, int(mark.read_text())


async def test_many_jobs_share_two_children_until_the_pool_closes(pool):
    pids = set(await asyncio.gather(*(pool.run(jobs.pid_after, 0.01) for _ in range(10))))
    assert len(pids) == 2 and os.getpid() not in pids
    pool.close()
    assert all(map(gone, pids))
    assert await pool.run(abs, -1) == 1


async def test_large_jobs_take_turns_and_let_others_pass_until_they_have_waited_long(
    pool, tmp_path, monkeypatch
):
    first = asyncio.create_task(pool.run(jobs.hold, tmp_path / "mark", large=True))
    second = asyncio.create_task(pool.run(abs, -2, large=True))
    await asyncio.sleep(0)
    assert await pool.run(abs, -3) == 3
    assert (await asyncio.wait([second], timeout=0.05))[1] == {second}
    monkeypatch.setattr(pools, "_SLOW_SECONDS", 0.05)
    assert await pool.run(abs, -4) == 4 and await second == 2
    first.cancel()


async def test_bytes_and_errors_cross_whole_and_the_child_lives_on(pool):
    pid, data = await pool.run(os.getpid), bytes(range(256)) * 4000 + b"\r\n\x1a"
    assert await pool.run(jobs.noisy, data) == data
    with pytest.raises(NeedsLogin) as caught:
        await pool.run(jobs.refuse)
    assert (str(caught.value), caught.value.retry_after) == ("It wants a login. Use another.", 3.0)
    assert caught.value.source == "<html>" and "in refuse" in caught.value.__notes__[0]
    with pytest.raises(RuntimeError, match="index out of bounds"):
        await pool.run(jobs.panic)
    assert await pool.run(os.getpid) == pid


async def test_a_child_that_dies_fails_its_own_job_alone(pool):
    with pytest.raises(ForageError, match="exit code 7") as caught:
        await pool.run(os._exit, 7)
    assert caught.value.kind == "bad_reply"
    idle = await pool.run(os.getpid)
    psutil.Process(idle).kill()
    assert eventually(lambda: gone(idle))
    assert await pool.run(os.getpid) != idle


async def test_a_cancel_ends_running_jobs_and_starts_no_waiting_one(pool, tmp_path):
    running = [await held(pool, tmp_path / name) for name in "ab"]
    waiting = asyncio.create_task(pool.run(jobs.hold, tmp_path / "c"))
    assert await pool.run(os.getpid, light=True) == os.getpid()
    tasks = [task for task, _ in running] + [waiting]
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    assert eventually(lambda: all(gone(pid) for _, pid in running), 1)
    assert await pool.run(abs, -1) == 1
    assert not (tmp_path / "c").exists()


async def test_slow_jobs_do_not_starve_the_next(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pools, "_SLOW_SECONDS", 0.05)
    tasks = [(await held(pool, tmp_path / name))[0] for name in "ab"]
    assert await pool.run(abs, -1) == 1
    pool.close()
    assert [error.kind for error in await asyncio.gather(*tasks, return_exceptions=True)] == ["bad_reply"] * 2


async def test_light_jobs_start_a_child_only_for_a_lasting_backlog(pool, monkeypatch):
    monkeypatch.setattr(pools, "_BACKLOG_SECONDS", 0.01)
    few = await asyncio.gather(*(pool.run(jobs.pid_after, 0.02, light=True) for _ in range(4)))
    many = await asyncio.gather(*(pool.run(jobs.pid_after, 0.02, light=True) for _ in range(12)))
    assert set(few) == {os.getpid()}
    assert len(set(many)) == 3


async def test_a_child_is_retired_after_a_large_job_or_a_pause(pool, monkeypatch):
    worn = await pool.run(jobs.pid_after, 0, bytes(5 << 20))
    assert eventually(lambda: gone(worn), 1)
    monkeypatch.setattr(pools, "_IDLE_SECONDS", 0.01)
    idle = await pool.run(os.getpid)
    await asyncio.sleep(0.05)
    assert eventually(lambda: gone(idle), 1)


def test_a_busy_child_ends_with_a_killed_parent_whose_main_module_ran_once(tmp_path):
    script, mark = tmp_path / "unguarded.py", tmp_path / "pid"
    script.write_text(f"""
import asyncio, sys
sys.path.append({str(Path(__file__).parents[2])!r})
from forage.system.pool import Pool
from tests.system.pool_jobs import hold
open({str(tmp_path / "runs")!r}, "a").write("x")
asyncio.run(Pool().run(hold, {str(mark)!r}))
""")
    with subprocess.Popen([sys.executable, script]) as parent:
        started = eventually(mark.exists)
        parent.kill()
    assert started and eventually(lambda: gone(int(mark.read_text())))
    assert (tmp_path / "runs").read_text() == "x"
