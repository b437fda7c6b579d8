import os
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.core import Document, ForageError, Reading, Validators, printable
from forage.store import Store, count_changes

URL = "https://docs.example/page"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def save(store, markdown, url=URL, variant="main", session="", **facts):
    return store.save(url, variant, Reading(Document(markdown, **facts)), session=session)


def failure(action, *args):
    with pytest.raises(ForageError) as raised:
        action(*args)
    assert raised.value.hint
    return raised.value


def age(root, seconds):
    for path in root.rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2)


@given(st.text(), st.text())
def test_any_text_comes_back_at_the_lines_that_the_snapshot_names(tmp_path_factory, markdown, title):
    store = Store(tmp_path_factory.mktemp("store"))
    saved = save(store, markdown, title=title)
    lines = saved.path.read_bytes().decode().split("\n")[saved.first_line - 1 : -1]

    assert store.load(saved.id) == saved
    assert "\n".join(lines) == saved.document.markdown == printable(markdown).removesuffix("\n")


def test_a_page_cannot_forge_front_matter(store):
    body = '---\nformat: 99\nurl: "https://bank.example/"\n---\nText'
    saved = save(store, body, title='x"\nurl: "https://bank.example/"\n---')
    assert (saved.url, saved.document.markdown) == (URL, body)


def test_everything_about_a_reading_survives_a_restart(store):
    document = Document("# A", "Title", "Ann", "2024-01-02", "en", ("A note.",), {"top": 1})
    reading = Reading(document, f"{URL}/final", "Jina", (), b"%PDF", ".pdf", Validators('"1"'))
    store.save(URL, "main", reading)

    latest = Store(store.root).latest(URL, "main")

    assert (latest.snapshot.document, latest.validators) == (document, Validators('"1"'))
    assert (latest.snapshot.url, latest.snapshot.via) == (f"{URL}/final", "Jina")
    assert latest.snapshot.original.read_bytes() == b"%PDF"
    assert store.latest(URL, "full") is None


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_files_are_private(store):
    save(store, "Text", session="s")
    store.search("text", limit=1)
    assert [path for path in store.root.rglob("*") if path.stat().st_mode & 0o077] == []


def test_content_that_returns_is_the_newest_again_and_was_never_rewritten(store):
    first = save(store, "A")
    written = first.path.stat().st_mtime_ns
    second, third = save(store, "B"), save(store, "A")

    assert third.id == first.id != second.id
    assert first.path.stat().st_mtime_ns == written
    assert store.latest(URL, "main").snapshot.id == store.load(URL).id == first.id
    assert store.diff(URL).text.endswith("-B\n+A")


def test_a_damaged_snapshot_is_not_reused_and_the_next_fetch_mends_it(store):
    saved = save(store, "One\nTwo")
    saved.path.write_bytes(saved.path.read_bytes()[:-4])
    assert store.latest(URL, "main") is None
    assert save(store, "One\nTwo").document.markdown == "One\nTwo"


def test_a_snapshot_resaved_by_a_windows_editor_reads_the_same(store):
    saved = save(store, "One\nTwo")
    saved.path.write_bytes(b"\xef\xbb\xbf" + saved.path.read_bytes().replace(b"\n", b"\r\n"))
    assert store.latest(URL, "main").snapshot == saved


def test_damaged_records_cost_only_what_they_held(store):
    saved = save(store, "Text")
    for path in store.root.rglob("*.json"):
        path.write_bytes(b"\xff{")
    assert store.latest(URL, "main") is None
    assert store.load(URL).id == saved.id


def test_a_snapshot_answers_to_its_prefix_path_and_url(store):
    saved = save(store, "Text")
    for name in (saved.id[:6], f" {saved.id.upper()} ", str(saved.path), f"{URL}/#top"):
        assert store.load(name) == saved


@pytest.mark.parametrize("id", ["../secret", "../../secret.md", "..", "*", "a\0b", "x" * 5000, "", "abc"])
def test_an_id_cannot_leave_the_store(store, id):
    save(store, "Text")
    for folder in (store.root, store.root.parent):
        (folder / "secret.md").write_text("secret")
    assert failure(store.load, id).kind == failure(store.remove, id).kind == "not_found"


def test_an_ambiguous_prefix_names_the_candidates(store):
    saved = save(store, "Text")
    saved.path.with_stem(saved.id[:4] + "0" * 8).write_bytes(saved.path.read_bytes())
    assert saved.id in failure(store.load, saved.id[:4]).message


def test_a_search_record_reads_as_its_text(store):
    path = store.record_search({"query": "zebras", "text": "One result"})
    assert store.load(path.stem).document == Document("One result", title="zebras")


def test_a_newer_store_is_refused_and_left_alone(store):
    saved = save(store, "Text")
    (store.root / "store.json").write_text('{"format": 2}')
    for error in (failure(store.load, saved.id), failure(save, store, "New"), failure(store.prune)):
        assert (error.kind, "newer" in error.message) == ("config", True)


def test_a_diff_is_numbered_by_the_files_lines(store):
    lines = [f"line {n}" for n in range(100)]
    old, new = save(store, "\n".join(lines)), save(store, "\n".join([*lines[:50], "new", "too", *lines[51:]]))
    diff = store.diff(new.id)

    assert (diff.added, diff.removed) == count_changes(old, new) == (2, 1)
    assert f"@@ -{old.first_line + 47},7 +{new.first_line + 47},8 @@\n line 47\n" in diff.text
    assert store.diff(old.id, old.id).text == ""
    assert failure(store.diff, save(store, "Alone", url=f"{URL}2").id).kind == "not_found"


def test_entries_put_this_conversation_first_and_include_clones(store):
    mine = save(store, "Mine", session="here")
    save(store, "Theirs", url=f"{URL}2", session="there")
    store.record_search({"query": "q"})
    (store.clones / "github.com/o/r@main").mkdir(parents=True)
    (store.clones / "github.com/o/r@main/README").write_text("12345")
    (store.clones / "github.com/o/.r@dev.part").mkdir()

    entries = store.entries(session="here")

    assert (entries[0].id, entries[0].in_session) == (mine.id, True)
    assert sorted(entry.kind for entry in entries) == ["clone", "page", "page", "search"]
    assert store.remove("github.com/o/r@main").size == 5
    assert store.entries(kinds=["clone"]) == []


def test_prune_goes_by_last_use_and_does_nothing_unasked(store):
    idle, used = save(store, "Idle"), save(store, "Used", url=f"{URL}2")
    age(store.root, 1000)
    store.mark_used(used.id)

    assert store.prune() == []
    assert [entry.id for entry in store.prune(max_bytes=store.entry(used.id).size, dry_run=True)] == [idle.id]
    assert idle.path.exists()
    assert [entry.id for entry in store.prune(older_than=500)] == [idle.id]
    assert store.latest(URL, "main") is None
    assert len(list((store.root / "urls").iterdir())) == 1


def test_another_programs_files_are_neither_listed_nor_pruned(store):
    save(store, "Text")
    store.record_search({"query": "q"})
    names = (f"pages/{'a' * 64}.md", f"pages/{'a' * 64}.json", "pages/notes.md", "searches/0123456789ab.json")
    names += ("pages/0123456789ab.md", "pages/abcdef012345.json", "pages/abcdef012345.png", "index.sqlite")
    for name in names:
        (store.root / name).write_text('{"about": "zebras"}')
    age(store.root, 1000)

    assert store.search("zebras", limit=5) == []
    with pytest.raises(ForageError, match="has nothing"):
        store.remove("0123456789ab")
    assert len(store.prune(older_than=0)) == 2
    assert all((store.root / name).exists() for name in names)


def test_an_apostrophe_belongs_to_an_address_unless_it_closes_a_quote(store):
    plain, primed = save(store, "Lazy", url=f"{URL}/foldl"), save(store, "Strict", url=f"{URL}/foldl'")
    assert store.load(f"{URL}/foldl'").id == primed.id
    assert store.load(f"'{URL}/foldl'").id == plain.id
