"""What `--record` writes replays as a test, and holds nothing private."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from forage import backends
from forage.diagnosis.doctor import check_backends
from forage.diagnosis.probes import probes
from forage.diagnosis.reader_checks import try_reader
from tests.support.backends import KEY, encode, load_fixture
from tests.support.web import Response

SECRET = "MARKED/key+<0123456789>=MARKED"
BRAVE = "/backends.brave.base_url/res/v1/web/search"


def forget(services):
    """A cool-down from the recording must not answer for the replay."""
    shutil.rmtree(services.store, ignore_errors=True)
    services.requests.clear()


def loosened(exchange):
    """A written fixture expects its own query."""
    request = exchange["request"]
    step = {"json": {"method": request["json"]["method"]}} if "method" in request.get("json", ()) else {}
    return exchange | {"request": {"method": request["method"], "path": request["path"], **step}}


@pytest.mark.parametrize("id", backends.ids())
async def test_a_failure_of_any_backend_replays(id, services, replay, monkeypatch, tmp_path):
    fixture = load_fixture(id, services.base)
    failing = loosened(fixture | fixture["errors"][0]) | {
        "also": list(map(loosened, fixture.get("also", ())))
    }
    with replay.playing(f"backends.{id}", failing):
        [check] = await check_backends(services.call(), id, record=tmp_path / "out")
    text = Path(check.recorded).read_text("utf-8")
    assert check.kind == failing["kind"] == tomllib.loads(text)["errors"][0]["kind"]
    assert KEY not in text and services.base not in text

    forget(services)
    for name in fixture.get("env", ()):
        monkeypatch.delenv(name)
    services.configure(dict.fromkeys(fixture.get("config", ())))
    await replay.recording(Path(check.recorded))


@pytest.mark.parametrize("name", [name for name, probe in probes().items() if not probe.needs])
async def test_a_failure_of_any_reader_replays(name, services, replay, tmp_path):
    probe, odd = probes()[name], {"request": {}, "reply": {"json": {"changed": None}}}
    with replay.playing(probe.section, odd):
        check = await try_reader(services.call(), probe, tmp_path / "out")
    assert check.state == "failed"
    await replay.recording(Path(check.recorded))


async def test_a_recording_is_a_test_of_the_reply_in_it(services, replay, tmp_path):
    changed = {"request": {}, "reply": {"json": {"hits": [{"url": "https://docs.example/"}]}}}
    with replay.playing("backends.searxng", changed):
        [check] = await check_backends(services.call(), "searxng", record=tmp_path)
    path = Path(check.recorded)
    recorded = path.read_text()

    # As if the parser had learnt the new shape: the recorded failure no longer comes.
    path.write_text(recorded.replace("hits", "results"))
    with pytest.raises(AssertionError, match=r"docs\.example"):
        await replay.recording(path)
    mended = path.read_text().replace('[[errors]]\nkind = "bad_reply"', "").replace("[errors.reply", "[reply")
    path.write_text(mended)
    await replay.recording(path)


async def test_redirects_and_odd_bytes_replay_on_the_tests_own_server(services, replay, web, tmp_path):
    body = b"\xff\x1b[0m \\ '''\"\"\"\r\n"
    moved = {
        "request": {"path": "/search"},
        "reply": {"status": 302, "headers": {"location": web.url("/new?a=1")}},
    }
    ends = {"request": {"path": "/new"}, "reply": {"status": 502, "body": body}}
    with replay.playing("backends.searxng", ends | {"also": [moved]}):
        [check] = await check_backends(services.call(), "searxng", record=tmp_path)
    fixture = tomllib.loads(Path(check.recorded).read_text())
    assert fixture["also"][0]["reply"]["headers"]["location"] == "{base}/new?a=1"
    assert encode(fixture["errors"][0]["reply"])[2] == body
    await replay.recording(Path(check.recorded))


def test_nothing_private_is_written(forage, configure, web, everywhere, tmp_path):
    private = [
        "203.0.113.9",
        "2001:db8:85a3::8a2e:370:7334",
        "ann@corp.example",
        "eyJhbGciOiJI.eyJzdWIiOiIx.c2ln",
    ]
    said = json.dumps({"error": {"message": f"{SECRET} is wrong"}, "seen": private, "version": "1.2.3"})
    headers = {"Set-Cookie": "id=MARKED", "X-Org": "MARKED", "Retry-After": "7"}
    web.route(BRAVE, lambda _: Response(said.replace("<", "\\u003c"), 401, headers, "application/json"))
    web.reply("/readers.stackexchange.base_url/*", status=500)
    configure({"search.order": ["brave"], "backends.brave.api_key": SECRET, "readers.github.clone": False})
    configure({"readers.stackexchange.api_key": SECRET + "2", "readers.github.token": SECRET + "3"})

    ran = forage("doctor", "--live", "--record", tmp_path / "new" / "out")

    files = {path.name.rsplit("-", 2)[0]: path for path in (tmp_path / "new/out").iterdir()}
    assert all(str(path) in ran.out for path in files.values())
    everything = "".join(path.read_text() for path in files.values())
    assert not any(text in everything for text in ("MARKED", "0123456789", "127.0.0.1", *private))
    brave, questions = (tomllib.loads(files[name].read_text()) for name in ("brave", "stackexchange"))
    assert brave["errors"][0]["reply"]["headers"] == {"content-type": "application/json", "retry-after": "7"}
    assert "{key} is wrong" in brave["errors"][0]["reply"]["body"] and "1.2.3" in everything
    assert questions["request"]["params"]["key"] == "{key}"


def test_only_failing_replies_are_recorded_and_no_file_is_replaced(
    forage, configure, web, everywhere, tmp_path
):
    web.reply("/backends.searxng.base_url/search", json={"results": [{"url": "https://docs.example/"}]})
    configure({"backends.tavily.base_url": "http://127.0.0.1:1"})
    for _ in range(2):
        ran = forage("doctor", "--live", "-b", "searxng,tavily,keenable", "--record", tmp_path / "out")
    assert [path.name.partition("-")[0] for path in (tmp_path / "out").iterdir()] == ["keenable"] * 2
    assert "No reply that could be replayed: tavily" in ran.out


def test_a_folder_that_cannot_be_made_costs_no_request(forage, everywhere, tmp_path):
    (tmp_path / "file").touch()
    ran = forage("doctor", "--live", "--record", tmp_path / "file" / "out")
    assert ran.code == 1 and "Cannot record to" in ran.err and everywhere() == set()
