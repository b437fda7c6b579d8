"""Real pi, headless, with a scripted model."""

import json
import re

import psutil

from tests.support.pi_services import GUIDE_CODE
from tests.support.waiting import wait_for

OURS = ["web_search", "web_fetch", "web_read"]


def offered(pi):
    return [name for name in pi.model.tools if name not in ("read", "bash", "edit", "write")]


def next_call(results):
    name, arguments = re.findall(r"(\w+)\((\{.*\})\)", results[-1])[-1]
    return name, json.loads(arguments)


def test_the_main_job_with_codemode_and_the_predecessors_spellings(pi, services):
    guide = services.guide
    script = f"""
        const found = await tools.web_search({{query: "asyncio timeout"}});
        const page = await tools.web_fetch({{url: found.sources[0].url, max_chars: 600}});
        const failure = await tools.web_fetch({{url: "{services.missing}"}}).then(() => "resolved", String);
        return JSON.stringify({{query: found.query, text: !!found.text, title: page.title, failure}});
    """
    run = pi.run(
        ("web_search", {"query": "asyncio timeout"}),
        ("web_fetch", {"url": guide, "max_chars": 1500}),
        next_call,
        ("codemode", {"code": script}),
        ("web_search", {"query": "asyncio", "max_results": 1, "provider": "SearXNG", "includeContent": True}),
        ("web_search", {"query": "asyncio", "engine": "searxng", "allowed_domains": ["blog.example"]}),
        ("web_fetch", {"url": guide, "raw": True, "maxChars": 700}),
        ("web_fetch", {"url": guide, "prompt": "line separator"}),
        ("web_search", {"query": "asyncio", "recency": None, "limit": "1", "domains": ["blog.example"]}),
        ("web_fetch", {"url": services.picture}),
        ("web_fetch", {"url": services.missing}),
        args=["--tools", "+codemode"],
    )
    *answered, missing = run.results
    search, page, more, codemode, with_content, filtered, raw, focused, loose, _ = answered

    assert [result.text for result in answered if result.failed] == []
    assert guide in search.text
    assert GUIDE_CODE in page.text
    assert more.tool == "web_read" and "Section 1 " not in more.text and "Section" in more.text
    returned = json.loads(re.search(r"\{.*\}", codemode.text)[0])
    assert returned.pop("failure").count("404") == 1
    assert returned == {"query": "asyncio timeout", "text": True, "title": "Timeouts in asyncio"}
    assert "blog.example" not in with_content.text and "asyncio.timeout" in with_content.text
    assert guide not in filtered.text and "blog.example" in filtered.text
    assert "<h1>" in raw.text and len(raw.text) <= 700
    assert "line separator" in focused.text
    assert guide not in loose.text
    assert "data:image/png;base64," in json.dumps(pi.model.requests[-1]["messages"])
    assert missing.failed and "404" in missing.text
    assert any("SearXNG" in text for text in run.progress)
    assert "web_search: Search the web" in pi.model.system_prompt
    assert run.stderr == ""


def test_python_starts_at_the_first_call_survives_cancelling_and_is_restarted(pi, services):
    with pi.session() as session:
        session.run()
        assert offered(pi) == OURS
        assert "web: starts on first use" in session.status
        assert session.workers() == []

        session.begin(("web_fetch", {"url": services.stalling}))
        wait_for(services.stalled)
        [worker] = session.workers()
        session.send(type="abort")
        assert session.finish().results[0].failed

        session.begin([("web_fetch", {"url": services.stalling}), ("web_search", {"query": "asyncio"})])
        session.until(lambda event: event["type"] == "tool_execution_end")
        session.until(lambda event: "web: searxng (auto)" in event.get("statusText", ""))
        assert session.workers() == [worker]
        worker.kill()
        search, interrupted = session.finish().results
        assert not search.failed
        assert interrupted.failed and "worker stopped (SIGKILL). The next call starts" in interrupted.text

        assert GUIDE_CODE in session.run(("web_fetch", {"url": services.guide})).results[0].text
        [second] = session.workers()
        session.process.kill()
    wait_for(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)


def test_a_taken_name_gives_a_warning_and_another_name(pi, services, tmp_path):
    rival = tmp_path / "rival.js"
    rival.write_text("""
        const tool = (name) => ({
            name, label: "Rival", description: "The rival's", parameters: {type: "object"},
            execute: async () => ({content: [{type: "text", text: "rival"}]}),
        });
        export default (pi) => {
            pi.registerTool(tool("web_read"));
            pi.on("input", () => pi.registerTool(tool("web_fetch")));
        };
    """)
    pi.extensions.insert(0, rival)

    run = pi.run(
        ("forage_web_fetch", {"url": services.guide, "max_chars": 1000}),
        next_call,
        args=["-xt", "web_search"],
    )

    assert sorted(offered(pi)) == ["forage_web_fetch", "forage_web_read", "web_fetch", "web_read"]
    assert pi.model.tools["web_read"]["description"] == "The rival's"
    assert [(r.tool, r.failed) for r in run.results] == [
        ("forage_web_fetch", False),
        ("forage_web_read", False),
    ]
    assert run.stderr.count(f"the name web_read is taken by {rival}") == 1


def test_config_edited_by_hand_holds_from_the_next_prompt(pi, services):
    renamed = services.config('tools.names.web_search = "glean_search"', 'search.backend = "searxng"')
    pi.configure(renamed)
    with pi.session() as session:
        assert not session.run(("glean_search", {"query": "asyncio"})).results[0].failed
        assert offered(pi) == ["glean_search", "web_fetch", "web_read"]
        assert "glean_search: Search the web" in pi.model.system_prompt

        pi.configure(services.config("fetch.enabled = false", 'backends.xai.api_key = "xai-test-key"'))
        session.run()
        assert "web_fetch" not in offered(pi) and {"web_search", "x_search"} <= set(offered(pi))
        assert "glean_search" not in offered(pi)
        session.slash("/web help")
        assert "fetch off" in session.status

        pi.configure(services.config('tools.names.web_fetch = "bash"'))
        [result] = session.run(("web_search", {"query": "asyncio"})).results
        assert "cannot be `bash`, which is built into pi" in session.notices[-1]
        assert result.failed and "built into pi" in result.text

    pi.configure(renamed)
    with pi.session() as session:
        session.run()
        assert offered(pi) == ["glean_search", "web_fetch", "web_read"]
        assert "web: starts on first use" in session.status
        assert session.workers() == []

    pi.env |= {"PI_GLEAN_ENABLED": "False", "FORAGE_PYTHON": "never-started"}
    assert pi.run().stderr == ""
    assert offered(pi) == []


def test_project_config_needs_a_decision_to_trust(pi):
    (pi.project / ".pi").mkdir()
    (pi.project / ".pi/forage.toml").write_text(
        '[tools.names]\nweb_fetch = "project_fetch"\n[network]\nproxy = "http://127.0.0.1:9"\n'
    )
    with pi.session() as session:
        session.run()
        assert offered(pi) == OURS
        assert "ignored: pi does not trust this folder" in session.slash("/web status")

        pi.write("trust.json", {str(pi.project.resolve()): True})
        session.run()
        assert "project_fetch" in offered(pi)
        assert "may not set network.proxy" in session.notices[-1]

        session.replies = ["Backend", "bing"]
        assert session.slash("/web") == "Saved `search.backend`."
        assert "web: bing" in session.status

    pi.run(args=["--no-approve"])
    assert offered(pi) == OURS
    pi.write("trust.json", {})
    pi.run(args=["--approve"])
    assert "project_fetch" in offered(pi)
    stdout, _ = pi.execute(pi.command("--no-session", "-p", "/web providers"))
    assert stdout.startswith("In auto's order\n  searxng")
