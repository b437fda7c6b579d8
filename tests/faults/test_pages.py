"""Servers, proxies, programs and disks that misbehave, met through each face."""

import gzip
import zlib
from contextlib import ExitStack, aclosing
from datetime import datetime

import brotli
import psutil
import pytest

from forage import tools
from forage.runtime import Runtime
from tests.support.disks import read_only
from tests.support.errors import failure
from tests.support.faces import open_face
from tests.support.proxies import Proxy
from tests.support.tls import Authority
from tests.support.waiting import wait_for
from tests.support.web import ARTICLE, Web
from tests.system.test_http import zstd

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
PAGE = ARTICLE.encode()
ZEROS = b"a" * (30 << 20)
BOMBS = {
    "gzip": gzip.compress(ZEROS, 1),
    "br": brotli.compress(ZEROS, quality=1),
    "zstd": zstd.compress(ZEROS),
}


def script(web, name, start, repeat=b"", pause=0.0):
    """Sends `start`, then `repeat` until the client hangs up."""

    def misbehave(request):
        request.write(start)
        while repeat and not web.stopping.wait(pause):
            request.write(repeat)

    return web.route(f"/{name}", misbehave)


def outcomes(face, urls, good):
    """Each URL's error kind, fetched in batches beside a good page that must not suffer."""
    kinds = {}
    for start in range(0, len(urls), 9):
        batch = urls[start : start + 9]
        *results, last = face.tool("web_fetch", urls=[*batch, good], refresh=True).structured["results"]
        assert "await work()" in last["text"]
        assert all(result["error"]["hint"] for result in results if "error" in result)
        kinds |= {
            url: result.get("error", {}).get("kind") for url, result in zip(batch, results, strict=True)
        }
    return kinds


def test_broken_replies_end_in_the_right_kind_and_are_never_saved(face, web, home, tmp_path):
    empty_blocks = zlib.compressobj(wbits=31)
    expected = {
        script(web, "endless", HEAD + b"\r\n", b"<p>more</p>" * 6000): "too_large",
        script(
            web,
            "endless-nothing",
            HEAD + b"Content-Encoding: gzip\r\n\r\n" + empty_blocks.flush(zlib.Z_SYNC_FLUSH),
            b"\0\0\0\xff\xff" * 13000,
        ): "too_large",
        script(web, "endless-headers", HEAD, b"X-More: " + b"a" * 4000 + b"\r\n"): "too_large",
        script(web, "claims-huge", HEAD + b"Content-Length: 99999999999\r\n\r\n" + PAGE * 5): "too_large",
        script(web, "cut", HEAD + b"Content-Length: 9000\r\n\r\n" + PAGE): "transient",
        script(
            web, "cut-chunks", HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(PAGE), PAGE)
        ): "transient",
        script(web, "cut-headers", HEAD + b"X-Half"): "bad_reply",
        script(web, "bad-length", HEAD + b"Content-Length: -x\r\n\r\n" + PAGE): "bad_reply",
        script(web, "not-http", b"SSH-2.0-OpenSSH\r\n"): "bad_reply",
        script(web, "silent", b""): "network",
        web.reply("/cut-gzip", gzip.compress(PAGE)[:-40], headers={"Content-Encoding": "gzip"}): "transient",
        web.reply("/not-gzip", PAGE, headers={"Content-Encoding": "gzip"}): "transient",
        web.reply("/binary-as-html", bytes(range(256)) * 20): "unsupported",
        web.redirect("/loop", "/loop"): "bad_reply",
        web.redirect("/to-private", f"http://127.0.0.2:{web.port}/"): "refused",
        web.redirect("/to-file", (tmp_path / "file").as_uri()): "refused",
        web.redirect("/to-nonsense", "http://["): "bad_reply",
        **{
            web.reply(f"/{coding}-bomb", bomb, headers={"Content-Encoding": coding}): "too_large"
            for coding, bomb in BOMBS.items()
        },
    }
    assert outcomes(face, list(expected), web.reply("/good", PAGE)) == expected
    assert len(list(home.glob("store/pages/*.md"))) == 1


def test_a_bad_certificate_is_named_and_nothing_is_sent(face, configure, tmp_path):
    stranger, ours = Authority(tmp_path), Authority(tmp_path)
    configure({"network.ca_file": ours.file})
    bad = (
        stranger.server("127.0.0.1"),
        ours.server("other.test"),
        ours.server("127.0.0.1", not_after=datetime(2001, 1, 1)),
    )
    with ExitStack() as stack:
        good, *sites = (stack.enter_context(Web(tls)) for tls in (ours.server("127.0.0.1"), *bad))
        answer = face.tool("web_fetch", urls=[site.reply("/", PAGE) for site in sites])
        assert (answer.kind, answer.text.count("is not trusted")) == ("network", 3)
        assert not any(site.requests for site in sites)
        assert face.tool("web_fetch", url=good.reply("/", PAGE)).kind is None


async def test_a_name_that_turns_private_between_two_hops_is_refused(web, configure):
    """The faces share this path, and have no way to be given a resolver."""
    answers = iter(["127.0.0.1", "127.0.0.2", "127.0.0.1"])

    async def resolver(host):
        return [next(answers)]

    web.redirect("/first", "/second")
    web.reply("/second", PAGE)
    site = f"http://moving.test:{web.port}"
    async with aclosing(Runtime(resolver=resolver)) as runtime:
        error = await failure(tools.run(runtime.call(), "web_fetch", {"url": f"{site}/first"}))
        assert (error.kind, web.seen("/second")) == ("refused", [])
        assert (
            "await work()" in (await tools.run(runtime.call(), "web_fetch", {"url": f"{site}/second"})).text
        )


def test_a_drip_ends_at_the_deadline_and_the_next_call_works(face, web, configure):
    configure({"fetch.timeout": 0.5})
    drips = [
        script(web, "headers", HEAD + b"X-Slow: ", b"a", 0.05),
        script(web, "body", HEAD + b"\r\n", b"a", 0.05),
    ]
    answer = face.tool("web_fetch", urls=drips)
    assert (answer.kind, answer.text.count("did not finish")) == ("timeout", 2)
    configure({"fetch.timeout": None})
    assert face.tool("web_fetch", url=web.reply("/good", PAGE)).kind is None


def test_a_proxy_that_dies_mid_call_causes_no_direct_request(face, web, configure):
    url = web.reply("/long", PAGE * 500)
    with Proxy("socks5h", cut_after=20_000) as proxy:
        configure({"network.proxy": proxy.url})
        assert face.tool("web_fetch", url=url).kind == "transient"
        assert face.tool("web_fetch", url=web.reply("/short", PAGE)).kind is None
    assert len(proxy.targets) == len(web.requests) == 2


@pytest.fixture
def hung_program(tmp_path, configure, web):
    """Stands in for yt-dlp, and leaves a file once it and a child of its own are running."""
    program, started = tmp_path / "hang", tmp_path / "started"
    program.write_text(f"#!/bin/sh\ntrap '' TERM INT\nsleep 600 &\ntouch '{started}'\nwait\n")
    program.chmod(0o700)
    configure({"programs.yt-dlp": str(program), "readers.youtube.base_url": web.origin})
    return started


# With a proxy that resolves names, and is our own, the ordinary page is asked of loopback too.
VIDEO = "http://www.youtube.com:80/watch?v=abcdefghijk"


def test_a_hung_program_is_ended_with_its_children(face, hung_program, configure, web):
    # On a busy machine, a short deadline can pass before the program has started.
    for seconds in (2, 20):
        configure({"fetch.timeout": seconds, "network.proxy": web.origin})
        assert face.tool("web_fetch", url=VIDEO).kind == "timeout"
        if hung_program.exists():
            break
    assert hung_program.exists()


@pytest.mark.parametrize("name", ["cli", "worker", "mcp"])
def test_a_face_killed_mid_call_leaves_nothing_behind(
    name, hung_program, configure, web, tmp_path, nothing_left
):
    configure({"network.proxy": web.origin})
    with open_face(name, tmp_path) as face, face.starting("web_fetch", url=VIDEO) as process:
        wait_for(hung_program.exists)
        wait_for(lambda: any("forage-cleanup" in c.cmdline() for c in psutil.Process(process.pid).children()))
        process.kill()
    nothing_left()
    with open_face(name, tmp_path) as face:
        assert face.tool("web_fetch", url=web.reply("/good", PAGE)).structured["id"]


def test_a_read_only_store_is_still_read(face, web, home):
    id = face.tool("web_fetch", url=web.reply("/old", PAGE)).structured["id"]
    with read_only(home / "store"):
        assert "await work()" in face.tool("web_read", id=id).text
        assert id in face.tool("web_read", focus="timeout").text
        assert "Not stored" in face.tool("web_fetch", url=web.reply("/new", PAGE)).text
    assert face.tool("web_fetch", url=web.url("/new")).structured["id"]


def test_a_store_that_cannot_be_written_costs_only_the_storing(face, web, configure, tmp_path):
    (tmp_path / "file").touch()
    configure({"store.dir": str(tmp_path / "file/store")})
    answer = face.tool("web_fetch", url=web.reply("/", PAGE))
    assert "await work()" in answer.text
    assert "store.dir" in answer.text
    assert face.tool("web_read", id="0123456789ab").kind in ("not_found", "config")
    configure({"store.dir": str(tmp_path / "store")})
    assert face.tool("web_fetch", url=web.url()).structured["id"]


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux to limit another process")
@pytest.mark.parametrize("face", ["worker", "mcp"], indirect=True)
def test_a_full_disk_leaves_no_partial_snapshot(face, web, home):
    url = web.reply("/", "A line of a long text.\n" * 5000, type="text/plain")
    face.tool("web_fetch", url=web.reply("/first", PAGE))
    process = psutil.Process(face.server.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (20_000, psutil.RLIM_INFINITY))
    assert "Not stored" in face.tool("web_fetch", url=url).text
    assert len(list(home.glob("store/pages/*.md"))) == 1
    process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    assert face.tool("web_fetch", url=url).structured["id"]
