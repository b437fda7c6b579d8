import asyncio
import gzip
import sys
import threading
import zlib

import brotli
import pytest

from forage.system.decoding import decoder_for
from forage.system.transport import REQUESTS_PER_HOST
from tests.support.errors import failure
from tests.support.web import Response, Web

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODINGS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}
TEXT = "".join(f"line {n}\n" for n in range(20_000)).encode()


async def test_loopback_is_refused_before_a_socket_opens(http, web, configure):
    configure({"network.allow_private": None})
    assert (await failure(http().get(web.reply("/", "x")))).kind == "refused"
    assert not web.requests


async def test_a_backends_own_origin_is_exempt_for_it_alone(http, web, configure):
    configure({"network.allow_private": None, "backends.brave.base_url": web.origin})
    web.reply("/x", "ok")
    assert (await http("backends.brave").get("https://api.search.brave.com/x")).text == "ok"
    assert (await failure(http("backends.exa").get(web.url("/x")))).kind == "refused"


@pytest.mark.parametrize(
    "location", ["http://127.0.0.2:{port}/", "file:///etc/hosts", "http://a:b@origin.test/"]
)
async def test_a_redirect_is_checked_again(http, web, location):
    error = await failure(http().get(web.redirect("/", location.format(port=web.port))))
    assert error.kind == "refused"
    assert "redirected" in error.message


async def test_a_redirect_loop_ends(http, web):
    assert (await failure(http().get(web.redirect("/", "/")))).kind == "bad_reply"


async def test_the_checked_address_is_the_one_dialled(http, web, names):
    answers = iter([["127.0.0.1"], ["127.0.0.2"]])
    names["moving.test"] = lambda: next(answers)
    web.reply("/", "first")
    assert (await http().get(f"http://moving.test:{web.port}/")).text == "first"
    assert (await failure(http().get(f"http://moving.test:{web.port}/"))).kind == "refused"
    assert [request.headers["Host"] for request in web.requests] == [f"moving.test:{web.port}"]


async def test_the_next_address_is_tried_when_one_is_dead(http, web, names, configure):
    configure({"network.allow_private": ["127.0.0.0/8"]})
    names["two.test"] = ["127.0.0.2", "127.0.0.1"]
    web.reply("/", "ok")
    assert (await http().get(f"http://two.test:{web.port}/")).text == "ok"


async def test_credentials_stay_on_their_origin(http, web):
    with Web() as other:
        web.redirect("/a", "/b")
        web.redirect("/b", other.reply("/c", "ok"))
        await http().get(web.url("/a"), headers={"Authorization": "Bearer k", "X-Odd": "k", "Accept": "a/b"})
        same, crossed = web.seen("/b")[0].headers, other.requests[0].headers
    assert (same["Authorization"], same["X-Odd"]) == ("Bearer k", "k")
    assert (crossed["Authorization"], crossed["X-Odd"], crossed["Accept"]) == (None, None, "a/b")


async def test_a_body_is_not_sent_on_to_another_origin(http, web):
    with Web() as other:
        url = web.redirect("/", other.url("/"), status=307)
        assert (await failure(http().post(url, form={"token": "t"}))).kind == "bad_reply"
        assert not other.requests


async def test_a_cookie_lasts_for_one_chain_of_redirects(http, web):
    web.reply("/a", status=302, headers={"Location": "/b", "Set-Cookie": "seen=1"})
    web.reply("/b", "ok")
    await http().get(web.url("/a"))
    await http().get(web.url("/b"))
    assert [request.headers["Cookie"] for request in web.seen("/b")] == ["seen=1", None]


async def test_pages_get_a_browser_and_apis_our_own_name(http, web):
    url = web.reply("/", "ok")
    await http().get(url, browser=True, headers={"Accept": "text/markdown"})
    await http().get(url)
    page, api = (request.headers for request in web.requests)
    assert "Chrome/" in page["User-Agent"]
    assert page.get_all("Accept") == ["text/markdown"]
    assert "br" in page["Accept-Encoding"]
    assert api["User-Agent"].startswith("forage/")
    assert page["Upgrade"] is None


async def test_a_header_cannot_be_split(http, web):
    assert (await failure(http().get(web.url(), headers={"X-Key": "a\r\nX-More: b"}))).kind == "bad_request"


@pytest.mark.parametrize(
    "odd",
    [
        b"HTTP/x: y",
        b"HTTP/1.1 200: y",
        b"X-Long: a\r\n HTTP/1.1 200",
        b"Content-Length: " + b"0" * 5000 + b"2000",
    ],
)
async def test_an_odd_header_does_not_change_the_status(http, web, odd):
    url = web.route("/", lambda r: r.write(b"HTTP/1.1 404 No\r\n%s\r\n\r\n%s" % (odd, b"a" * 2000)))
    assert (await failure(http().get(url))).kind in ("not_found", "bad_reply")


async def test_connections_are_reused(http, web):
    url = web.reply("/", "ok")
    for _ in range(3):
        await http().get(url)
    assert len({request.client_port for request in web.requests}) == 1


async def test_one_host_gets_a_limited_number_of_connections(http, web):
    url = web.route("/", lambda request: web.stopping.wait(0.05) or Response("ok"))
    await asyncio.gather(*(http().get(url) for _ in range(40)))
    assert 1 < len({request.client_port for request in web.requests}) <= REQUESTS_PER_HOST


async def test_a_file_is_uploaded_whole(http, web, tmp_path):
    (tmp_path / "f").write_bytes(TEXT)
    await http().post(web.reply("/", "ok"), upload=tmp_path / "f")
    assert (web.requests[0].method, web.requests[0].body) == ("POST", TEXT)


@pytest.mark.parametrize("coding", CODINGS)
async def test_compressed_bodies_arrive_whole_or_not_at_all(http, web, coding):
    packed, headers = CODINGS[coding](TEXT), {"Content-Encoding": coding}
    assert (await http().get(web.reply("/", packed, headers=headers))).body == TEXT
    cut = web.reply("/cut", packed[: len(packed) // 2], headers=headers)
    assert "cut short" in (await failure(http().get(cut))).message
    bomb = web.reply("/bomb", CODINGS[coding](bytes(40 << 20)), headers=headers)
    assert (await failure(http().get(bomb))).kind == "too_large"


async def test_gzip_in_several_members_and_bare_deflate_are_read(http, web):
    twice = web.reply(
        "/", gzip.compress(b"one ") + gzip.compress(b"two"), headers={"Content-Encoding": "gzip"}
    )
    bare = web.reply("/bare", zlib.compress(TEXT, wbits=-15), headers={"Content-Encoding": "deflate"})
    assert (await http().get(twice)).text == "one two"
    assert (await http().get(bare)).body == TEXT


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("after", [b"<!-- cached in 0.2 s -->", b"\n\x1f", b"(", b"x" * 40_000], ids=len)
async def test_bytes_after_a_whole_stream_are_dropped(http, web, coding, after):
    url = web.reply("/", CODINGS[coding](TEXT) + after, headers={"Content-Encoding": coding})
    assert (await http().get(url)).body == TEXT


@pytest.mark.parametrize("coding", CODINGS)
def test_a_stream_decodes_alike_wherever_it_is_split(coding):
    parts = [b"one ", b"two"] if coding in ("gzip", "zstd") else [b"one two"]
    sent = b"".join(map(CODINGS[coding], parts)) + b"\nWarning: late"
    for size in range(1, len(sent)):
        decoder = decoder_for(coding)
        pieces = [decoder.decompress(sent[at : at + size], 100) for at in range(0, len(sent), size)]
        assert (b"".join(pieces), decoder.eof) == (b"one two", True)


@pytest.mark.parametrize("coding", ["gzip", "zstd"])
async def test_a_second_member_that_is_cut_short_is_not_taken_for_stray_bytes(http, web, coding):
    url = web.reply(
        "/", CODINGS[coding](b"one") + CODINGS[coding](TEXT)[:99], headers={"Content-Encoding": coding}
    )
    assert "cut short" in (await failure(http().get(url))).message


@pytest.mark.parametrize(
    ("location", "asked"),
    [
        (b"/caf\xe9?q=\xe9", "/caf%E9?q=%E9"),
        ("/café/à".encode(), "/caf%C3%A9/%C3%A0"),
        (b"/caf%E9\xa0", "/caf%E9%A0"),
    ],
)
async def test_a_redirect_asks_for_the_bytes_that_it_was_given(http, web, location, asked):
    url = web.route("/", lambda r: r.write(b"HTTP/1.1 302 Found\r\nLocation: %s\r\n\r\n" % location))
    await http().get(url, any_status=True)
    assert web.requests[-1].target == asked


async def test_a_jar_carries_a_cookie_to_its_own_host_only(http, web):
    web.reply("/a", "set", headers={"Set-Cookie": "seen=1"})
    web.reply("/b", "ok")
    jar = []
    for host, path in (("origin", "a"), ("other", "b"), ("origin", "b")):
        await http().get(f"http://{host}.test:{web.port}/{path}", cookies=jar)
    assert [request.headers["Cookie"] for request in web.seen("/b")] == [None, "seen=1"]


@pytest.mark.parametrize("status", [429, 503, 500, 408])
async def test_a_wait_that_was_asked_for_is_passed_on(http, web, status):
    error = await failure(http().get(web.reply("/", status=status, headers={"Retry-After": "600"})))
    assert error.hint == "Try again in 600 s."


async def test_cancelling_hangs_up(http, web):
    started, hung_up = threading.Event(), threading.Event()

    def stall(request):
        started.set()
        request.handler.rfile.read(1)
        hung_up.set()

    task = asyncio.create_task(http().get(web.route("/", stall)))
    await asyncio.to_thread(started.wait, 10)
    task.cancel()
    assert await asyncio.to_thread(hung_up.wait, 10)


@pytest.mark.parametrize(
    ("status", "headers", "kind"),
    [
        (403, {}, "blocked"),
        (403, {"X-Api-Key": "k"}, "auth"),
        (429, {}, "quota"),
        (503, {}, "transient"),
        (404, {}, "not_found"),
        (400, {}, "bad_request"),
    ],
)
async def test_statuses_have_their_usual_kinds(http, web, status, headers, kind):
    url = web.reply("/", status=status, headers={"Retry-After": "7"})
    error = await failure(http().get(url, headers=headers))
    assert (error.kind, error.retry_after) == (kind, 7)


async def test_a_custom_authority_is_trusted_for_its_names_only(http, authority, configure):
    with Web(authority.server("origin.test")) as site:
        site.reply("/", "ok")
        assert (await http().get(f"https://origin.test:{site.port}/", browser=True)).text == "ok"
        assert (
            "not trusted"
            in (await failure(http().get(f"https://other.test:{site.port}/", browser=True))).message
        )
        configure({"network.ca_file": None})
        assert (
            "ca_file" in (await failure(http().get(f"https://origin.test:{site.port}/", browser=True))).hint
        )


async def test_a_browser_connection_is_reused_after_failed_handshakes_beside_it(http, authority):
    with Web(authority.server("origin.test")) as site:
        site.reply("/", "ok")
        for _ in range(30):
            await http().transport.close()
            site.requests.clear()
            await http().get(f"https://origin.test:{site.port}/", browser=True, timeout=20)
            for _ in range(2):
                await failure(http().get(f"https://other.test:{site.port}/", browser=True, timeout=20))
            await http().get(f"https://origin.test:{site.port}/", browser=True, timeout=20)
            assert len({request.client_port for request in site.requests}) == 1
