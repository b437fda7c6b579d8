"""What the worker answers, asked as the extension asks."""

import contextlib
import json
import re
import time
import tomllib

import pytest

from forage import backends
from forage.config import sections
from forage.config.values import clean
from forage.core import Secret
from forage.faces.pi_worker.declarations import HOST
from forage.faces.pi_worker.protocol import CANCELLED
from forage.runtime import SCHEMA
from tests.support.pi_worker import Worker, WorkerError
from tests.support.waiting import wait_for

DEFAULT = HOST["profile"]["default"]


def test_the_profile_that_the_extension_assumes_is_the_real_default(user, worker):
    user.config.unlink()
    assert worker.call("profile") == DEFAULT


def test_every_setting_that_changes_the_profile_is_one_that_the_extension_notices(user, worker):
    declared = HOST["profile"]
    changing = []
    for section, setting in SCHEMA:
        key = f"{section}.{setting.name}".lstrip(".")
        if isinstance(setting.default, bool | str):
            other = next((choice for choice in setting.choices if choice != setting.default), "bing")
            value = not setting.default if isinstance(setting.default, bool) else other
            if setting is sections.PROXY or hasattr(setting, "origins"):
                value = "http://127.0.0.1:9"
            user.configure(f"{key} = {json.dumps(value)}")
            profile = worker.call("profile")
            assert profile["warnings"] == []
            if profile["tools"] != DEFAULT["tools"]:
                assert re.search(declared["toolPattern"], key)
                assert set(setting.env) <= set(declared["variables"])
            elif profile != DEFAULT:
                assert set(setting.env) <= set(declared["statusVariables"])
            changing += [key] * (profile != DEFAULT)
    assert {"enabled", "backends.xai.api_key", "tools.names.web_read"} <= set(changing)


@pytest.mark.parametrize("word", HOST["switch"]["off"])
def test_the_extensions_words_for_off_are_the_configs(word):
    assert tuple(HOST["switch"]["variables"]) == sections.MASTER_SWITCH.env
    assert clean(SCHEMA, sections.MASTER_SWITCH, word) is False


def test_cancelling_ends_the_request_and_the_end_of_input_ends_the_worker(worker, services):
    id = worker.start("tool", name="web_fetch", arguments={"url": services.stalling})
    wait_for(services.stalled)
    assert [row["text"].split()[0] for row in worker.call("activity")] == ["running"]
    worker.cancel(id)
    with pytest.raises(WorkerError) as failure:
        worker.result(id)
    assert failure.value.code == CANCELLED
    assert [row["text"].split()[0] for row in worker.call("activity")] == ["cancelled"]

    worker.start("tool", name="web_fetch", arguments={"url": services.stalling})
    assert worker.close() == 0


def test_credentials_are_asked_for_only_when_a_request_needs_one(worker, services):
    worker.context["logins"] = {"anthropic": "key", "openai": "key"}
    worker.web("status")
    worker.call("settings")
    worker.tool("web_search", query="asyncio")
    assert worker.sent("auth") == []

    def refuse(_):
        raise RuntimeError("refresh failed: token abc123-secret")

    worker.answers["auth"] = refuse
    with pytest.raises(WorkerError, match="Run `/login anthropic` again") as failure:
        worker.tool("web_search", query="asyncio", backend="anthropic")
    assert "abc123" not in str(failure.value)
    assert [question["provider"] for question in worker.sent("auth")] == ["anthropic"]


def test_a_batch_is_summarised_with_its_failures(worker, services):
    summary = worker.tool("web_fetch", urls=[services.guide, services.missing])["details"]["summary"]
    assert summary[0]["text"] == "Timeouts in asyncio"
    assert summary[1]["text"].endswith("/missing") and "404" in summary[1]["reason"]


def test_the_panel_has_a_row_for_every_key_and_shows_none(user, services):
    secret = "!literal-0123456789-abcdefghij"
    user.configure(services.config('network.proxy = "http://me:hunter2@127.0.0.1:9"'))
    with Worker(user.project, env={**user.env, "BRAVE_SEARCH_API_KEY": secret}) as worker:
        rows = {row["key"]: row for row in worker.call("settings")}
        keys = [
            f"backends.{id}.{s.name}"
            for id in backends.ids()
            for s in backends.settings(id)
            if isinstance(s, Secret)
        ]
        assert {rows[key]["kind"] for key in keys} == {"secret"}
        assert {choice["value"] for choice in rows["search.backend"]["choices"]} == {"auto", *backends.ids()}
        assert rows["backends.brave.api_key"]["shown"] == "****ghij (from BRAVE_SEARCH_API_KEY)"
        assert "hunter2" not in json.dumps(rows) and "0123456789" not in json.dumps(rows)

        def set(key, value):
            saved = worker.call("set", key=key, value=value)
            assert {row["key"] for row in saved["rows"]} == rows.keys()
            return saved["notice"]["text"], tomllib.loads(user.config.read_text())

        assert "hunter2" in set("network.proxy", " ")[1]["network"]["proxy"]
        assert set("network.proxy", "Direct")[1]["network"]["proxy"] == ""
        assert "proxy" not in set("network.proxy", "-")[1]["network"]
        notice, config = set("backends.brave.api_key", " pasted-key\n")
        assert "BRAVE_SEARCH_API_KEY sets `backends.brave.api_key` too, and wins" in notice
        assert config["backends"]["brave"]["api_key"] == "pasted-key"


def test_on_off_and_model(user, worker, services):
    user.configure(services.config("fetch.enabled = false"))
    assert worker.web("OFF") == "Web search and fetch are off."
    assert not any(tool["offered"] for tool in worker.call("profile")["tools"].values())
    assert worker.web("on") == "Web search is on, fetch is off."
    assert worker.web("on") == "Web search and fetch are on."

    with pytest.raises(WorkerError, match="No backend that searches with a model is in use"):
        worker.web("model gpt-x")
    worker.context["logins"] = {"cliproxyapi": "key"}
    assert worker.web("model  gpt-x ") == "CLIProxyAPI searches with gpt-x."
    assert "gpt-x" in worker.web("model")
    assert "chooses its search model" in worker.web("model reset")
    assert "gpt-x" not in user.config.read_text()


def test_every_declared_command_is_known_and_a_slip_gets_the_nearest(worker):
    worker.context["logins"] = {"cliproxyapi": "key"}
    for line in sorted(
        HOST["commands"].keys() - {"activity", "set", "unset", "sites add", "sites remove", "sites model on"}
    ):
        with contextlib.suppress(WorkerError):
            worker.web(line)
        assert worker.seen[-1].get("error", {}).get("data", {}).get("kind") != "bad_request", line
    assert worker.web("").startswith(worker.web("--show"))
    assert "/web providers" in worker.web("help")
    with pytest.raises(WorkerError, match="Did you mean `status`"):
        worker.web("staus")


def test_import_shows_its_plan_and_writes_only_when_agreed(user, worker):
    old = user.home / ".pi/byte-pi-web/config.json"
    old.parent.mkdir()
    old.write_text(json.dumps({"provider": "bocha"}))
    assert "/web import" in worker.web("status")
    assert "/web import apply writes them" in worker.web("import")
    worker.answers["confirm"] = lambda _: False
    assert worker.web("import") == "Nothing was imported."
    assert 'backend = "bocha"' not in user.config.read_text()

    worker.answers["confirm"] = lambda question: 'search.backend = "bocha"' in question["text"]
    assert "Wrote 1 setting" in worker.web("import")
    assert worker.call("badge")["text"] == "web: bocha has no key"


def test_sources_put_this_conversation_first(worker, services):
    mine = worker.tool("web_fetch", url=services.guide)["structuredContent"]["id"]
    worker.context["session"] = "another"
    worker.tool("web_fetch", url=services.hostile)
    worker.context["session"] = "test"

    listing = worker.call("sources")
    assert listing["title"] == "Sources: 2 stored, 1 from this conversation (●)"
    assert listing["sources"][0]["id"] == mine
    assert "\x1b" not in worker.call("source", id=listing["sources"][1]["id"])[2][1] + worker.web("sources")
    assert mine not in json.dumps(worker.call("remove", id=mine))


@pytest.fixture
def login(user, worker, services):
    user.configure(services.config(*services.xai))
    return lambda: worker.call("login", provider="grok-build")


def test_login_outlasts_a_pending_answer_and_a_failed_poll(login, worker, services):
    services.token_replies = [(400, {"error": "authorization_pending"}), (502, {})]
    credentials = login()
    assert (credentials["access"], credentials["refresh"]) == ("granted-access", "granted-refresh")
    assert 3200 < credentials["expires"] / 1000 - time.time() <= 3300
    assert worker.sent("device_code")[0]["userCode"] == "ABCD-1234"
    polls = services.forms("/auth/oauth2/token")
    assert [poll["device_code"] for poll in polls] == ["the-device-code"] * 3


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ((400, {"error": "access_denied"}), "it was declined"),
        ((400, {"error": "expired_token"}), "the code expired"),
        ((200, {"access_token": ""}), "unexpected shape"),
    ],
)
def test_a_failed_login_says_why(login, services, reply, says):
    services.token_replies = [reply]
    with pytest.raises(WorkerError, match=says):
        login()


def test_login_slows_down_when_told_and_can_be_cancelled(login, worker, services):
    services.token_replies = [(400, {"error": "slow_down"})]
    id = worker.start("login", provider="grok-build")
    wait_for(lambda: services.forms("/auth/oauth2/token"))
    time.sleep(0.5)
    worker.cancel(id)
    with pytest.raises(WorkerError, match="Cancelled"):
        worker.result(id)
    assert len(services.forms("/auth/oauth2/token")) == 1


def test_login_refuses_a_page_that_is_not_https(login, worker, services):
    services.device_reply["verification_uri"] = "http://accounts.example/device"
    with pytest.raises(WorkerError, match="unexpected shape"):
        login()
    assert worker.sent("device_code") == []
