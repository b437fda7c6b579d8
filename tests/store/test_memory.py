import os
import shutil

import pytest

from forage.core import Document, ForageError, Reading
from forage.service.reading import read
from forage.store import Store
from tests.support.documents import ours

ZEBRA = "# Zebras\n\nA zebra sleeps standing up."


@pytest.fixture
def store(call):
    return call().store


def save(store, markdown, name="zebra", variant="main"):
    return store.save(f"https://zoo.example/{name}", variant, Reading(Document(markdown)))


def found(store, question):
    return [page.id for page in store.search(question, limit=5)]


async def test_a_focus_without_an_id_quotes_the_stored_pages(store, call):
    zebra = save(store, ZEBRA)
    save(store, "# Lions\n\nA lion hunts at night.", "lion")

    excerpt = await read(call(), focus="how do zebras sleep")

    assert f"[lines {zebra.first_line}-{zebra.first_line + 2}]\n{ZEBRA}" in excerpt.text
    assert "lion" not in excerpt.text
    assert (excerpt.id, excerpt.path) == (zebra.id, str(zebra.path))
    assert "zebra" not in ours(excerpt.text)


@pytest.mark.parametrize("budget", [500, 900, 3000])
async def test_the_pages_share_one_budget(store, call, budget):
    for n in range(8):
        save(
            store,
            "\n\n".join(f"Zebra {n * 1000 + m} weighs {m * 7919 + n}." for m in range(200)),
            "p" * 300 + str(n),
        )
    text = (await read(call(), focus="zebra", max_chars=budget)).text
    assert "weighs" in text
    assert len(text) <= budget


async def test_find_without_an_id_wants_the_exact_words(store, call):
    for n in range(8):
        save(store, f"Standing zebra {n} sleeps, standing.", str(n))
    zebra = save(store, ZEBRA + "\n\nOther words." * 50)
    assert (await read(call(), find="zebra sleeps standing")).id == zebra.id


async def test_no_match_and_no_question_are_said_plainly(store, call):
    assert "No stored page matches" in (await read(call(), focus="zebra")).text
    with pytest.raises(ForageError, match="focus"):
        await read(call())


async def test_a_stored_url_is_read_at_its_fragment(store, call):
    save(store, f"{ZEBRA}\n\n## Food\n\nGrass.")
    text = (await read(call(), id="https://zoo.example/zebra#food")).text
    assert ("Grass." in text, "sleeps" in text) == (True, False)


def test_only_the_newest_version_of_a_url_is_searched(store):
    first, second = save(store, "Zebras eat grass."), save(store, "Zebras eat hay.")
    assert (found(store, "zebras"), found(store, "grass")) == ([second.id], [])
    save(store, "Zebras eat grass.")
    assert found(store, "zebras") == [first.id]


def test_other_pages_of_one_pdf_are_not_older_versions(store):
    pages = {save(store, f"Zebra {n}", variant=f"main|{n}").id for n in range(2)}
    assert set(found(store, "zebra")) == pages


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("可以用参数设置超时时间。", "如何设置超时"),
        ("我有一只猫", "猫"),
        ("接続のタイムアウトを設定します。", "タイムアウト"),
        ("연결은 종료됩니다.", "연결을"),
        ("กรุงเทพเป็นเมืองหลวงของไทย", "เมืองหลวง"),
        ("दिल्ली भारत की राजधानी है।", "राजधानी"),
        ("تفتح المكتبة صباحا", "مكتبة"),
        ("Пул закрывает соединение.", "соединения"),
        ("Use a TaskGroup.", "task"),
        ("Call asyncio.wait_for.", 'wait_for AND "NEAR( * -x:'),
    ],
)
def test_the_index_reads_every_script_and_no_query_syntax(store, text, question):
    save(store, "Nothing here.", "other")
    page = save(store, text)
    assert found(store, question) == [page.id]


def test_the_index_follows_files_that_others_add_and_remove(store, tmp_path):
    mine, theirs = save(store, ZEBRA), save(Store(tmp_path / "other"), "A zebra runs.", "runs")
    os.utime(mine.path.parent, (0, 0))
    assert found(store, "zebra") == [mine.id]

    shutil.copy(theirs.path, mine.path.parent)
    mine.path.unlink()

    assert found(store, "zebra") == [theirs.id]


@pytest.mark.parametrize("has_dir_fd", [True, False])
def test_an_edit_is_found_though_the_folder_is_unchanged(store, monkeypatch, has_dir_fd):
    if not has_dir_fd:
        monkeypatch.setattr(os, "supports_dir_fd", set())
    page = save(store, ZEBRA)
    os.utime(page.path.parent, (0, 0))
    assert found(store, "sleeps") == [page.id]

    page.path.write_bytes(page.path.read_bytes().replace(b"sleeps", b"gallops"))

    assert (found(store, "sleeps"), found(store, "gallops")) == ([], [page.id])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"junk" * 999,
        lambda data: data[:5000],
        lambda data: data[:4096].ljust(len(data), b"\7"),
    ],
)
def test_a_damaged_index_is_rebuilt(store, damage):
    page, index = save(store, ZEBRA), store.root / "forage-index.sqlite"
    found(store, "zebra")
    index.write_bytes(damaged := damage(index.read_bytes()))

    assert found(store, "zebra") == [page.id]
    assert index.read_bytes() != damaged


def test_removing_a_page_removes_its_words_from_the_disk(store):
    page = save(store, "The password is xyzzyplugh.")
    save(store, ZEBRA, "other")
    assert found(store, "xyzzyplugh") == [page.id]

    store.remove(page.id)

    assert not [
        path for path in store.root.rglob("*") if path.is_file() and b"yzzyplugh" in path.read_bytes()
    ]


async def test_matches_that_found_no_room_are_counted(store, call):
    save(store, "\n\n".join(f"Zebra {n}.\n\nOne.\n\nTwo.\n\nThree." for n in range(100)))
    text = (await read(call(), find="zebra", max_chars=800)).text
    assert f", {100 - text.count('Zebra')} more matches not shown:" in text


@pytest.mark.parametrize("text", ["ResetError", "ssl3", "شبكة"])
def test_literal_text_is_found_inside_a_word(store, text):
    page = save(store, "A ConnectionResetError in libssl3 وبالشبكة.")
    save(store, "A lion hunts at night.", "lion")
    assert [found.id for found in store.search(text, limit=5, literal=True)] == [page.id]
