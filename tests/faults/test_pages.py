"""Servers, proxies, programs and disks that misbehave, met through each face."""

import gzip
import os
import zlib
from contextlib import ExitStack

import brotli
import pytest

from tests.support.pi_worker import Worker
from tests.support.proxies import Proxy
from tests.support.tls import Authority
from tests.support.waiting import eventually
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
    with Web(Authority(tmp_path).server("127.0.0.1")) as untrusted:
        expected[untrusted.reply("/", PAGE)] = "network"
        assert outcomes(face, list(expected), web.reply("/good", PAGE)) == expected
    assert len(list(home.glob("store/pages/*.md"))) == 1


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
    program.write_text(f"#!/bin/sh\ntrap '' TERM INT\nsleep 600 &\nsleep 0.2\ntouch '{started}'\nwait\n")
    program.chmod(0o700)
    configure({"programs.yt-dlp": str(program), "readers.youtube.base_url": web.origin})
    return started


# With a proxy that resolves names, and is our own, the ordinary page is asked of loopback too.
VIDEO = "http://www.youtube.com:80/watch?v=abcdefghijk"


def test_a_hung_program_is_ended_with_its_children(face, hung_program, configure, web):
    configure({"fetch.timeout": 3, "network.proxy": web.origin})
    assert face.tool("web_fetch", url=VIDEO).kind == "timeout"
    assert hung_program.exists()


def test_a_worker_killed_mid_call_leaves_nothing_behind(hung_program, configure, web, tmp_path, nothing_left):
    configure({"network.proxy": web.origin})
    with Worker(tmp_path) as worker:
        worker.start("tool", name="web_fetch", arguments={"url": VIDEO})
        assert eventually(hung_program.exists)
        worker.process.kill()
    nothing_left()
    with Worker(tmp_path) as worker:
        assert worker.tool("web_fetch", url=web.reply("/good", PAGE))["structuredContent"]["id"]


def test_a_store_that_cannot_be_written_costs_only_the_storing(face, web, configure, tmp_path):
    (tmp_path / "file").touch()
    configure({"store.dir": str(tmp_path / "file/store")})
    answer = face.tool("web_fetch", url=web.reply("/", PAGE))
    assert "await work()" in answer.text
    assert "store.dir" in answer.text
    assert face.tool("web_read", id="0123456789ab").kind in ("not_found", "config")
    configure({"store.dir": str(tmp_path / "store")})
    assert face.tool("web_fetch", url=web.url()).structured["id"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="limits file sizes as POSIX does")
def test_a_full_disk_leaves_no_partial_snapshot(web, home, tmp_path, nothing_left):
    import resource

    import psutil

    url = web.reply("/", "A line of a long text.\n" * 5000, type="text/plain")
    with ExitStack() as stack:
        worker = stack.enter_context(Worker(tmp_path))
        worker.tool("web_fetch", url=web.reply("/first", PAGE))
        process = psutil.Process(worker.process.pid)
        if not hasattr(process, "rlimit"):
            pytest.skip("needs Linux to limit another process")
        process.rlimit(resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        assert "Not stored" in worker.tool("web_fetch", url=url)["content"][0]["text"]
        assert len(list(home.glob("store/pages/*.md"))) == 1
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert worker.tool("web_fetch", url=url)["structuredContent"]["id"]
    nothing_left()
