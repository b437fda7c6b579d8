"""Changing settings from pi, and what the status bar says of them."""

import json
import tomllib

import pytest

from forage.config.importing import find_files
from forage.config.schema import dotted
from forage.faces.pi_worker.declarations import HOST
from forage.runtime import SCHEMA
from tests.support.pi_worker import WorkerError


def saved(user):
    return tomllib.loads(user.config.read_text())


def test_every_setting_has_a_row_of_its_own_and_what_is_set_comes_first(user, worker):
    user.configure('readers.pdf.max_pages = 7\nhosts."docs.example.com".cookie = "id=0123456789"')
    rows = worker.call("settings")
    assert {row["key"] for row in rows[:2]} == {"readers.pdf.max_pages", "hosts.docs.example.com.cookie"}
    assert {row["key"] for row in rows} >= {dotted(section, setting.name) for section, setting in SCHEMA}
    assert len({row["label"] for row in rows}) == len(rows)
    status = worker.web("status")
    assert "hosts.docs.example.com.cookie" in status and "0123456789" not in json.dumps(rows) + status


def test_set_takes_values_as_people_type_them(user, worker):
    user.configure("")
    for line, table, name, value in [
        ("set fetch.max-chars 9000", "fetch", "max_chars", 9000),
        ("SET Fetch.Timeout = 12", "fetch", "timeout", 12),
        ("set search.hedge=off", "search", "hedge", False),
        ("set search.order bing, duckduckgo", "search", "order", ["bing", "duckduckgo"]),
        ('set fetch.remote_readers ["exa", "jina"]', "fetch", "remote_readers", ["exa", "jina"]),
        ("set fetch.remote_readers []", "fetch", "remote_readers", []),
        (r'set sites.model_dir "D:\temp\two  spaces"', "sites", "model_dir", r"D:\temp\two  spaces"),
    ]:
        assert worker.web(line) == f"Saved `{table}.{name}`."
        assert saved(user)[table][name] == value
    assert worker.web("unset fetch.timeout") == "Reset `fetch.timeout`."
    assert "timeout" not in saved(user)["fetch"]
    assert "is 9000, as before" in worker.web("set fetch.max_chars")

    before = user.config.read_text()
    for line, says in [
        ("set fetch.timout 5", "Did you mean `fetch.timeout`"),
        ("set fetch.timeout soon", "must be a number"),
        ("set search.backend auto,bing", "cannot be listed with other"),
        ("set", "/web set KEY VALUE"),
    ]:
        with pytest.raises(WorkerError, match=says):
            worker.web(line)
    assert user.config.read_text() == before


@pytest.mark.parametrize(
    "line",
    ["search.backend brave", "search.backend bing,brave", "search.order brave", "search.backend codex"],
)
def test_a_change_that_would_leave_search_without_a_backend_is_not_half_made(user, worker, line):
    before = user.config.read_text()
    assert worker.web(f"set {line}").startswith("Nothing was changed")
    assert user.config.read_text() == before
    if "brave" in line:
        worker.answers["question"] = lambda question: question["kind"] == "secret" and "a-key"
        assert worker.web(f"set {line}").endswith("and `backends.brave.api_key`.")
        assert worker.call("badge")["tone"] == "dim"


@pytest.mark.parametrize(
    "line",
    [
        "store.dir CONFIG/below",
        "network.ca_file absent.pem",
        "programs.git absent",
        "backends.exa.api_key $UNSET",
    ],
)
def test_a_value_that_cannot_work_is_saved_with_a_warning(user, worker, line):
    said = worker.web(f"set {line}".replace("CONFIG", str(user.config)))
    assert said.startswith(f"Saved, but `{line.split()[0]}` ")


def test_a_key_that_auto_will_not_use_says_so_and_can_join_the_order(user, worker):
    assert worker.web("set backends.brave.api_key a-key") == "Saved `backends.brave.api_key`."
    said = worker.web("set backends.openai.api_key a-key")
    assert "auto will not use openai" in said and "`/web set search.order openai,searxng,brave," in said
    assert "search" not in saved(user)

    worker.answers["question"] = lambda _: "first"
    worker.web("set backends.openai.api_key a-key")
    worker.answers["question"] = lambda _: "last"
    worker.web("set backends.bocha.api_key a-key")
    order = saved(user)["search"]["order"]
    assert order[:3] == ["openai", "searxng", "brave"] and order[-1] == "bocha"

    worker.web("set search.backend brave")
    assert "Search is set to brave, so exa is not used" in worker.web("set backends.exa.api_key a-key")
    assert "Brave has no key" in worker.web("unset backends.brave.api_key")


@pytest.mark.parametrize(
    ("line", "text", "tone"),
    [
        ("", "web: searxng (auto)", "dim"),
        ("search.backend = 'brave'", "web: brave has no key", "warning"),
        ("search.backend = 'codex'", "web: codex", "warning"),
        ("search.order = ['brave']", "web: no backend is set up", "warning"),
        ("backends.brave.api_key = '$UNSET'", "web: searxng (auto), brave has no key", "warning"),
        ("search.timeot = 3", "web: config error", "error"),
        ("search.timeot = 3\nenabled = false", "web: off", "dim"),
    ],
)
def test_the_status_bar_tells_the_truth(user, worker, services, line, text, tone):
    user.configure(services.config(line))
    badge = worker.call("badge")
    assert badge["text"].startswith(text) and badge["tone"] == tone
    assert worker.call("profile").get("failed", False) == bool(line)


def test_a_failed_search_shows_in_the_status_bar_until_something_changes(user, worker, services):
    user.configure(services.config("search.backend = 'openai'", "backends.openai.api_key = 'old-key'"))
    services.openai_is_down = True
    with pytest.raises(WorkerError, match=r"`/web set backends\.openai\.api_key`"):
        worker.tool("web_search", query="asyncio")
    assert worker.call("badge") == {"text": "web: openai failed (auth)", "tone": "warning"}
    worker.web("set backends.openai.api_key new-key")
    assert worker.call("badge") == {"text": "web: openai", "tone": "dim"}


def test_a_mistake_stops_requests_but_no_screen_and_is_mended_in_the_panel(user, worker, services):
    good = services.config()
    user.configure(f'network.proxi = "http://127.0.0.1:9"\n{good}backends.brave.api_key = my-secret\n')
    status = worker.web("status")
    assert "line 1: `network.proxi`" in status and "1. searxng" in status
    assert f"line {good.count(chr(10)) + 2}: " in status
    for asking in (lambda: worker.web("test"), lambda: worker.tool("web_fetch", url=services.guide)):
        with pytest.raises(WorkerError, match="not valid TOML"):
            asking()
    assert services.asked("/") == []

    first, second, *_ = rows = worker.call("settings")
    assert "my-secret" not in json.dumps(rows) + status
    assert worker.call("set", key=second["key"], value="-")["notice"]["tone"] == "warning"
    assert worker.call("set", key=first["key"], value="")["notice"]["tone"] == "success"
    assert user.config.read_text() == good


def test_import_can_overwrite_from_a_named_file(user, worker):
    user.configure("fetch.max_chars = 5000")
    (user.project / "my old").mkdir()
    (user.project / "my old/webtrail.json").write_text('{"maxChars": 9000}')
    assert "`/web import --overwrite FILE`" in worker.web("import my old/webtrail.json")
    assert "Wrote 1 setting" in worker.web("import apply --overwrite my old/webtrail.json")
    assert saved(user)["fetch"]["max_chars"] == 9000


@pytest.mark.parametrize("place", HOST["predecessors"], ids=lambda place: place["name"])
def test_the_extension_looks_for_predecessors_where_the_import_does(tmp_path, monkeypatch, place):
    folders = {name: tmp_path / name for name in ("home", "agent", "cwd")}
    monkeypatch.setenv("HOME", str(folders["home"]))
    env = {"PI_CODING_AGENT_DIR": str(folders["agent"])}
    starts = [(place["default"].format(**folders), env)]
    if "variable" in place:
        starts.append((tmp_path / "named", env | {place["variable"]: str(tmp_path / "named")}))
    for start, variables in starts:
        path = tmp_path / start / place["below"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
        assert [(f.predecessor.name, f.path) for f in find_files(folders["cwd"], variables)] == [
            (place["name"], path)
        ]
        path.unlink()
