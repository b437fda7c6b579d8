import errno
import os
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from forage.core import Document, ForageError, Reading
from forage.store import Store, index
from tests.support.disks import read_only


def save(store, markdown):
    return store.save("https://x.example/", "main", Reading(Document(markdown)))


def test_a_write_in_progress_is_not_swept(tmp_path):
    store = Store(tmp_path)
    save(store, "One")
    young, old = tmp_path / "staging/.young.part", tmp_path / "staging/.old.part"
    young.touch()
    old.touch()
    os.utime(old, (time.time() - 3600,) * 2)

    save(store, "Two")

    assert (young.exists(), old.exists()) == (True, False)


def test_a_search_keeps_what_another_indexed_after_it_listed_the_files(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.save("https://x.example/1", "", Reading(Document("lantern")))
    listed = index.states_in(tmp_path / "pages")
    newer = store.save("https://x.example/2", "", Reading(Document("tallow")))
    store.search("tallow", limit=1)
    monkeypatch.setattr(index, "states_in", lambda folder: listed)
    assert [page.id for page in store.search("tallow", limit=1)] == [newer.id]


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


def test_a_read_only_store_can_still_be_read_and_searched(tmp_path):
    store = Store(tmp_path)
    saved = save(store, "Zebras are striped.")
    with read_only(tmp_path):
        store.mark_used(saved.id, "session")
        assert store.search("zebra", limit=1) == [store.load(saved.id)]
        with pytest.raises(ForageError, match=r"store\.dir"):
            save(store, "New")
