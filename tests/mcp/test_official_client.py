"""The server as the official SDK's client sees it. That client checks each result against its schema."""

import asyncio
import base64
import os
from contextlib import asynccontextmanager

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.media import pdfs
from tests.support.command import COMMAND, StalledVideo, brave, hanging, tiny_png
from tests.support.waiting import eventually
from tests.support.web import ARTICLE

CODE = "async with timeout(10):\n    await work()"
# "legacy" is the handshake of the revisions before 2026-07-28, which "auto" uses.
EVERY_WAY = pytest.mark.parametrize(
    ("transport", "mode"),
    [(transport, mode) for transport in ("stdio", "http") for mode in ("auto", "legacy")],
)


@pytest.fixture
def connect(configure, serve, tmp_path):
    @asynccontextmanager
    async def connected(transport, mode="auto", env=None):
        env = os.environ | (env or {})
        if transport == "stdio":
            server = StdioServerParameters(
                command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=env, cwd=tmp_path
            )
            async with Client(server, mode=mode, cache=None) as client:
                yield client
        else:
            with serve(env) as url:
                async with Client(url, mode=mode, cache=None) as client:
                    yield client

    return connected


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert result.content[0].text == result.structured_content["text"]
    return result.structured_content


async def failure(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    error = result.meta["forage/error"]
    assert result.is_error and error["message"] in result.content[0].text
    assert error["hint"] in result.content[0].text
    return error


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


@EVERY_WAY
async def test_the_main_job(connect, configure, web, tmp_path, transport, mode):
    page = web.reply("/timeouts", ARTICLE)
    configure(brave(web, [(page, "Asyncio timeouts")]))
    (tmp_path / "notes.pdf").write_bytes(pdfs.pdf([pdfs.lines(72, 700, ["A private note of mine."])]))

    async with connect(transport, mode) as client:
        tools = (await client.list_tools()).tools
        assert {t.name: (t.annotations.read_only_hint, t.annotations.open_world_hint) for t in tools} == {
            "web_search": (True, True),
            "web_fetch": (True, True),
            "web_read": (True, False),
        }
        assert all(tool.output_schema for tool in tools) and "untrusted" in client.instructions

        found = await call(client, "web_search", query="asyncio timeouts", max_results=3)
        assert (found["backend"], [hit["url"] for hit in found["sources"]]) == ("brave", [page])
        fetched = await call(client, "web_fetch", url=page)
        assert fetched["title"] == "Timeouts" and CODE in fetched["text"]
        assert CODE in (await call(client, "web_read", id=fetched["id"], find="await work"))["text"]
        assert CODE in (await call(client, "web_read", focus="timeout stops a task"))["text"]

        good, bad = (await call(client, "web_fetch", urls=[page, web.url("/gone")]))["results"]
        assert (good["id"], bad["error"]["kind"]) == (fetched["id"], "not_found")

        picture = web.reply("/dot.png", tiny_png(), type="image/png")
        _, image = (await client.call_tool("web_fetch", {"url": picture})).content
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", tiny_png())

        assert (await failure(client, "web_fetch", url=web.url("/gone")))["kind"] == "not_found"
        assert "`limit`" in (await failure(client, "web_search", query="a", limit=99))["message"]
        with pytest.raises(MCPError, match="The tools are web_search"):
            await client.call_tool("search", {})

        for local in ("notes.pdf", str(tmp_path / "notes.pdf"), (tmp_path / "notes.pdf").as_uri()):
            result = await client.call_tool("web_fetch", {"url": local})
            assert ("private note" in result.content[0].text) == (transport == "stdio") != result.is_error


@EVERY_WAY
async def test_progress_and_cancellation(connect, web, transport, mode):
    url, hung_up = hanging(web)
    steps = asyncio.Queue()

    async def progress(step, total, message):
        steps.put_nowait(message)

    async with connect(transport, mode) as client:
        fetching = asyncio.ensure_future(
            client.call_tool("web_fetch", {"url": url}, progress_callback=progress)
        )
        assert "/hang" in await steps.get()
        assert await asyncio.to_thread(eventually, lambda: web.requests)
        # Another call gets through meanwhile.
        assert CODE in (await call(client, "web_fetch", url=web.reply("/a", ARTICLE)))["text"]
        fetching.cancel()
        assert await asyncio.to_thread(hung_up.wait, 20)
        assert CODE in (await call(client, "web_fetch", url=web.url("/a")))["text"]


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_cancelling_ends_child_processes_and_removes_their_files(
    connect, configure, web, tmp_path, transport
):
    video = StalledVideo(web, tmp_path)
    configure(video.settings)
    async with connect(transport, env=video.env) as client:
        fetching = asyncio.ensure_future(client.call_tool("web_fetch", {"url": video.url}))
        await asyncio.to_thread(video.wait)
        fetching.cancel()
        assert await asyncio.to_thread(eventually, video.is_cleaned_up)


async def test_the_config_is_read_at_each_request(connect, configure, web):
    page = web.reply("/long", "A line of text.\n\n" * 2000, type="text/plain")
    async with connect("stdio") as client:
        config = configure({"tools.names.web_read": "more", "backends.xai.api_key": "xai-0123456789"})
        assert await names(client) == ["web_search", "web_fetch", "more", "x_search"]
        fetched = await call(client, "web_fetch", url=page)
        assert "more(" in fetched["text"] and await call(client, "more", id=fetched["id"], line=2000)

        configure({"search.enabled": False})
        assert await names(client) == ["web_fetch", "more"]
        assert (await failure(client, "web_search", query="a"))["kind"] == "config"

        config.write_text("[serch]\nbackend = 'bing'\n")
        assert "web_search" in await names(client)
        assert "search.backend" in (await failure(client, "web_search", query="a"))["hint"]
