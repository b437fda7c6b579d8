"""How Claude Code is started, seen by a stand-in that records it."""

import json
import sys
from pathlib import Path

import pytest

from forage.core import ForageError, Model, Target
from forage.readers.remote.claude import READER
from forage.service.searching import route, search
from forage.vendors.claude import _other_accounts
from tests.support.native import FakeHost

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in needs a #! line")

STAND_IN = """#!{python}
import json, os, sys

seen = dict(args=sys.argv[1:], env=dict(os.environ), stdin=sys.stdin.read())
seen |= dict(cwd=os.getcwd(), files=os.listdir())
with open({record!r}, "w") as record:
    json.dump(seen, record)
print({output!r})
sys.exit({failure!r})
"""
FOUND = {"type": "user", "tool_use_result": {"results": [{"content": [{"url": "https://docs.example/a"}]}]}}
DONE = {"type": "result", "is_error": False, "result": "Yes."}
OUT_OF_TURNS = {"type": "result", "subtype": "error_max_turns", "is_error": True}


@pytest.fixture
def claude(configure, tmp_path):
    """`claude(*lines)` installs a stand-in that prints them. It returns a reader of what that saw."""

    def install(*lines, failure=None):
        program, record = tmp_path / "claude", tmp_path / "seen.json"
        output = "\n".join(map(json.dumps, lines))
        program.write_text(
            STAND_IN.format(python=sys.executable, record=str(record), output=output, failure=failure)
        )
        program.chmod(0o700)
        configure({"programs.claude": str(program)})
        return lambda: json.loads(record.read_text())

    return install


async def test_the_query_reaches_it_only_as_text_on_stdin(claude, call, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-api-key")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "a-gateways-token")
    monkeypatch.setenv("CLAUDECODE", "1")
    recorded = claude(FOUND, DONE)
    query = '/init --tools=Bash @notes.txt "$(quoted)" 超时'

    await search(call(), query, backend="claude-bridge", domains=["docs.example"])

    seen = recorded()
    [line] = seen["stdin"].splitlines()
    message = json.loads(line)
    assert message["client_composed"] is True
    assert message["message"]["content"].endswith(f"Query: {query}")
    assert not any(word in json.dumps([seen["args"], seen["env"]]) for word in ("notes.txt", "docs.example"))
    assert not {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDECODE"} & set(seen["env"])
    assert seen["env"]["ENABLE_CLAUDEAI_MCP_SERVERS"] == "0"
    assert seen["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert seen["files"] == []
    assert not Path(seen["cwd"]).exists()


@pytest.mark.parametrize(
    ("exported", "kept"),
    [
        (["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_DEFAULT_HAIKU_MODEL"], []),
        (["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"], []),
        (
            ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"],
            ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"],
        ),
    ],
)
def test_nothing_but_the_subscription_can_be_billed(home, monkeypatch, exported, kept):
    for name in exported:
        monkeypatch.setenv(name, "set")
    assert [name for name in exported if name not in _other_accounts()] == kept


async def test_it_is_given_the_proxy(claude, configure, call, web):
    recorded = claude(FOUND, DONE)
    configure({"network.proxy": web.origin, "backends.claude-bridge.base_url": None})
    await search(call(), "q", backend="claude-bridge")
    assert recorded()["env"]["HTTPS_PROXY"] == web.origin


async def test_it_is_not_started_behind_a_proxy_that_it_cannot_use(claude, configure, call, web, tmp_path):
    claude(FOUND, DONE)
    configure({"network.proxy": f"socks5h://127.0.0.1:{web.port}"})
    with pytest.raises(ForageError, match="SOCKS"):
        await search(call(), "q", backend="claude-bridge")
    assert not (tmp_path / "seen.json").exists()


async def test_a_closing_list_of_sources_becomes_citations(claude, call):
    claude(FOUND, {**DONE, "result": "Yes.\n\n**Sources:**\n- [A](https://docs.example/a)\n"})
    assert (await search(call(), "q", backend="claude-bridge")).answer == "Yes.[1]"


def test_being_installed_does_not_put_it_in_auto(claude, call):
    claude()

    def in_auto(host):
        return "claude-bridge" in [step.backend for step in route(call(host=host))]

    assert not in_auto(FakeHost({}))
    assert in_auto(FakeHost({"claude-bridge": ("key", "placeholder")}))
    assert in_auto(FakeHost({}, Model("claude-bridge", "opus")))


async def test_links_survive_running_out_of_turns(claude, call):
    claude(FOUND, OUT_OF_TURNS)
    result = await search(call(), "q", backend="claude-bridge")
    assert [hit.url for hit in result.hits] == ["https://docs.example/a"]
    assert "incomplete" in result.text


async def test_an_old_version_is_told_to_update(claude, call):
    claude(failure="error: unknown option '--tools=WebSearch'")
    with pytest.raises(ForageError, match="claude update"):
        await search(call(), "q", backend="claude-bridge")


async def test_a_model_setting_cannot_be_another_argument(claude, configure, call):
    claude(FOUND, DONE)
    configure({"backends.claude-bridge.model": "--tools=Bash"})
    with pytest.raises(ForageError, match="not a model"):
        await search(call(), "q", backend="claude-bridge")


def fetched(result, code=200):
    return {"type": "user", "tool_use_result": {"code": code, "result": result}}


async def test_webfetch_gives_a_labelled_digest_after_one_turn(claude, call, web):
    recorded = claude(fetched("# Timeouts\n\nThey cancel."), OUT_OF_TURNS)

    reading = await READER.read(Target(web.url("/page")), call().context(READER.section))

    assert reading.document.markdown == "# Timeouts\n\nThey cancel.\n"
    assert "digest" in reading.document.notes[0]
    args = " ".join(recorded()["args"])
    assert "--tools=WebFetch --allowedTools=WebFetch" in args
    assert "--max-turns 1" in args
    assert web.origin not in args


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        ([fetched("REDIRECT DETECTED", 301), DONE], "blocked"),
        ([fetched("Gone", 404), DONE], "not_found"),
        ([fetched("NO_CONTENT"), DONE], "blocked"),
        ([{"type": "user", "tool_use_result": "Error: status code 403"}, DONE], "blocked"),
        ([DONE], "transient"),
        ([{"type": "assistant", "error": "authentication_failed"}, {**DONE, "is_error": True}], "auth"),
    ],
)
async def test_webfetch_passes_off_no_failure_as_a_page(lines, kind, claude, call, web):
    claude(*lines)
    with pytest.raises(ForageError) as raised:
        await READER.read(Target(web.url("/page")), call().context(READER.section))
    assert raised.value.kind == kind
