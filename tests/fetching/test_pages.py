import json
from pathlib import Path

import pytest

from forage import ForageError, readers
from forage.core import Document, Reader, Reading, Validators
from forage.store import Store, edition
from tests.support.command import hanging
from tests.support.errors import failure
from tests.support.web import ARTICLE, Response

WALL = """<html><head><title>Just a moment...</title></head><body><div id="challenge-error-text">Enable
JavaScript and cookies to continue</div><script>window._cf_chl_opt = {}</script></body></html>"""
SHELL = '<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>'


def stored(home):
    return sorted((home / "store").glob("pages/*.md"))


async def test_a_page_becomes_a_private_snapshot_with_its_source(client, web):
    page = await client.fetch(web.reply("/timeouts", ARTICLE))
    assert "```python\nasync with timeout(10):\n    await work()\n```" in page.text
    assert f"({web.url('/cancel')})" in page.markdown
    saved = Path(page.path)
    assert (page.title, saved.stat().st_mode & 0o777) == ("Timeouts", 0o600)
    assert page.url in saved.read_text()
    assert page.markdown in saved.read_text()


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("text/markdown", "# Title\n\n<p align=center>kept</p>\n\n" + "* a_b\n" * 100),
        ("text/plain", "def f():\n\treturn '<b>'\n"),
        ("text/plain", "<!doctype html><html><p>source</p></html>"),
        ("application/json", json.dumps({"html": "<b>é</b>"}, ensure_ascii=False)),
        ("text/html", json.dumps({"html": "<b>mislabelled</b>"})),
        ("application/xml", '<?xml version="1.0"?>\n<a><b c="d"/></a>'),
        ("application/octet-stream", "fn main() {}\n"),
        (None, "no type at all"),
    ],
)
async def test_text_passes_through_unchanged(client, web, kind, body):
    assert (await client.fetch(web.reply("/", body, type=kind))).markdown.rstrip("\n") == body.rstrip("\n")


async def test_markdown_is_asked_for_first_except_in_raw_mode(client, web):
    markdown = "# From the site\n\n" + "Words. " * 100

    def negotiate(request):
        wanted = request.headers["Accept"].startswith("text/markdown")
        return Response(markdown, type="text/markdown") if wanted else Response(ARTICLE)

    url = web.route("/", negotiate)
    assert (await client.fetch(url)).title == "From the site"
    assert (await client.fetch(url, mode="raw")).markdown == ARTICLE
    assert (await client.fetch(url)).title == "From the site"
    assert len(web.requests) == 2


@pytest.mark.parametrize(
    "answer",
    [
        Response(status=406),
        Response("See the page.", type="text/markdown"),
        Response(ARTICLE, type="text/markdown"),
    ],
)
async def test_a_bad_answer_to_asking_for_markdown_still_gives_the_page(client, web, answer):
    url = web.route(
        "/", lambda request: answer if "markdown" in request.headers["Accept"] else Response(ARTICLE)
    )
    assert "```python" in (await client.fetch(url)).markdown


def forwarding(address):
    return f'<meta http-equiv="refresh" content="0; URL={address}"><p>This page has moved elsewhere.</p>'


async def test_a_forwarding_page_is_followed(client, web):
    web.reply("/new", ARTICLE)
    page = await client.fetch(web.reply("/old", forwarding("new")))
    assert (page.url, page.title) == (web.url("/new"), "Timeouts")


async def test_an_unchanged_forwarding_page_does_not_hide_a_change_behind_it(client, web):
    def old(request):
        return Response(status=304) if request.headers["If-Modified-Since"] else Response(forwarding("new"))

    web.reply("/new", ARTICLE, headers={"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"})
    await client.fetch(web.route("/old", old))
    web.reply("/new", ARTICLE.replace("(10)", "(20)"))
    assert "(20)" in (await client.fetch(web.url("/old"), refresh=True)).markdown


async def test_a_markdown_stub_behind_a_forwarding_page_gives_way_to_the_page(client, web):
    stub = Response("See the page.", type="text/markdown")
    web.route("/new", lambda request: stub if "markdown" in request.headers["Accept"] else Response(ARTICLE))
    assert "```python" in (await client.fetch(web.reply("/old", forwarding("new")))).markdown


@pytest.mark.parametrize("address", ["editor://open", "http://["])
async def test_a_page_that_forwards_to_no_web_address_is_read_itself(client, web, address):
    page = await client.fetch(web.reply("/", ARTICLE.replace("<head>", "<head>" + forwarding(address))))
    assert "await work()" in page.markdown


async def test_pages_that_forward_to_each_other_are_an_error(client, web):
    web.reply("/b", forwarding("a"))
    assert (await failure(client.fetch(web.reply("/a", forwarding("b"))))).kind == "bad_reply"


@pytest.mark.parametrize("path", ["/wiki/中文", "/a b", "/a/../b", "?q=é"])
async def test_a_stored_page_is_found_by_its_address_as_it_was_typed(client, web, path):
    web.reply("/*", "# Top\n\nFirst.\n\n## Größe\n\nSecond.\n\n" + "More.\n" * 99, type="text/markdown")
    page = await client.fetch(web.origin + path)
    assert (await client.read(web.origin + path)).id == page.id
    assert "First." not in (await client.read(f"{web.origin}{path}#gr%C3%B6%C3%9Fe")).text


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ({"body": WALL}, "blocked"),
        ({"body": WALL, "status": 503}, "blocked"),
        ({"body": WALL, "type": "text/plain"}, "blocked"),
        ({"body": ARTICLE, "headers": {"cf-mitigated": "challenge"}}, "blocked"),
        ({"body": SHELL}, "blocked"),
        ({"body": ARTICLE, "status": 401}, "blocked"),
        ({"body": ARTICLE, "status": 404}, "not_found"),
        ({"body": ARTICLE, "status": 500}, "transient"),
        ({"body": ARTICLE, "status": 206}, "bad_reply"),
        ({"body": b"PK\x03\x04" + bytes(5000), "type": "application/zip"}, "unsupported"),
        ({"body": b"\x7fELF\x02\x01\x01" + bytes(40)}, "unsupported"),
        ({"body": b"a" * ((10 << 20) + 1), "type": "text/plain"}, "too_large"),
        ({"body": "", "type": "text/plain"}, "bad_reply"),
    ],
)
async def test_what_is_not_the_page_is_an_error_and_is_not_saved(client, web, home, response, kind):
    with pytest.raises(ForageError) as caught:
        await client.fetch(web.reply("/", **response))
    assert (caught.value.kind, bool(caught.value.hint), stored(home)) == (kind, True, [])


async def test_a_wall_is_an_error_in_raw_mode_too(client, web):
    with pytest.raises(ForageError, match="bot wall"):
        await client.fetch(web.reply("/", WALL), mode="raw")


async def test_a_snapshot_is_reused_and_a_refresh_is_conditional(client, web):
    def conditional(request):
        current = request.headers["If-None-Match"] == '"v1"'
        return Response(status=304) if current else Response(ARTICLE, headers={"ETag": '"v1"'})

    url = web.route("/", conditional)
    first, again = await client.fetch(url), await client.fetch(url + "#top")
    assert len(web.requests) == 1
    refreshed = await client.fetch(url, refresh=True)
    assert first.id == again.id == refreshed.id
    assert web.requests[1].headers["If-None-Match"] == '"v1"'
    assert "unchanged" in refreshed.text


async def test_a_refresh_reports_a_change_and_keeps_the_old_snapshot(client, web):
    old = await client.fetch(web.reply("/", ARTICLE))
    new = await client.fetch(web.reply("/", ARTICLE.replace("(10)", "(20)")), refresh=True)
    assert f"changed since snapshot {old.id}: 1 line added, 1 removed" in new.text
    assert "(10)" in Path(old.path).read_text()


async def test_a_failed_refresh_points_at_the_stored_copy(client, web):
    old = await client.fetch(web.reply("/", ARTICLE))
    with pytest.raises(ForageError, match=old.id):
        await client.fetch(web.reply("/", status=500), refresh=True)


async def test_a_stored_copy_does_not_get_round_a_new_policy(client, web, configure):
    url = (await client.fetch(web.reply("/", ARTICLE))).url
    configure({"network.allow_private": None})
    with pytest.raises(ForageError, match="allow_private"):
        await client.fetch(url)


async def test_a_store_that_cannot_be_written_does_not_lose_the_page(client, web, configure, tmp_path):
    (tmp_path / "file").touch()
    configure({"store.dir": str(tmp_path / "file/store")})
    page = await client.fetch(web.reply("/", ARTICLE))
    assert "await work()" in page.text
    assert "Not stored" in page.text
    assert (page.id, page.path) == ("", "")


@pytest.mark.parametrize("form", ["{}", " <http://{}> ", "@http://{}", "HTTP://{}", '"http://{}"', "`{}`"])
async def test_addresses_as_they_are_typed(client, web, form):
    web.reply("/a", ARTICLE)
    assert (await client.fetch(form.format(f"127.0.0.1:{web.port}/a"))).url == web.url("/a")


@pytest.mark.parametrize("form", ["{}", "file://{}"])
async def test_an_ordinary_local_file_is_refused(client, tmp_path, form):
    (tmp_path / "notes.pdf").write_text("private words")
    with pytest.raises(ForageError) as caught:
        await client.fetch(form.format(tmp_path / "notes.pdf"))
    assert caught.value.kind == "refused"


async def test_a_bug_in_a_special_reader_leaves_the_ordinary_page(client, web, monkeypatch):
    async def read(target, ctx):
        raise KeyError("a field")

    monkeypatch.delenv("FORAGE_DEBUG")
    monkeypatch.setattr(readers, "catalog", lambda: {"arxiv": Reader("Faulty", lambda target: True, read)})
    page = await client.fetch(web.reply("/", ARTICLE))
    assert "await work()" in page.markdown
    assert "the Faulty reader failed" in page.text


@pytest.mark.parametrize(("setting", "path"), [("fetch.timeout", "/page"), ("fetch.slow_timeout", "/a.mp4")])
async def test_a_timeout_names_the_setting_that_ran_out(client, web, configure, setting, path):
    configure({setting: 0.2})
    error = await failure(client.fetch(hanging(web, path)[0]))
    assert (error.kind, f"`{setting}`" in error.hint) == ("timeout", True)


LONG = "".join(f"## Part {n}\n\n{f'Words of topic{n}. ' * 30}\n\n" for n in range(40))


async def test_a_question_about_an_ordinary_page_is_its_focus(client, web):
    page = await client.fetch(web.reply("/", LONG, type="text/markdown"), question="topic33", max_chars=1500)
    assert "Words of topic33." in page.text


@pytest.mark.parametrize(
    "response",
    [
        {"status": 302, "headers": {"Location": "/long#part-33"}},
        {"headers": {"Refresh": "0; url=/long#part-33"}},
        {"body": forwarding("/long#part-33")},
    ],
)
async def test_the_place_that_a_redirect_points_at_is_shown(client, web, response):
    web.reply("/long", LONG, type="text/markdown")
    url = web.reply("/old", **response)
    for fragment, shown in (("", "topic33."), ("", "topic33."), ("#part-20", "topic20.")):
        assert shown in (await client.fetch(url + fragment, max_chars=1500)).text


@pytest.mark.parametrize(
    ("location", "form"), [("/login?next=/private", ""), ("/users/sign_in", "<input type=password>")]
)
async def test_a_redirect_to_a_login_is_a_wall(client, web, home, location, form):
    web.reply("/*", ARTICLE + form)
    error = await failure(client.fetch(web.redirect("/private", location)))
    assert (error.kind, "login" in error.message, stored(home)) == ("blocked", True, [])


async def test_a_redirect_to_a_page_about_logging_in_is_not(client, web):
    web.reply("/docs/login", ARTICLE)
    assert (await client.fetch(web.redirect("/docs/auth", "/docs/login"))).title == "Timeouts"


@pytest.mark.parametrize(
    "response", [{"json": {"error": "missing version"}}, {"body": "missing version\n", "type": "text/plain"}]
)
async def test_a_servers_short_explanation_is_quoted(client, web, response):
    error = await failure(client.fetch(web.reply("/", status=400, **response)))
    assert "HTTP 400: 'missing version'" in error.message


async def test_a_page_that_was_found_gone_is_not_reused(web, client):
    url = web.reply("/gone", ARTICLE)
    await client.fetch(url)
    web.reply("/gone", status=404)
    for refresh in (True, False):
        with pytest.raises(ForageError, match="An earlier copy") as caught:
            await client.fetch(url, refresh=refresh)
        assert caught.value.kind == "not_found"


async def test_a_refresh_reads_anew_what_an_earlier_forage_stored(client, web, home, monkeypatch):
    def conditional(request):
        current = request.headers.get("If-None-Match") == '"v1"'
        return Response(status=304) if current else Response(ARTICLE, headers={"ETag": '"v1"'})

    url = web.route("/", conditional)
    with monkeypatch.context() as earlier:
        earlier.setattr(edition, "current", lambda: "earlier")
        old = Store(home / "store").save(
            url, "main", Reading(Document("Badly read."), validators=Validators('"v1"'))
        )
    new = await client.fetch(url, refresh=True)
    assert "(10)" in new.markdown
    assert f"another version of forage made {old.id}" in new.text
    assert "Badly read." in old.path.read_text()
