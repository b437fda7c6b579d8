"""Holds every backend to its fixture. fixtures/README.md describes the format."""

import json

import pytest

from forage import backends
from forage.core import ForageError
from tests.support.backends import FIXTURES, KEY, encode, fits, load_fixture

BREAKAGES = {
    "cut short": lambda body: body[: len(body) // 8],
    "empty": lambda body: b"",
    "another shape": lambda body: b'{"items": [{"href": 1}], "results": {}, "data": 3}',
    "a bare list": lambda body: b"[null]",
    "broken events": lambda body: b'event: message\ndata: {"result": {"con\n\ndata: 7\n\n',
}


def cases():
    for id in backends.ids():
        yield pytest.param(id, "success", None, id=f"{id}-success")
        if (FIXTURES / f"{id}.toml").exists():
            fixture = load_fixture(id)
            for index, variant in enumerate(fixture.get("variants", ())):
                yield pytest.param(id, "variants", index, id=f"{id}-{variant['name']}")
            for index, error in enumerate(fixture["errors"]):
                yield pytest.param(id, "errors", index, id=f"{id}-{error['kind']}-{index}")
            for name in BREAKAGES:
                yield pytest.param(id, "broken", name, id=f"{id}-{name}")


@pytest.mark.parametrize(("id", "part", "which"), list(cases()))
async def test_backend_reproduces_its_fixture(id, part, which, services, replay):
    fixture = load_fixture(id, services.base)
    if part == "broken":
        status, headers, body = encode(fixture["reply"])
        fixture["reply"] = {"status": status, "headers": headers, "body": BREAKAGES[which](body)}
    elif part != "success":
        fixture |= fixture[part][which]

    if part in ("success", "variants"):
        result = await replay.search(id, fixture)
        expected = fixture["expect"]
        hits = [
            {name: getattr(hit, name) for name in ("url", "title", "snippet", "date")} for hit in result.hits
        ]
        assert fits(expected["hits"], hits), hits
        assert result.answer == expected.get("answer", result.answer)
        assert all(words in result.text for words in expected.get("notes", ()))
        assert ("A model's summary" in result.text) == bool(result.answer)
        assert result.backend == id
        shown = json.dumps(result.as_dict())
    else:
        with pytest.raises(ForageError) as raised:
            await replay.search(id, fixture)
        error, shown = raised.value, str(raised.value)
        assert error.kind in ((fixture["kind"],) if part == "errors" else ("bad_reply", "transient")), shown
        assert fixture.get("says", "") in shown
        assert error.retry_after == fixture.get("retry_after", error.retry_after)
        assert "192.0.2.7" not in shown
    stored = "".join(path.read_text("utf-8") for path in services.store.rglob("*.json"))
    assert KEY not in shown + stored


@pytest.mark.parametrize("id", backends.ids())
def test_fixture_names_its_source_and_covers_the_error_classes(id):
    fixture = load_fixture(id)
    kinds = {error["kind"] for error in fixture["errors"]}
    assert fixture["source"] in ("recorded", "written from documentation")
    assert kinds >= {"quota", "transient"}
    assert kinds & {"auth", "blocked"}
