import json
from pathlib import Path

import pytest

KEY = "brave-key-0123456789-wxyz"


@pytest.mark.parametrize(
    ("key", "typed", "printed"),
    [
        ("fetch.timeout", ["45"], "45"),
        ("Search.Backend", ["DuckDuckGo"], "duckduckgo"),
        ("search.backend", ["ｂｉｎｇ"], "bing"),
        ("search.hedge", ["off"], "false"),
        ("search.order", ["exa-free,bing"], '["exa-free", "bing"]'),
        ("search.order", ["exa-free,", "bing"], '["exa-free", "bing"]'),
        ("search.order", ['["exa-free", "bing"]'], '["exa-free", "bing"]'),
        ("search.order", [""], "[]"),
        ("readers.youtube.extra_args", ["--cookies", "c.txt"], '["--cookies", "c.txt"]'),
    ],
)
def test_what_is_set_can_be_got(forage, key, typed, printed):
    assert forage("config", "set", key, *typed).code == 0
    assert forage("config", "get", key).out == f"{printed}\n"


def test_unset_brings_back_the_default(forage):
    forage("config", "set", "fetch.timeout", "5")
    forage("config", "set", "--unset", "fetch.timeout")
    got = forage("config", "get", "fetch.timeout", "--json").json
    assert (got["value"], got["origin"]) == (30, None)


def test_a_secret_from_stdin_is_stored_and_never_shown(forage, home):
    shown = [
        forage("config", "set", "backends.brave.api_key", stdin=f"\ufeff{KEY}\r\nlogin: me\r\n".encode()),
        forage("config", "set", "network.proxy", "-", "--json", stdin=b"socks5h://me:hunter2@127.0.0.1:1"),
        forage("config", "set", f"backends.brave.api_key={KEY}"),
        forage("config", "get", "backends.brave.api_key"),
        forage("config", "get", "network.proxy", "--json"),
        forage("config", "show"),
        forage("config", "show", "--json"),
        forage("doctor"),
        forage("doctor", "--json"),
    ]
    assert f'api_key = "{KEY}"' in (home / "config.toml").read_text()
    assert [ran.code for ran in shown] == [0, 0, 2, 0, 0, 0, 0, 0, 0]
    assert not [ran for ran in shown if KEY in ran.out + ran.err or "hunter2" in ran.out + ran.err]


@pytest.mark.parametrize(
    ("args", "code", "says"),
    [
        (["fetch.timout", "5"], 1, "Did you mean `fetch.timeout`?"),
        (["fetch.timeout", "soon"], 1, "must be a number"),
        (["fetch.timeout", "-5"], 1, "must be a number"),
        (["store.dir", "my", "folder"], 2, "takes one value"),
        (["store.dir", "--project"], 2, "No such option"),
        (["backends.brave.api_key"], 2, "Give backends.brave.api_key a value"),
    ],
)
def test_a_mistake_changes_nothing(forage, home, args, code, says):
    before = (home / "config.toml").read_bytes()
    ran = forage("config", "set", *args)
    assert ran.code == code and says in ran.err
    assert (home / "config.toml").read_bytes() == before


def test_a_bad_value_in_the_file_can_be_mended_from_the_command_line(forage, home):
    (home / "config.toml").write_text('[fetch]\ntimeout = "soon"\n')
    assert forage("config", "show", "--json").json["error"]["kind"] == "config"
    assert forage("config", "path").out.strip() == str(home / "config.toml")
    forage("config", "set", "fetch.timeout", "9")
    assert forage("config", "get", "fetch.timeout").out == "9\n"


def test_set_says_when_a_variable_wins(forage, monkeypatch):
    monkeypatch.setenv("FORAGE_BACKEND", "bing")
    assert "FORAGE_BACKEND is set, and wins" in forage("config", "set", "search.backend", "brave").err
    assert 'search.backend = "bing"  # FORAGE_BACKEND' in forage("config", "show").out


def test_show_explains_one_table(forage):
    out = forage("config", "show", "fetch").out
    assert "# Seconds for a whole fetch.\nfetch.timeout = 30  # default" in out and "search." not in out
    assert "Did you mean `fetch`?" in forage("config", "show", "fecth").err


@pytest.mark.parametrize(
    ("here", "above", "trusted"),
    [(True, None, True), (None, True, True), (False, True, False), (None, None, False), ("yes", None, False)],
)
def test_project_config_follows_pis_trust_store(forage, home, here, above, trusted):
    Path(".pi").mkdir()
    Path(".pi/forage.toml").write_text("[fetch]\ntimeout = 7\n")
    (home / ".pi/agent").mkdir(parents=True)
    folder = Path.cwd().resolve()
    (home / ".pi/agent/trust.json").write_text(json.dumps({str(folder): here, str(folder.parent): above}))
    ran = forage("config", "get", "fetch.timeout")
    assert ran.out == ("7\n" if trusted else "30\n")
    assert ("is ignored" in ran.err) is not trusted
    assert ("ignored: pi does not trust" in forage("doctor").out) is not trusted


def test_a_table_is_told_from_a_setting(forage):
    ran = forage("config", "get", "search")
    assert ran.code == 1 and "is a table" in ran.err and "backend, order" in ran.err
