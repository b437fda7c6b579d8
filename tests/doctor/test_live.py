"""Which services a live check contacts, and what it makes of the readers."""

import shlex
import sys

import pytest

from forage import readers
from forage.core import Endpoint, Target
from forage.diagnosis.probes import probes

SITES = {
    "readers.github",
    "readers.github.raw_url",
    "readers.hackernews",
    "readers.stackexchange",
    "readers.arxiv",
}
ONLY_SEARXNG = {"search.order": ["searxng"], "readers.github.clone": False}
NO_SITES = {f"readers.{probe.reader}.enabled": False for probe in probes().values() if not probe.is_remote}
HIT = {"results": [{"url": "https://docs.example/", "title": "Python"}]}
STORY = {"id": 8863, "author": "dh", "title": "My YC app: Dropbox", "children": []}


def outcomes(ran):
    return {check["reader"]: check["kind"] or check["state"] for check in ran.json["reader_checks"]}


def test_every_reader_with_a_service_has_a_probe_that_it_accepts():
    served = {id for id in readers.ids() if any(isinstance(s, Endpoint) for s in readers.settings(id))}
    sites = [probe for probe in probes().values() if not probe.is_remote]
    assert {probe.reader for probe in sites} == served
    assert all(readers.load(probe.reader).accepts(Target(probe.url)) for probe in sites)


@pytest.mark.parametrize("choice", [{"search.order": ["searxng"]}, {"search.backend": "searxng"}])
def test_nothing_that_the_config_leaves_out_is_contacted(forage, configure, web, everywhere, choice):
    configure(choice | NO_SITES | {"fetch.remote_readers": []})
    web.reply("/backends.searxng.base_url/search", json=HIT)
    ran = forage("doctor", "--live")
    assert ran.code == 0 and everywhere() == {"backends.searxng"}
    assert "tried only with --all: " in ran.out and "duckduckgo" in ran.out and "hackernews" in ran.out


def test_a_missing_probe_is_not_blamed_on_the_users_address(forage, configure, everywhere):
    configure(ONLY_SEARXNG | NO_SITES | {"readers.arxiv.enabled": True, "fetch.remote_readers": []})
    out = forage("doctor", "--live").out
    assert "1706.03762 should exist. The service may have changed." in out


def test_the_readers_in_use_are_tried_without_their_fallbacks(forage, configure, web, everywhere):
    configure(ONLY_SEARXNG)
    web.reply("/backends.searxng.base_url/search", json=HIT)
    web.reply("/readers.hackernews.base_url/api/v1/items/8863", json=STORY)
    web.reply(
        "/readers.github.raw_url/octocat/Hello-World/master/README", "Something else", type="text/plain"
    )
    web.reply("/backends.jina.base_url/", status=429)
    ran = forage("doctor", "--live", "--json")
    assert ran.code == 0
    assert everywhere() == {"backends.searxng", "backends.jina", "readers.hackernews.ranks_url", *SITES}
    assert {name: state for name, state in outcomes(ran).items() if state != "skipped"} == {
        "github-api": "not_found",
        "github-file": "bad_reply",
        "hackernews": "ok",
        "stackexchange": "not_found",
        "arxiv": "not_found",
        "remote-jina": "quota",
    }


def test_all_tries_the_rest_but_spends_no_vendors_key(forage, configure, everywhere, home):
    keys = {f"backends.{id}.api_key": "sk-0123456789abcdefghij" for id in ("openai", "brave")}
    configure(ONLY_SEARXNG | NO_SITES | keys | {"fetch.remote_readers": []})
    ran = forage("doctor", "--live", "--all", "--json")
    rest = {f"backends.{id}" for id in ("brave", "google", "duckduckgo", "exa-free", "jina", "firecrawl")}
    assert everywhere() >= rest | SITES | {"readers.reddit"}
    assert "backends.openai" not in everywhere()
    assert outcomes(ran)["youtube"] == outcomes(ran)["remote-claude"] == "skipped"
    assert not (home / "store/clones").exists()


def test_switches_and_the_domain_policy_hold_even_for_all(forage, configure, web, everywhere):
    configure({"search.enabled": False, "network.allow_domains": ["ycombinator.com"]})
    web.reply("/readers.hackernews.base_url/api/v1/items/8863", json=STORY)
    assert forage("doctor", "--live", "--all").code == 0
    assert everywhere() == {"readers.hackernews", "readers.hackernews.ranks_url"}
    web.requests.clear()
    configure({"enabled": False})
    ran = forage("doctor", "--live", "--all")
    assert ran.code == 1 and "switched off" in ran.err and not web.requests


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
def test_a_failing_video_is_not_handed_to_gemini(forage, configure, everywhere, tmp_path):
    program = tmp_path / "yt-dlp"
    program.write_text(
        f"#!/bin/sh\necho {shlex.quote('ERROR: Sign in to confirm you are not a bot')} >&2\nexit 1\n"
    )
    program.chmod(0o700)
    configure(NO_SITES | {"readers.youtube.enabled": True, "programs.yt-dlp": str(program)})
    configure(
        {"search.enabled": False, "fetch.remote_readers": [], "backends.gemini.api_key": "AIza0123456789"}
    )
    ran = forage("doctor", "--live", "--json")
    assert outcomes(ran)["youtube"] not in ("ok", "skipped") and everywhere() == set()
    assert ran.code == 1 and ran.json["error"]["message"] == "No reader works."


@pytest.mark.parametrize("flags", [["--all"], ["--record", "out"], ["--live", "--all", "-b", "bing"]])
def test_flags_that_would_do_nothing_are_refused(forage, everywhere, flags):
    assert forage("doctor", *flags).code == 2 and everywhere() == set()
