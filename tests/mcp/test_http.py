"""Who may call `forage mcp --http`."""

import asyncio
import json
import os
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from httpx2 import AsyncClient
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from forage import ForageError
from forage.faces.mcp.http import token_for
from tests.support.command import hanging
from tests.support.waiting import eventually

TOKEN = "0123456789abcdef-token"


def send(url, message, headers=None, method="POST"):
    connection = HTTPConnection(urlsplit(url).netloc)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection.request(method, "/mcp", json.dumps({"jsonrpc": "2.0", **message}), usual | (headers or {}))
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply


def status(url, **headers):
    """Of a request with no handshake before it, which a stateless server answers."""
    reply = send(url, {"id": 1, "method": "tools/list"}, headers)
    assert (b"web_search" in reply.body) == (reply.status == 200)
    return reply.status


def test_without_a_token_only_this_machines_pages_and_names_get_in(configure, serve):
    configure({"mcp.allow_origins": ["https://tools.example/"]})
    with serve() as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        assert status(url) == status(url, Host="localhost:1") == 200
        assert status(url, **{"Mcp-Session-Id": "from-before-a-restart"}) == 200
        assert (
            status(url, Origin="http://localhost:5173") == status(url, Origin="https://tools.example") == 200
        )
        for origin in ("https://other.example", "http://localhost.other.example", "null"):
            assert status(url, Origin=origin) == 403
        assert status(url, Host="rebound.example") == 421


def test_only_a_handshake_gets_a_session_id_even_if_it_names_a_version(configure, serve):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    with serve() as url:
        named = {"MCP-Protocol-Version": "2025-11-25"}
        assert send(url, {"id": 1, "method": "initialize", "params": hello}, named).headers["Mcp-Session-Id"]
        assert "Mcp-Session-Id" not in send(url, {"id": 1, "method": "ping"}).headers
        assert send(url, {"method": "notifications/initialized"}).status == 202
        assert send(url, {"id": 1, "method": "ping"}, {"MCP-Protocol-Version": "1999-01-01"}).status == 400
        assert {send(url, {}, method=method).status for method in ("GET", "DELETE")} == {405}


async def test_a_token_once_set_is_demanded(configure, serve):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    with serve(os.environ | {"FORAGE_MCP_TOKEN": TOKEN}) as url:
        assert status(url) == 401
        for wrong in (f"Bearer {TOKEN[:-1]}", "Bearer ", "Bearer é", f"Basic {TOKEN}", TOKEN):
            assert status(url, Authorization=wrong) == 401
        assert status(url, **bearer, Host="forage.example") == 200
        assert status(url, **bearer, Origin="https://other.example") == 403
        async with (
            AsyncClient(headers=bearer) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert len((await client.list_tools()).tools) == 3


async def test_one_clients_cancellation_leaves_anothers_call_of_the_same_number(configure, serve, web):
    (mine, mine_ended), (theirs, theirs_ended) = hanging(web, "/mine"), hanging(web, "/theirs")
    with serve() as url:
        async with Client(url, mode="legacy") as me, Client(url, mode="legacy") as they:
            my_call = asyncio.ensure_future(me.call_tool("web_fetch", {"url": mine}))
            their_call = asyncio.ensure_future(they.call_tool("web_fetch", {"url": theirs}))
            assert await asyncio.to_thread(eventually, lambda: len(web.requests) == 2)
            my_call.cancel()
            assert await asyncio.to_thread(mine_ended.wait, 20)
            await they.list_tools()
            assert not theirs_ended.is_set() and not their_call.done()
            their_call.cancel()
            assert await asyncio.to_thread(theirs_ended.wait, 20)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "forage.example"])
async def test_any_other_address_needs_a_long_token(call, configure, host):
    for token in (None, "short"):
        configure({"mcp.token": token})
        with pytest.raises(ForageError, match="needs a bearer token of at least 16"):
            await token_for(call(), host)
    configure({"mcp.token": TOKEN})
    assert await token_for(call(), host) == TOKEN


def test_a_token_in_an_unset_variable_never_means_an_open_server(forage, configure):
    configure({"mcp.token": "$NOT_SET"})
    ran = forage("mcp", "--http", "--port", 0)
    assert ran.code == 1 and "NOT_SET" in ran.err


def test_a_port_in_use_is_named(forage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = forage("mcp", "--http", "--port", taken.getsockname()[1])
    assert ran.code == 1 and "cannot listen on port" in ran.err
