import json

import pytest

from forage.core import Document, Reading
from forage.core.parts import Part
from forage.passages.partmap import PartMap
from forage.store import Store, edition
from tests.store.test_snapshots import URL, age

MARKDOWN = "# Tool\n\nquiet\n\nSays less."
PARTS = (Part("heading", 1, 2, 5, ("Tool",), ("top",), 1), Part("entry", 3, 4, 5, ("quiet",)))


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def save(store, parts=PARTS, **facts):
    return store.save(URL, "main", Reading(Document(MARKDOWN, parts=parts, **facts)))


def titles(snapshot):
    return [heading.title for heading in PartMap(snapshot.document).headings]


def test_a_map_is_kept_beside_plain_markdown(store):
    saved = save(store)
    assert store.load(saved.id).document.parts == PARTS
    assert saved.path.read_text().endswith(f"---\n{MARKDOWN}\n")


@pytest.mark.parametrize(
    "content",
    [
        "",
        '{"version": 1, "parts": [["entry", 3',
        '{"version": 2, "parts": []}',
        '{"version": 1, "parts": [["entry", "3", "4", "5", [], [], "0", ""]]}',
        '{"version": 1, "parts": [["entry", 3, 4, 5, [7], [], 0, ""]]}',
        '{"version": 1, "parts": 5}',
        None,
    ],
)
def test_without_a_sound_map_the_markdown_is_parsed_and_the_next_fetch_mends_it(store, content):
    path = save(store).path.with_suffix(".map")
    path.unlink() if content is None else path.write_text(content)
    assert titles(store.load(URL)) == ["Tool"]
    assert titles(save(store)) == ["Tool", "quiet"]


def test_an_edited_snapshot_is_not_read_by_its_old_map(store):
    saved = save(store)
    saved.path.write_text(saved.path.read_text().replace("# Tool", "My note.\n\n# Tool"))
    assert [(h.title, h.start) for h in PartMap(store.load(saved.id).document).headings] == [("Tool", 2)]


def test_a_better_reading_of_the_same_text_replaces_its_map_and_anchors(store):
    old = save(store, parts=(), anchors={"quiet": 1})
    new = save(store, anchors={"quiet": 3})
    assert (new.id, new.document.parts, new.document.anchors) == (old.id, PARTS, {"quiet": 3})


def test_a_map_goes_with_its_page(store):
    store.remove(save(store).id)
    assert not list((store.root / "pages").iterdir())


def test_prune_removes_the_map_of_a_page_that_an_earlier_release_removed(store):
    saved = save(store)
    saved.path.unlink()
    saved.path.with_suffix(".json").unlink()
    foreign = saved.path.with_name("abcdefabcdef.map")
    foreign.write_text('{"version": 3, "mappings": ""}')
    age(store.root, 3600)
    store.prune()
    assert list((store.root / "pages").iterdir()) == [foreign]


def test_another_editions_snapshot_is_outdated(store):
    save(store)
    assert not store.latest(URL, "main").is_outdated
    (visit,) = (store.root / "urls").iterdir()
    record = json.loads(visit.read_text())
    assert record.pop("edition") == edition.current()
    visit.write_text(json.dumps(record))
    assert store.latest(URL, "main").is_outdated


def test_the_index_puts_the_page_that_defines_a_name_before_one_that_mentions_it(store):
    store.save(f"{URL}/other", "main", Reading(Document("Be quiet, be quiet.")))
    saved = save(store)
    assert store.search("quiet", limit=2)[0].id == saved.id
