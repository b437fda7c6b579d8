"""The server under pi's own MCP client, set up with the lines in docs/mcp.md and with no extension."""

import json
from contextlib import ExitStack

import pytest

from tests.support import pi as driver
from tests.support.command import COMMAND, hanging
from tests.support.pi_services import GUIDE_CODE, Services
from tests.support.waiting import wait_for

pytestmark = pytest.mark.skipif(bool(driver.MISSING), reason=str(driver.MISSING))
SEARCH, FETCH = "mcp__forage__web_search", "mcp__forage__web_fetch"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_pi_searches_reads_sees_and_cancels(serve, web, tmp_path, transport):
    services = Services(web)
    stalling, hung_up = hanging(web)
    with driver.Pi(tmp_path) as pi, ExitStack() as stack:
        pi.configure(services.config())
        pi.extensions = []
        pi.env["FORAGE_MCP_TOKEN"] = "0123456789abcdef-token"
        how = ["--", *COMMAND, "mcp"]
        if transport == "http":
            how = ["--url", stack.enter_context(serve(pi.env)), "--bearer-token-env-var", "FORAGE_MCP_TOKEN"]
        pi.execute([driver.BIN / "pi", "mcp", "add", "forage", "--exposure", "direct", *how])
        session = stack.enter_context(pi.session("--tools", "+codemode"))

        # A script waits for the server to connect, however slow the machine.
        script = (
            f'return (await tools.{SEARCH}({{query: "asyncio timeout"}})).structuredContent.sources[0].url'
        )
        [first] = session.run(("codemode", {"code": script})).results
        assert services.guide in first.text and not first.failed

        page, picture, missing = session.run(
            *((FETCH, {"url": url}) for url in (services.guide, services.picture, services.missing))
        ).results
        assert GUIDE_CODE in page.text
        assert [block["type"] for block in picture.raw["content"]] == ["text", "image"]
        assert missing.failed and "not_found" in missing.text

        session.begin((FETCH, {"url": stalling}))
        session.until(
            lambda event: (
                event["type"] == "tool_execution_update" and "/hang" in json.dumps(event["partialResult"])
            )
        )
        wait_for(lambda: web.seen("/hang"))
        session.send(type="abort")
        assert hung_up.wait(20)
