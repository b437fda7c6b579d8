"""Every search service failing at once, met through each face; and where their secrets must not go."""

import base64
import json
from urllib.parse import quote

import pytest

from forage import backends
from forage.core import Secret
from tests.support.command import brave
from tests.support.proxies import Proxy
from tests.support.web import ARTICLE, Response

MARK = "MARKED-secret/+=0123456789"
# The one that runs a program has its own stand-in, and Google's has its browser.
OVER_HTTP = [id for id in backends.ids() if id != "claude-bridge"]
KEYS = [f"backends.{id}.{s.name}" for id in OVER_HTTP for s in backends.settings(id) if isinstance(s, Secret)]


def jwt(payload):
    return (
        f"e30.{base64.urlsafe_b64encode(json.dumps(payload).encode()).decode().rstrip('=')}.MARKED-signature"
    )


@pytest.fixture
def all_backends(web, configure, tmp_path):
    """Asks all of them in one call. The store is new each time, so that none is resting."""
    account = jwt({"https://api.openai.com/auth": {"chatgpt_account_id": "account"}})
    addresses = {f"backends.{id}.base_url": web.url(f"/{id}") for id in OVER_HTTP}
    configure(addresses | dict.fromkeys(KEYS, MARK) | {"backends.codex.api_key": account})
    configure({"backends.cliproxyapi.model": "m", "backends.codex.model": "m", "programs.chromium": "absent"})

    def ask(face, respond):
        web.route("/*", respond)
        configure({"store.dir": str(tmp_path / f"store-{len(web.requests)}")})
        return face.tool("web_search", query="asyncio timeout", backend=",".join(OVER_HTTP))

    return ask


def echo(request):
    return "You sent " + " ".join(value for value in request.headers.values() if "MARKED" in value)


def test_broken_json_and_events_are_never_a_success(face, all_backends, web):
    for broken in (
        Response('{"results": [{"url": "https://a.test/", "tit', type="application/json"),
        Response('event: message\ndata: {"jsonrpc": "2.0", "res', type="text/event-stream"),
        Response(b"\xff\xfe\x00[" * 100, type="application/json"),
        Response("[" * 100_000, type="application/json"),
    ):
        answer = all_backends(face, lambda request, broken=broken: broken)
        assert answer.kind in ("bad_reply", "transient", "blocked"), answer.text
    assert {request.path.split("/")[1] for request in web.requests} == set(OVER_HTTP)
    assert face.tool("web_fetch", url=web.reply("/good", ARTICLE)).kind is None


def assert_no_mark(face, folder):
    assert "MARKED" not in face.output
    stored = [path for path in folder.rglob("*") if path.is_file() and path.name != "config.toml"]
    assert not [path for path in stored if b"MARKED" in path.read_bytes()]


def test_a_key_that_services_echo_goes_nowhere(face, all_backends, tmp_path, web):
    def error(status, spell):
        return lambda request: Response(status=status, json={"error": {"message": spell(echo(request))}})

    def success(request):
        hit = {"url": "https://a.test/asyncio", "title": echo(request), "content": echo(request)}
        return Response(json={"results": [hit], "answer": echo(request), "error": None})

    for respond in (
        error(401, str),
        error(400, lambda text: "padding " * 22 + text),
        error(429, lambda text: quote(text, safe="")),
        error(500, str),
        error(200, str),
        success,
    ):
        answer = all_backends(face, respond)
    assert "You sent" in answer.text
    assert any(MARK in str(request.headers) for request in web.requests)
    assert_no_mark(face, tmp_path)


def test_a_proxy_password_goes_nowhere(face, configure, web, tmp_path):
    program, log = tmp_path / "program", tmp_path / "arguments"
    program.write_text(
        f'#!/bin/sh\necho "$@" >> \'{log}\'\necho "ERROR: no way through $https_proxy" >&2\nexit 1\n'
    )
    program.chmod(0o700)
    configure({"programs.yt-dlp": str(program), "programs.git": str(program), "readers.github.token": MARK})
    configure({"search.order": ["bing"], "readers.youtube.base_url": web.origin})
    urls = [web.url(), "http://www.youtube.com/watch?v=abcdefghijk", "http://github.com/owner/name"]
    with Proxy("http", login=("user", "another")) as wants_another:
        for port, scheme in ((wants_another.server_address[1], "http"), (1, "socks5h")):
            configure({"network.proxy": f"{scheme}://user:{quote(MARK, safe='')}@127.0.0.1:{port}"})
            assert face.tool("web_fetch", urls=urls).kind == "network"
            assert face.tool("web_search", query="asyncio").kind == "network"
    assert not web.requests
    assert "abcdefghijk" in log.read_text()
    if hasattr(face, "run"):
        assert "127.0.0.1:1" in face.run("doctor").stdout + face.run("config", "show").stdout
    assert_no_mark(face, tmp_path)


def test_a_proxy_that_dies_mid_search_causes_no_direct_request(face, web, configure):
    configure(brave(web))
    with Proxy("socks5h", cut_after=0) as proxy:
        configure({"network.proxy": proxy.url})
        assert face.tool("web_search", query="asyncio timeouts").kind == "network"
        proxy.cut_after = None
        assert face.tool("web_search", query="asyncio timeouts").kind is None
    assert len(proxy.targets) == len(web.requests) == 2
