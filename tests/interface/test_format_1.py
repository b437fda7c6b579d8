"""format-1/ is what the first release wrote. It is never edited."""

import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.command import forage  # noqa: F401

SAMPLE = Path(__file__).with_name("format-1")
OLD, NEW, PDF, SEARCH = "85bbaaf31f80", "276eb09ff528", "cd4effa40cfb", "s97639626ba4"
URL = "http://docs.example/timeouts"


@pytest.fixture
def run(forage, home):  # noqa: F811
    shutil.copytree(SAMPLE / "store", home / "store")
    return lambda *args: forage(*args, "--json").json


def test_everything_stored_is_listed(run):
    entries = {(entry["id"], entry["kind"], entry["title"]) for entry in run("store", "list")["entries"]}
    assert {id for id, _, _ in entries} == {OLD, NEW, PDF, SEARCH}
    assert {(OLD, "page", "Timeouts"), (SEARCH, "search", "asyncio timeouts")} <= entries


@pytest.mark.parametrize("id", [OLD, NEW, PDF])
def test_each_snapshot_opens_whole(run, id):
    markdown = (SAMPLE / f"store/pages/{id}.md").read_text(encoding="utf-8").split("---\n", 2)[2].strip()
    assert markdown in run("read", id)["text"]


def test_anchors_versions_searches_and_the_index(run):
    assert "one hour" in run("read", OLD, "--section", "#limits")["text"]
    assert run("store", "diff", URL).items() >= {"old": OLD, "new": NEW, "added": 1, "removed": 1}.items()
    assert "About timeouts." in run("read", SEARCH)["text"]
    found = run("read", "--focus", "longest timeout")["text"]
    assert "one day" in found and "one hour" not in found


def test_a_stored_page_is_refreshed_by_its_etag(run, web, configure):
    web.reply("/timeouts", status=304)
    configure({"network.proxy": web.origin})
    assert run("fetch", URL, "--refresh")["id"] == NEW
    assert web.requests[0].headers["If-None-Match"] == '"v2"'


def flattened(table, prefix=""):
    for key, value in table.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def test_the_config_opens_with_every_value_and_survives_a_change(run, home):
    text = (SAMPLE / "config.toml").read_text(encoding="utf-8")
    (home / "config.toml").write_text(text, encoding="utf-8")
    written = dict(flattened(tomllib.loads(text)))
    del written["version"]
    shown = {setting["key"]: setting["value"] for setting in run("config", "show")["settings"]}
    assert {key: shown[key] for key in written} == written
    run("config", "set", "search.backend", "brave")
    assert (home / "config.toml").read_text(encoding="utf-8") == text.replace('"auto"', '"brave"')
