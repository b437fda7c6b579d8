import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.store import Store, changes, count_changes
from tests.store.test_snapshots import save
from tests.support.documents import snapshot_of


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def found(store, word):
    return [page.id for page in store.search(word, limit=5)]


def test_the_index_reads_a_snapshot_again_after_an_edit(store):
    saved = save(store, "A zebra stood here.")
    assert found(store, "zebra") == [saved.id]
    saved.path.write_text(saved.path.read_text().replace("zebra", "giraffe"))
    assert (found(store, "zebra"), found(store, "giraffe")) == ([], [saved.id])


def test_the_index_reads_a_cut_snapshot_again_once_a_fetch_mends_it(store):
    saved = save(store, "It begins here.\n\nA zebra ends it.")
    saved.path.write_text(saved.path.read_text().partition("A zebra")[0])
    assert found(store, "zebra") == []
    save(store, "It begins here.\n\nA zebra ends it.")
    assert found(store, "zebra") == [saved.id]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("fetched:", "tags:\n  - web\n  - read later\nfetched:"),
        ("format: 1", "tags:\n- web\n\n# mine\nread-on: [a, b]\nformat: 1"),
        ('"Pools"', "Pools"),
        ('"Pools"', "'Pools'"),
        ("---\nText", "--- \nText"),
    ],
)
def test_front_matter_as_a_notes_program_saves_it_keeps_its_fields(store, old, new):
    saved = save(store, "Text.", title="Pools")
    saved.path.write_text(saved.path.read_text().replace(old, new))
    assert [entry.title for entry in store.entries()] == ["Pools"]
    assert store.load(saved.id).document.markdown == "Text."


def counts(before, after):
    old, new = (snapshot_of("\n".join(lines)) for lines in (before, after))
    diff = changes.compare(old, new)
    assert count_changes(old, new) == (diff.added, diff.removed)
    return diff.added, diff.removed


def test_a_long_text_with_new_ends_differs_by_those_lines():
    lines = [f"Line {number}" for number in range(20_001)]
    assert counts(lines, ["First", *lines, "Last"]) == (2, 0)


def test_many_small_changes_are_each_counted_once():
    def sections(word):
        return [line for n in range(5000) for line in (f"## {n}", "", f"{word} {n}", "")]

    assert counts(sections("old"), sections("new")) == (5000, 5000)


def test_a_text_too_long_for_the_shortest_diff_still_gets_a_short_one():
    lines = [str(number % 997) for number in range(40_000)]
    assert counts(lines, ["5", *lines[:20_000], *lines[20_001:], "5"]) == (2, 1)


LINES = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=30)


@given(LINES, LINES)
def test_git_turns_the_old_text_into_the_new_with_our_diff(tmp_path_factory, before, after):
    folder = tmp_path_factory.mktemp("diff")
    (folder / "page").write_text("".join(f"{line}\n" for line in ["front"] * 6 + before), newline="\n")
    diff = changes.compare(snapshot_of("\n".join(before)), snapshot_of("\n".join(after)))
    if hunks := diff.text.split("\n")[2:]:
        patch = "\n".join(["--- a/page", "+++ b/page", *hunks, ""]).encode()
        subprocess.run(["git", "apply", "--unidiff-zero"], input=patch, cwd=folder, check=True)
    assert (folder / "page").read_text().split()[6:] == after
