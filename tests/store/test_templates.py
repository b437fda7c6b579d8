import pytest

from forage.core import Document, Reading
from forage.markdown.prints import fingerprint
from forage.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def save(store, path, variant="main"):
    return store.save(f"https://a.example{path}", variant, Reading(Document(f"# {path}\n\n- Join *us*!")))


def test_a_template_comes_from_other_pages_of_the_same_site(store):
    save(store, "/one")
    save(store, "/menus", "full")
    assert store.template("https://a.example/two") == ({fingerprint("/one"), fingerprint("Join us!")},)
    assert store.template("https://b.example/two") == ()


@pytest.mark.parametrize("path", ["/v1/queue.html", "/v2/queue/", "/de/queue/index.html", "/v1/queue?page=2"])
def test_versions_of_a_page_do_not_count_for_it(store, path):
    save(store, "/v1/queue.html")
    assert store.template(f"https://a.example{path}") == ()


def test_a_removed_page_stops_counting_and_leaves_no_record(store):
    store.remove(save(store, "/one").id)
    assert store.template("https://a.example/two") == ()
    assert not list((store.root / "templates").iterdir())


@pytest.mark.parametrize("damage", ["{", '{"template": 1, "pages": [7, {"id": "../x"}]}', '{"template": 2}'])
def test_a_damaged_record_is_started_again(store, damage):
    save(store, "/one")
    next((store.root / "templates").iterdir()).write_text(damage)
    assert store.template("https://a.example/three") == ()
    save(store, "/two")
    assert len(store.template("https://a.example/three")) == 1
