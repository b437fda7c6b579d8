import shlex
import sys

import pytest

from forage.core import Host, Model
from forage.diagnosis.doctor import check_backends
from forage.diagnosis.status import status
from forage.diagnosis.status_text import status_text
from tests.support.command import brave


@pytest.fixture(autouse=True)
def no_video(configure):
    """A live check would start the real yt-dlp each time. tests/doctor covers the readers."""
    configure({"readers.youtube.enabled": False})


def states(ran):
    return {check["backend"]: check["state"] for check in ran.json["checks"]}


def test_status_uses_no_network_and_runs_no_command(forage, configure, web, tmp_path, monkeypatch):
    command = shlex.join([sys.executable, "-c", f"open({str(tmp_path / 'ran')!r}, 'w')"])
    configure(brave(web) | {"backends.brave.api_key": f"!{command}", "search.order": None})
    monkeypatch.setenv("TAVILY_API_KEY", "$TAVILY_KEY_THAT_LOOKS_LIKE_A_NAME")
    report = forage("doctor", "--json").json
    assert not web.requests and not (tmp_path / "ran").exists()
    route = [step["backend"] for step in report["route"]]
    assert route.index("brave") < route.index("exa-free") < route.index("duckduckgo")
    assert [(c["name"], c["masked"]) for c in report["credentials"]] == [
        ("backends.brave.api_key", "!command"),
        ("backends.tavily.api_key", "****NAME"),
    ]
    assert forage("config", "get", "backends.tavily.api_key").out == "****NAME\n"


def test_status_names_what_is_wrong(forage, configure, monkeypatch):
    configure({"search.backend": "brave", "backends.brave.api_key": "$NOT_SET", "fetch.enabled": False})
    configure({"programs.ffmpeg": "/nowhere/ffmpeg"})
    monkeypatch.setenv("https_proxy", "ftp://me:hunter2@127.0.0.1:1")
    monkeypatch.setenv("HTTP_PROXY", "http://me:hunter2@127.0.0.1:1")
    out = forage("doctor").out
    for expected in (
        "The proxy in https_proxy is not a valid",
        "http://127.0.0.1:1  from HTTP_PROXY",
        "Web fetch is switched off",
        "names brave, which is not set up",
        "`backends.brave.api_key` names a variable that is not set",
        "`programs.ffmpeg` does not name a program",
        "for video frames: `",
    ):
        assert expected in out
    assert "hunter2" not in out


def test_every_backend_is_listed_with_its_remedy(forage):
    assert "BRAVE_SEARCH_API_KEY" in forage("doctor", "--backends").out


def test_live_tries_each_usable_backend_once(forage, configure, web):
    configure(brave(web) | {"search.order": None, "backends.tavily.base_url": web.origin})
    web.reply("/search", status=503, headers={"Retry-After": "0"})
    ran = forage("doctor", "--live", "--json")
    checks = {check["backend"]: check for check in ran.json["checks"]}
    assert ran.code == 0 and len(web.requests) == 2
    assert checks["brave"]["state"] == "ok" and checks["brave"]["seconds"] > 0
    assert checks["tavily"]["kind"] == "transient" and checks["tavily"]["remedy"]
    assert checks["duckduckgo"]["kind"] == "network"
    assert checks["google"]["state"] == "skipped" and "bocha" not in checks


def test_a_vendors_key_is_spent_only_when_named_or_listed(forage, configure, web):
    configure({"backends.openai.api_key": "sk-0123456789abcdefghij", "backends.openai.base_url": web.origin})
    assert states(forage("doctor", "--live", "--json"))["openai"] == "skipped"
    assert not web.requests
    assert states(forage("doctor", "--live", "--backend", "openai", "--json")) == {"openai": "failed"}
    assert web.requests
    configure({"search.order": ["openai"]})
    assert states(forage("doctor", "--live", "--json"))["openai"] == "failed"


def test_live_fails_when_nothing_works_and_gives_the_remedy(forage, configure, web):
    configure(brave(web))
    web.reply("/res/v1/web/search", status=401, body="brave-key-0123456789-abcd is wrong", type="text/plain")
    ran = forage("doctor", "--live", "--backend", "brave")
    assert ran.code == 1 and "No backend works" in ran.err
    assert "forage config set backends.brave.api_key" in ran.out and "0123456789" not in ran.out
    assert forage("doctor", "--live", "-b", "brave", "--json").json["error"]["kind"] == "auth"


def test_a_cool_down_is_shown_and_a_live_success_ends_it(forage, configure, web):
    configure(brave(web))
    web.reply("/res/v1/web/search", status=429, headers={"Retry-After": "600"})
    forage("search", "timeouts")
    assert "cooling down for 10 min" in forage("doctor").out
    brave(web)
    assert "cooling down" not in forage("doctor", "--live", "--backend", "brave").out


async def test_in_pi_the_active_model_leads_and_its_login_is_named(call):
    class Pi(Host):
        model = Model("openai-codex", "gpt")
        logins = {"openai-codex": "oauth", "unrelated": "key"}  # noqa: RUF012

    asked = call(host=Pi())
    text = status_text(status(asked))
    assert "1. codex" in text and "openai-codex  login  from pi" in text and "unrelated" not in text
    assert (await check_backends(asked, "auto"))[0].backend == "codex"
