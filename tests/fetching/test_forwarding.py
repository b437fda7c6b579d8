"""A page that refreshes to another is followed as a redirect would be."""

import pytest

from tests.support.web import ARTICLE, Response


def refresh(content):
    return f'<html><head><meta http-equiv="refresh" content="{content}"></head><body>One moment</body></html>'


@pytest.mark.parametrize(
    ("content", "lands"), [("0; url=/docs", "/docs"), ("0; url=/", "/"), ("1", "/")], ids=str
)
@pytest.mark.parametrize("in_header", [False, True])
async def test_a_cookie_set_beside_a_refresh_is_sent_on(client, web, content, lands, in_header):
    def gate(request):
        if request.headers["Cookie"] == "seen=1" and request.path == lands:
            return Response(ARTICLE)
        headers = {"Set-Cookie": "seen=1", **({"Refresh": content} if in_header else {})}
        return Response("<p>One moment</p>" if in_header else refresh(content), headers=headers)

    assert "A timeout stops a task" in (await client.fetch(web.route("/*", gate))).markdown
    await client.fetch(web.reply("/later", ARTICLE))
    assert [request.headers["Cookie"] for request in web.requests] == [None, "seen=1", None]


@pytest.mark.parametrize(("headers", "requests"), [({}, 1), ({"Set-Cookie": "visit=1"}, 2)])
async def test_a_page_that_keeps_reloading_itself_is_the_page(client, web, headers, requests):
    page = ARTICLE.replace("<head>", '<head><meta http-equiv="refresh" content="5">')
    assert "A timeout stops a task" in (await client.fetch(web.reply("/", page, headers=headers))).markdown
    assert len(web.requests) == requests


async def test_an_address_in_a_legacy_page_is_read_in_that_pages_encoding(client, web):
    web.reply("/caf%C3%A9", ARTICLE)
    url = web.reply("/", refresh("0; url=/café").encode("latin-1"), type="text/html; charset=iso-8859-1")
    assert (await client.fetch(url)).url == web.url("/caf%C3%A9")
