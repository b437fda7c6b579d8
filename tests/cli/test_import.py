import json
import os
import tomllib
from pathlib import Path

import pytest

from forage.config.files import flatten
from forage.config.importing.predecessors import PREDECESSORS, To
from forage.runtime import SCHEMA

KEY = "tvly-0123456789abcdefghij"
GLEAN = """{
  // The chain, best first. See https://example.com/notes
  "search": {
    "providers": ["tavily", "exa"],
    "fallbackOn": ["quota", "transient", "invalid-request"],
    "tavily": { "apiKey": "!pass show tavily // personal" },
    "perplexity": { "apiKey": "$MY_PERPLEXITY", "model": "sonar-pro" },
  },
  /* Slow line. */
  "fetch": {
    "timeoutMs": 45000,
    "maxInlineChars": 90000,
    "jina": { "enabled": false, "apiKey": null },
    "domainPolicy": { "allow": [], "deny": ["*.Ads.example"] },
  },
  "youtube": { "subtitleLangs": ["de", "en"], "ytDlpArgs": ["--cookies", "a,b.txt"] },
  "pdf": { "maxPages": 100, "writeFile": true },
  "toolNames": { "search": "glean_search" },
}
"""
FROM_GLEAN = {
    "search.order": ["tavily", "exa-free"],
    "search.fallback_on": ["bad_request", "quota", "transient", "blocked", "timeout", "bad_reply"],
    "backends.tavily.api_key": "!pass show tavily // personal",
    "backends.perplexity.api_key": "$MY_PERPLEXITY",
    "backends.perplexity.answer": True,
    "backends.perplexity.model": "perplexity/sonar-pro",
    "fetch.timeout": 45,
    "fetch.slow_timeout": 300,
    "fetch.max_chars": 50_000,
    "fetch.remote_readers": [],
    "network.deny_domains": ["ads.example"],
    "readers.pdf.max_pages": 100,
    "readers.youtube.languages": ["de", "en"],
    "readers.youtube.extra_args": ["--cookies", "a,b.txt"],
    "tools.names.web_search": "glean_search",
}


@pytest.fixture
def config(forage, home):
    (home / "config.toml").unlink()
    return home / "config.toml"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def settings(path):
    values = dict(flatten(tomllib.loads(path.read_text())))
    del values["version"]
    return values


@pytest.mark.parametrize(
    "saved", [GLEAN.encode(), GLEAN.replace("\n", "\r\n").encode("utf-8-sig")], ids=["clean", "windows"]
)
def test_pi_glean_with_comments_and_trailing_commas(forage, home, config, saved):
    original = put(home / ".pi/pi-glean.json", saved)
    ran = forage("config", "import")
    assert ran.code == 0
    assert settings(config) == FROM_GLEAN
    assert original.read_bytes() == saved
    assert "pdf.writeFile does not carry over" in ran.out
    assert "fetch.max_chars = 50000  (the nearest value that forage allows)" in ran.out
    assert "pass show" not in ran.out


def test_pi_web_search_never_shows_its_secrets(forage, home, config):
    proxy = "http://me:hunter2@127.0.0.1:7890"
    old = {"provider": "bing", "proxy": proxy, "apiKeys": {"tavily": KEY, "serper": KEY}, "token": KEY}
    put(home / ".pi/byte-pi-web/config.json", old | {"baseUrls": {"searxng": "http://127.0.0.1:8080/"}})
    shown = forage("config", "import", "--dry-run", "--json").out + forage("config", "import").out
    assert settings(config) == {
        "search.backend": "bing-html",
        "network.proxy": proxy,
        "backends.tavily.api_key": KEY,
        "backends.searxng.base_url": "http://127.0.0.1:8080",
    }
    assert KEY not in shown and "hunter2" not in shown
    assert "apiKeys.serper does not carry over" in shown and "token does not carry over" in shown
    assert os.name == "nt" or config.stat().st_mode & 0o777 == 0o600


def test_a_literal_key_never_becomes_a_command(forage, home, config):
    put(home / ".pi/byte-pi-web/config.json", {"apiKeys": {"brave": "!echo no"}, "proxy": ""})
    assert "would mean a command" in forage("config", "import").out
    assert not config.exists()


def test_pi_webtrail_and_its_direct_route(forage, home, config):
    old = {"engine": "exa", "proxy": "", "timeoutMs": 20000, "maxChars": 6000, "browserPath": "/opt/chrome"}
    put(home / ".pi/agent/webtrail.json", old | {"cacheDir": "sources"})
    forage("config", "import")
    assert settings(config) == {
        "search.backend": "exa-free",
        "network.proxy": "",
        "search.timeout": 20,
        "search.slow_timeout": 180,
        "fetch.timeout": 20,
        "fetch.slow_timeout": 300,
        "fetch.max_chars": 6000,
        "programs.chromium": "/opt/chrome",
        "store.dir": "sources",
    }


def test_a_switched_off_predecessor_does_not_switch_forage_off(forage, home, config):
    old = {"enabled": False, "searchEnabled": True, "fetchEnabled": False}
    put(home / ".pi/agent/search-config.json", old | {"providerOverrides": {"zai": {"searchEnabled": False}}})
    out = forage("config", "import").out
    assert settings(config) == {"fetch.enabled": False}
    assert "- enabled does not carry over" in out and "providerOverrides.zai does not" in out


@pytest.mark.parametrize(
    ("variable", "value", "file", "old"),
    [
        ("PI_GLEAN_CONFIG", "x/mine.json", "x/mine.json", {"search": {"backend": "tavily"}}),
        ("PI_CONFIG_DIR", "x", "x/byte-pi-web/config.json", {"provider": "tavily"}),
        ("PI_PKG_CFG_DIR", "x", "x/pi-web-search/config.json", {"provider": "Tavily"}),
        ("PI_CODING_AGENT_DIR", "x", "x/webtrail.json", {"engine": "tavily"}),
    ],
)
def test_their_variables_locate_their_files(forage, home, config, monkeypatch, variable, value, file, old):
    monkeypatch.setenv(variable, f"~/{value}")
    put(home / file, old)
    assert str(Path("~", file)) in forage("doctor").out
    forage("config", "import")
    assert settings(config) == {"search.backend": "tavily"}


def test_the_users_own_values_stay_unless_overwritten(forage, home, config):
    config.write_text("# Mine.\n[fetch]\nmax_chars = 8000  # enough\n")
    put(home / ".pi/agent/webtrail.json", {"maxChars": 6000, "engine": "bing"})
    assert "not taken: you have 8000" in forage("config", "import").out
    assert settings(config) == {"fetch.max_chars": 8000, "search.backend": "bing"}
    assert "replaces your 8000" in forage("config", "import", "--overwrite").out
    assert "max_chars = 6000  # enough" in config.read_text()
    assert "Nothing to change" in forage("config", "import").out


def test_the_file_changed_last_wins_and_the_other_is_reported(forage, home, config):
    os.utime(put(home / ".pi/byte-pi-web/config.json", {"provider": "brave"}), (1, 1))
    put(home / ".pi/agent/webtrail.json", {"engine": "bing"})
    assert 'not taken: pi-webtrail gives "bing"' in forage("config", "import", "--overwrite").out
    assert settings(config) == {"search.backend": "bing"}


def test_a_dry_run_writes_nothing(forage, home, config):
    put(home / ".pi/agent/webtrail.json", {"engine": "bing"})
    ran = forage("config", "import", "--dry-run", "--json").json
    assert not ran["applied"] and not config.exists()
    assert [(s["from"], s["key"], s["state"]) for s in ran["sources"][0]["settings"]] == [
        ("engine", "search.backend", "set")
    ]


def test_a_broken_file_or_value_does_not_lose_the_rest(forage, home, config):
    put(home / ".pi/pi-glean.json", b'{\n  "search": {"backend": tavily}\n}')
    assert forage("config", "import").code == 1
    put(home / ".pi/agent/webtrail.json", {"engine": "yahoo", "timeoutMs": "soon", "maxChars": 900})
    ran = forage("config", "import")
    assert "is not valid JSON: line 2" in ran.out
    assert "engine does not carry over: it cannot be 'yahoo'" in ran.out
    assert settings(config) == {"fetch.max_chars": 900}


def test_a_projects_file_needs_trust_and_stays_in_the_project(forage, home, config):
    old = {"fetch": {"maxInlineChars": 4000}, "search": {"tavily": {"apiKey": "!make keys"}}}
    put(Path(".pi/pi-glean.json"), old)
    assert "does not trust" in forage("config", "import").err
    put(home / ".pi/agent/trust.json", {str(Path.cwd().resolve()): True})
    assert "may not be set by a project" in forage("config", "import").out
    assert settings(Path(".pi/forage.toml")) == {"fetch.max_chars": 4000}
    assert not config.exists()


def test_a_named_file_is_recognised_by_its_keys(forage, home, config):
    assert forage("config", "import", put(home / "backup.txt", GLEAN.encode())).code == 0
    assert settings(config) == FROM_GLEAN
    stranger = forage("config", "import", put(home / "package.json", {"name": "x"}))
    assert stranger.code == 1 and "holds no setting" in stranger.err


def test_every_rule_leads_to_a_real_setting():
    rules = [rule for old in PREDECESSORS for rule in old.rules.values() if not isinstance(rule, str)]
    keys = {to.key.format("brave") for rule in rules for to in ([rule] if isinstance(rule, To) else rule)}
    assert keys <= {f"{section}.{setting.name}" for section, setting in SCHEMA}


def test_an_escaped_character_outside_the_basic_plane_arrives_whole(forage):
    Path("webtrail.json").write_text(json.dumps({"cacheDir": "𠮷田/cache", "browserPath": "\ud800"}))
    assert "browserPath does not carry over" in forage("config", "import", "--overwrite", "webtrail.json").out
    assert forage("config", "get", "store.dir").out == "𠮷田/cache\n"
