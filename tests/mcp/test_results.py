"""Text alone for a model's host, and structure too for a program."""

import pytest
from mcp import Client, types

from forage.faces.mcp.clients import is_model_host
from forage.faces.mcp.server import ToolServer
from forage.runtime.call import Caller
from tests.support.faces import open_face
from tests.support.web import ARTICLE


def client(server, name, mode="legacy"):
    return Client(server, mode=mode, cache=None, client_info=types.Implementation(name=name, version="1"))


async def gets_structure(connected, page):
    schemas = {tool.output_schema is not None for tool in (await connected.list_tools()).tools}
    result = await connected.call_tool("web_fetch", {"url": page})
    assert not result.is_error and "async with timeout(10):\n    await work()" in result.content[0].text
    assert schemas == {result.structured_content is not None}
    return schemas.pop()


@pytest.mark.parametrize(
    ("setting", "name", "structured"),
    [
        ("auto", "claude-code", False),
        ("auto", "codex-mcp-client", False),
        ("auto", "mcp", True),
        ("text", "mcp", False),
        ("structured", "claude-code", True),
    ],
)
async def test_the_clients_name_decides_unless_the_setting_does(configure, web, setting, name, structured):
    configure({"mcp.results": setting})
    tools = ToolServer(Caller())
    async with client(tools.server, name) as connected:
        assert await gets_structure(connected, web.reply("/timeouts", ARTICLE)) is structured
    await tools.aclose()


async def test_one_http_server_tells_its_clients_apart(configure, serve, web):
    page = web.reply("/timeouts", ARTICLE)
    with serve() as url:
        for mode in ("legacy", "auto"):
            async with client(url, "claude-code", mode) as host, client(url, "report", mode) as program:
                assert not await gets_structure(host, page)
                assert await gets_structure(program, page)


async def test_a_host_gets_the_very_text_that_pi_does(configure, web, tmp_path):
    urls = [web.reply("/timeouts", ARTICLE), web.reply("/gone", "", status=404)]
    with open_face("worker", tmp_path) as pi:
        pi.tool("web_fetch", url=urls[0])  # A later fetch says that the page is unchanged.
        expected = [pi.tool("web_fetch", url=url, refresh=True).text for url in urls]
    tools = ToolServer(Caller())
    async with client(tools.server, "claude-code") as host:
        results = [await host.call_tool("web_fetch", {"url": url, "refresh": True}) for url in urls]
    await tools.aclose()
    assert [[block.text for block in result.content] for result in results] == [[text] for text in expected]


def test_a_program_that_is_merely_named_after_a_host_is_a_program():
    assert is_model_host("Visual Studio Code - Insiders")
    assert not any(map(is_model_host, ["claude-code-report", "my-codex", "pi", "", None]))
