import errno
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from forage.core import Document, ForageError, Reading
from forage.store import Store

# Each of these forks its writers, since starting Python 200 times would cost more than all the rest.
KILLER = """
import os, random, signal, sys, time
from pathlib import Path
from forage.core import Document, Reading
from forage.store import Store

store = Store(Path(sys.argv[1]))
for life in range(25):
    random.seed(f"{sys.argv[2]} {life}")
    if (child := os.fork()) == 0:
        while True:
            n = random.randrange(400)
            document = Document(f"page {n}\\n" * 2000 + "end", anchors={"a": n})
            saved = store.save(f"https://x.example/{n % 7}", "main", Reading(document), session="s")
            os.write(1, f"{saved.id} {n}\\n".encode())
    time.sleep(random.uniform(0.002, 0.06))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


def save(store, markdown):
    return store.save("https://x.example/", "main", Reading(Document(markdown)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_200_killed_writers_in_8_processes_leave_every_reported_snapshot_whole(tmp_path):
    command = [sys.executable, "-c", KILLER, str(tmp_path)]
    killers = [subprocess.Popen([*command, str(n)], stdout=subprocess.PIPE, text=True) for n in range(8)]
    reported = dict(row.split() for killer in killers for row in killer.communicate()[0].splitlines())
    store = Store(tmp_path)

    assert [killer.returncode for killer in killers] == [0] * 8
    assert reported
    assert set(reported) <= {entry.id for entry in store.entries()}
    for entry in store.entries():
        document = store.load(entry.id).document
        n = reported.get(entry.id, document.anchors["a"])
        assert (document.markdown, document.anchors) == (f"page {n}\n" * 2000 + "end", {"a": int(n)})

    for path in tmp_path.rglob("*.part"):
        os.utime(path, (0, 0))
    save(store, "The next call works.")
    assert list(tmp_path.rglob("*.part")) == []


def test_a_write_in_progress_is_not_swept(tmp_path):
    store = Store(tmp_path)
    save(store, "One")
    young, old = tmp_path / "staging/.young.part", tmp_path / "staging/.old.part"
    young.touch()
    old.touch()
    os.utime(old, (time.time() - 3600,) * 2)

    save(store, "Two")

    assert (young.exists(), old.exists()) == (True, False)


def test_threads_can_save_and_search_at_once(tmp_path):
    def work(n):
        time.sleep(random.Random(n).random() / 100)
        saved = Store(tmp_path).save(f"https://x.example/{n}", "", Reading(Document(f"word{n}")))
        return [page.id for page in Store(tmp_path).search(f"word{n}", limit=1)] == [saved.id]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(32)))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_write_that_runs_out_of_room_is_a_clear_error_and_leaves_no_part(tmp_path):
    import resource

    store, limits = Store(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(ForageError) as raised:
            save(store, "word " * 500_000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert raised.value.kind == "config"
    assert os.strerror(errno.EFBIG) in raised.value.message
    assert store.entries() == list(tmp_path.rglob("*.part")) == []
    assert save(store, "Small").document.markdown == "Small"


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="needs modes that bind this user")
def test_a_read_only_store_can_still_be_read_and_searched(tmp_path):
    store = Store(tmp_path)
    saved = save(store, "Zebras are striped.")
    folders = [tmp_path, *(path for path in tmp_path.iterdir() if path.is_dir())]
    for folder in folders:
        folder.chmod(0o500)
    try:
        store.mark_used(saved.id, "session")
        assert store.search("zebra", limit=1) == [store.load(saved.id)]
        with pytest.raises(ForageError, match=r"store\.dir"):
            save(store, "New")
    finally:
        for folder in folders:
            folder.chmod(0o700)


async def test_a_page_is_still_shown_when_the_store_cannot_be_written(web, configure, client, tmp_path):
    (tmp_path / "file").touch()
    configure({"store.dir": str(tmp_path / "file/store")})

    page = await client.fetch(web.reply("/", "Zebras are striped.", type="text/plain"))

    assert "Zebras are striped." in page.text
    assert "Not stored" in page.text
