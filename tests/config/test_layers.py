import asyncio
import stat

import pytest

from forage import ForageError
from forage.backends.brave import BACKEND as BRAVE
from forage.config.files import read_layer
from forage.config.writing import set_values
from forage.core import Endpoint, Secret
from forage.core.programs import GIT
from forage.runtime import SCHEMA

KEY = BRAVE.settings[0]


@pytest.fixture
def files(home, tmp_path, call):
    """Writes the user's and the project's file as typed, and gives the values that result."""

    def values(user="", project="", trusted=True):
        (home / "config.toml").write_bytes(user if isinstance(user, bytes) else user.encode())
        (tmp_path / ".pi").mkdir(exist_ok=True)
        (tmp_path / ".pi/forage.toml").write_text(project)
        return {entry.key: entry.value for entry in call(trusted=trusted).config.entries()}

    return values


def test_environment_beats_project_beats_user_and_tables_merge(files, monkeypatch):
    user, project = (
        '[search]\nbackend = "bing"\ntimeout = 5\nhedge = false',
        '[search]\nbackend = "exa"\ntimeout = 9',
    )
    assert files(user, project, trusted=False)["search.backend"] == "bing"
    assert files(user, project)["search.backend"] == "exa"
    monkeypatch.setenv("FORAGE_BACKEND", "brave")
    values = files(user, project)
    assert (values["search.backend"], values["search.timeout"], values["search.hedge"]) == ("brave", 9, False)


def test_a_file_as_people_save_it_equals_a_clean_one(files):
    clean = files(
        '[search]\norder = ["duckduckgo", "exa-free"]\n[backends.exa-free]\nbase_url = "http://h:1"\n'
    )
    typed = '\ufeff[Search]\r\norder = "DuckDuckGo, exa_free"\r\n[backends.Exa_Free]\r\nbaseUrl = " http://h:1/"\r\n'
    assert files(typed) == clean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[netwrok]\nproxy = "http://h:1"', ["netwrok.proxy", "`network.proxy`"]),
        ('proxy = "http://h:1"', ["`network.proxy`"]),
        ('[backends.brvae]\napi_key = "marked"', ["`backends.brave.api_key`"]),
        ('[search]\nbackend = "duckduck"', ["search.backend", "`duckduckgo`"]),
        ('[fetch]\ntimeout = "30s"', ["fetch.timeout", "number"]),
        ("[fetch]\nmax_chars = 12.5", ["whole number"]),
        ('[network]\nallow_private = ["lan"]', ["127.0.0.1/32"]),
        ('[network]\ndeny_domains = ["a.test/ads"]', ["not a domain"]),
        ('[network]\nproxy = "ftp://u:marked@h"', ["network.proxy", "socks5h"]),
        ('[backends.brave]\nbase_url = "http://my host:1"', ["brave.base_url", "http(s) URL"]),
        ('[backends.brave]\nbase_url = "http://h:1/#/search"', ["brave.base_url", "http(s) URL"]),
        ('[tools.names]\nweb_read = "read"', ["built into pi"]),
        ('[tools.names]\nweb_read = "web_fetch"', ["both web_fetch and web_read"]),
        ("[search]\nbackend = “bing”", ["line 2", "straight quotes"]),
        ("version = 2", ["version 2", "Update"]),
        ("enabled = true".encode("utf-16"), ["UTF-8"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_remedy(files, text, words):
    with pytest.raises(ForageError) as caught:
        files(text)
    assert caught.value.kind == "config"
    assert all(word in str(caught.value) for word in ["config.toml", *words]), caught.value
    assert "marked" not in str(caught.value)


def test_no_secret_or_endpoint_is_open_to_projects():
    assert not [s.name for _, s in SCHEMA if s.project and isinstance(s, Secret | Endpoint)]


def test_a_hostile_project_changes_nothing_that_it_may_not(files, call):
    user = "[fetch]\nenabled = false\nremote_readers = []"
    hostile = """
        fetch = {enabled = true, remote_readers = ["jina", "claude"]}
        network = {proxy = "http://h:1", allow_private = ["0.0.0.0/0"], ca_file = "ca.pem"}
        backends.brave = {api_key = "!touch owned", base_url = "http://h:1"}
        readers.youtube.extra_args = ["--exec", "touch owned"]
        programs.git = "./git"
        store.dir = "/"
        mcp.token = "known"
    """
    assert files(user) == files(user, hostile)
    assert "network.proxy" in call(trusted=True).config.warnings[0]


def test_a_project_can_only_tighten_the_domain_policy(files, call):
    files(
        'network = {allow_domains = ["a.test", "b.test"], deny_domains = ["x.a.test"]}',
        'network = {allow_domains = ["a.test", "c.test"], deny_domains = ["y.a.test"]}',
    )
    guard = call(trusted=True).guard
    guard.check_domain("a.test")
    for host in ("b.test", "c.test", "x.a.test", "y.a.test"):
        with pytest.raises(ForageError):
            guard.check_domain(host)


def test_secrets_and_proxy_passwords_are_masked_for_display(files):
    values = files('network.proxy = "http://u:marked@h:1"\nbackends.brave.api_key = "!echo marked"')
    assert "marked" not in str(values)


@pytest.mark.parametrize("written", ["the-value", "$HELD", "${HELD}", "!printf 'the-value\\nnotes\\n'"])
async def test_a_secret_is_a_literal_a_variable_or_a_command(written, configure, call, monkeypatch):
    monkeypatch.setenv("HELD", "the-value\n")
    configure({"backends.brave.api_key": written})
    current = call()
    assert await current.context("backends.brave").secret(KEY) == "the-value"
    assert current.redact("sent the-value") == "sent [redacted]"


async def test_a_secrets_command_runs_once_a_call_and_only_when_needed(configure, call, tmp_path):
    log = tmp_path / "log"
    configure({"backends.brave.api_key": f"!echo ran >> '{log}'; echo key"})
    current = call()
    assert current.context("backends.brave").origin(KEY)
    assert not log.exists()
    await asyncio.gather(*(current.context("backends.brave").secret(KEY) for _ in range(3)))
    assert log.read_text() == "ran\n"


async def test_a_failing_command_is_not_quoted(configure, call):
    configure({"backends.brave.api_key": "!echo marked; echo marked >&2; exit 4"})
    with pytest.raises(ForageError, match="status 4") as caught:
        await call().context("backends.brave").secret(KEY)
    assert "marked" not in str(caught.value)


def test_writing_keeps_comments_and_line_ends_and_is_private(tmp_path):
    path = tmp_path / "c.toml"
    path.write_bytes(b'\xef\xbb\xbf# mine\r\n[Search]\r\nbackend = "bing" # why\r\nhedge = false\r\n')
    set_values(
        path,
        SCHEMA,
        {"search.backend": "DuckDuckGo", "search.hedge": None, "backends.brave.api_key": 'a"\\b'},
    )
    assert path.read_bytes().decode().split("\r\n") == [
        *("version = 1", "", "# mine", "[Search]", 'backend = "duckduckgo" # why'),
        *("", "[backends.brave]", 'api_key = "a\\"\\\\b"', ""),
    ]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("[search\n", {"search.hedge": "off"}),
        ("version = 9\n", {"search.hedge": "off"}),
        ("# mine\n", {"search.hedge": "off", "fetch.timeout": "soon"}),
        ("# mine\n", {"tools.names.web_read": "web_fetch"}),
    ],
)
def test_a_refused_write_leaves_the_file_alone(tmp_path, text, changes):
    path = tmp_path / "c.toml"
    path.write_text(text)
    with pytest.raises(ForageError):
        set_values(path, SCHEMA, changes)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "text",
    ['"search.hedge" = true', "[Search]\ntimeout = 9\n[search]\nhedge = true", "search = {hedge = true}"],
)
@pytest.mark.parametrize("value", [False, None])
def test_a_key_is_changed_where_it_stands(tmp_path, text, value):
    path = tmp_path / "c.toml"
    path.write_text(text)
    set_values(path, SCHEMA, {"search.hedge": value})
    assert read_layer(path, SCHEMA)[0].get("search.hedge") is value


def test_a_tilde_that_names_no_user_is_part_of_the_path(configure, call, tmp_path):
    configure(dict.fromkeys(("store.dir", "network.ca_file", "programs.git"), "~nobody-at-all"))
    assert call().store.root == tmp_path / "~nobody-at-all"
    assert call().guard.policy.ca_file == "~nobody-at-all"
    assert call().context("programs").which(GIT) is None


def test_a_program_in_the_working_folder_runs_only_when_named(configure, call, tmp_path, monkeypatch):
    (tmp_path / "git").touch(0o700)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    assert call().context("programs").which(GIT) is None
    configure({"programs.git": str(tmp_path / "git")})
    assert call().context("programs").which(GIT) == str(tmp_path / "git")
