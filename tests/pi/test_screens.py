"""pi's full interface, under tmux."""

import json
import re
import stat
import tomllib

from tests.support.pi_services import GROK_LOGIN
from tests.support.pi_terminal import Terminal
from tests.support.waiting import wait_for

KEY = "BSA-0123456789-abcdefghij-wxyz"
CTRL_SHIFT_W = "\x1b[119;6u"


def test_tool_rendering_activity_and_sources(tui, services):
    tui.configure(services.config('tools.names.web_fetch = "open_page"'))
    research = tui.model.script(
        ("web_search", {"query": "asyncio timeout"}),
        ("open_page", {"url": services.guide, "focus": "cancel"}),
        ("open_page", {"url": services.hostile}),
        prompt="How do asyncio timeouts work?",
    )
    stall = tui.model.script(("open_page", {"url": services.stalling}), prompt="Read the slow page")

    with Terminal(tui, height=70) as terminal:
        terminal.wait("web: (auto|searxng)")
        terminal.submit(research)
        screen = terminal.wait(r"Done\.")
        assert re.search(
            r"Web search  asyncio timeout\s+searxng · 2 results\s+1\. Timeouts in asyncio", screen
        )
        assert re.search(r"focus: cancel\s+Timeouts in asyncio · \S+ · \S+ of 5\.\dk\s+Took \d+\.\ds", screen)
        assert "web: searxng (auto)" in screen

        terminal.press("C-o")
        screen = terminal.wait("visible text")
        assert "<web" not in screen and "web_read(" not in screen
        assert terminal.title != "hijacked"
        terminal.press("C-o")
        terminal.submit("/reload")
        assert re.search(r"Web fetch .*\s+Timeouts in asyncio · ", terminal.wait("Reloaded"))

        terminal.type(CTRL_SHIFT_W)
        terminal.wait("Web activity")
        terminal.submit("/web test")
        terminal.wait(r"searxng answered .* with 2 results")
        terminal.wait(r"200 +[\d.]+m?s  SearXNG  GET \S+/search\s+Rate limit left: SearXNG 49/50")
        terminal.submit(stall)
        terminal.wait(r"Elapsed 1\.\ds")
        terminal.wait(r"running +\S+  Page +GET \S+/stalling")
        terminal.press("Escape")
        terminal.wait(r"cancelled +\S+  Page +GET \S+/stalling")

        terminal.submit("/web sources")
        terminal.wait(r"Sources: 4 stored, 4 from this conversation")
        terminal.resize(24, 70)
        terminal.wait(r"Sources: 4 stored.*…")
        terminal.resize(100, 24)
        terminal.wait(r"\A(?=(.*\n){24}\Z)[\s\S]+Web activity[\s\S]+escape to close[\s\S]+web: searxng")
        terminal.resize(100, 70)
        terminal.wait(r"Sources: 4 stored, 4 from this conversation")
        terminal.choose("● Timeouts in asyncio")
        terminal.wait(r"async with asyncio\.timeout")
        terminal.press("End")
        terminal.wait(r"-(\d+) of \1 ")
        terminal.press("Escape")
        terminal.type("asyncio guide")
        terminal.wait(r"> asyncio guide\s+→ ● Timeouts in asyncio .*\n\n")
        terminal.press("C-d", "n", "C-d", "y")
        assert "● Timeouts in asyncio" not in terminal.wait(r"Sources: 3 stored")
        assert len(list(tui.home.rglob("pages/*.md"))) == 1
        terminal.press("Escape", "M-w")
        terminal.wait("Web activity", gone=True)


def test_settings_panel_status_and_login(tui, services):
    tui.configure("# My notes\n" + services.config(*services.xai))

    def saved():
        return tomllib.loads(tui.config.read_text())

    with Terminal(tui, height=70) as terminal:
        terminal.wait("web: (auto|searxng)")
        terminal.type("/web st")
        terminal.wait(r"status +Route, credentials")
        terminal.press("Escape", "C-u")

        terminal.submit("/web")
        terminal.wait(r"→ Fetch remote readers +\[\][\s\S]+SearXNG URL +http")
        terminal.type("fetch.enabled\r")
        terminal.wait(r"web: .*fetch off")
        terminal.type("\x15backend\rbrave\r")
        terminal.wait(r"Brave key[\s\S]+enter to save")
        terminal.press("Escape")
        terminal.wait("Nothing was changed")
        assert "search" not in saved()
        # A key that is typed ahead of its prompt must not land in the filter, which shows it.
        terminal.type(f"\rbrave\r{KEY}")
        assert "BSA" not in terminal.wait(rf"> \*{{{len(KEY)}}}")
        terminal.press("Enter")
        terminal.wait(r"Saved `search\.backend` and `backends\.brave\.api_key`")
        terminal.type("\x15proxy")
        terminal.wait("→ Proxy")
        terminal.press("Enter")
        terminal.type("ftp://nowhere")
        terminal.press("Enter")
        terminal.wait("is not a valid http")
        terminal.press("Escape")
        terminal.wait("Web settings", gone=True)
        assert (saved()["search"]["backend"], saved()["backends"]["brave"]["api_key"]) == ("brave", KEY)
        assert "proxy" not in saved()["network"] and "# My notes" in tui.config.read_text()
        assert stat.S_IMODE(tui.config.stat().st_mode) == 0o600

        terminal.submit("/web status")
        screen = terminal.wait(r"backends\.brave\.api_key +\*{4}wxyz")
        assert "Backend: brave, with no fallback" in screen and "web: brave, fetch off" in screen
        assert "config   ~/.config/forage/config.toml" in screen
        assert services.asked("/") == []
        terminal.submit("/web providers")
        terminal.wait(r"\n   gemini {5,}Set it with `/web set backends.gemini.api_key`.*\n {12,}\S")

        terminal.submit("Hello")
        terminal.wait(r"Done\.")
        assert "x_search" not in tui.model.tools and "web_fetch" not in tui.model.tools

        services.token_replies = [(400, {"error": "authorization_pending"})] * 1000
        terminal.submit("/login grok-build")
        assert "https://accounts.example/device" in terminal.wait("ABCD-1234")
        services.token_replies = []
        wait_for(lambda: "granted-access" in (tui.agent_dir / "auth.json").read_text())
        terminal.wait("ABCD-1234", gone=True)
        terminal.submit(tui.model.script(("x_search", {"query": "pi agent"}), prompt="What does X say?"))
        terminal.wait(r"X search  pi agent\s+xai · a summary and 1 result")

    [start] = services.forms("/auth/oauth2/device/code")
    assert start["client_id"] == GROK_LOGIN["client_id"] and start["referrer"] == "grok-build"
    assert start["scope"].endswith("conversations:read conversations:write")
    assert services.asked("/grok")[0].headers["authorization"] == "Bearer granted-access"
    assert KEY not in json.dumps(tui.model.requests)


def test_a_broken_config_and_a_predecessor_at_50_columns(tui, services):
    tui.configure("search.timeout = soon\n" + services.config())
    (tui.agent_dir / "webtrail.json").write_text('{"maxChars": 9000}')
    read = tui.model.script(
        ("web_fetch", {"urls": [services.japanese, services.missing]}),
        ("web_fetch", {"url": services.nested}),
        prompt="Read these",
    )

    with Terminal(tui, width=50, height=120) as terminal:
        screen = terminal.wait("web: config error")
        assert re.search(r"line\s+1:", screen) and "pi-webtrail" in screen
        terminal.submit("/web off")
        terminal.wait("web: off")
        terminal.submit("/web on")
        assert "Web search and fetch are off." in terminal.wait("Web search and fetch are on.")

        terminal.submit("/web")
        terminal.wait("→ Mistake in line 2")
        terminal.type("\r\x7f\x7f\x7f\x7f20\r")
        terminal.wait(r"The config has no mistake now[\s\S]+web: searxng \(auto\)")
        for height in (24, 18):
            terminal.resize(50, height)
            terminal.wait(rf"\A(?=(.*\n){{{height}}}\Z)[\s\S]+→ [\s\S]+no mistake now[\s\S]+web: searxng")
        terminal.resize(50, 120)
        terminal.press("Escape")

        terminal.submit(read)
        screen = terminal.wait(r"Done\.")
        assert re.search(r"\n 非同期\S+… · 127\.0\.0\.1:\d+ · all \d+\n", screen) and "HTTP 404" in screen
        terminal.press("C-o")
        terminal.wait("the end of the page")
        assert terminal.title != "hijacked"
        assert "pi-webtrail" not in json.dumps(tui.model.requests)
        assert "Web search and fetch" not in json.dumps(tui.model.requests)
        terminal.submit("/new")
        assert "pi-webtrail" not in terminal.wait("New session")


def test_the_first_build_has_a_loader_that_escape_cancels(tui, tmp_path):
    uv = tmp_path / "bin/uv"
    uv.parent.mkdir()
    uv.write_text('#!/bin/sh\n[ "$1" = --version ] || exec sleep 60\n')
    uv.chmod(0o755)
    tui.config.unlink()
    del tui.env["FORAGE_PYTHON"]
    tui.env["PATH"] = f"{uv.parent}:{tui.env['PATH']}"

    with Terminal(tui, width=80) as terminal:
        terminal.wait("web: starts on first use")
        for line in ("/web", "/web status"):
            terminal.submit(line)
            terminal.wait(r"Setting up forage[\s\S]+escape to cancel")
            terminal.press("Escape")
            terminal.wait("escape to cancel", gone=True)
        terminal.submit(tui.model.script(("web_read", {"focus": "anything"})))
        terminal.wait(r"Web read[\s\S]+Setting up forage")
