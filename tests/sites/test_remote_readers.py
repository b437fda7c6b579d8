import json
from urllib.parse import parse_qs

import pytest

from forage.core import ForageError
from forage.readers.remote import catalog

URL = "http://app.example.com/docs"
JINA = "/jina/"
MAYBE_CAPTCHA = "This page maybe requiring CAPTCHA, please make sure you are authorized"
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'
PAGE = "# Guide\n\n" + "Widgets spin when they are told to. " * 5 + "\n\n```py\n\tspin()\n```"


def jina(content=PAGE, **fields):
    return {"code": 200, "data": {"title": "Guide", "url": URL, "content": content} | fields}


def exa(text, **result):
    return {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]} | result}


def firecrawl(status=200):
    return {
        "success": True,
        "data": {"markdown": PAGE, "metadata": {"title": ["Guide"], "statusCode": status}},
    }


@pytest.fixture(autouse=True)
def shell(sites):
    sites.reply(URL, SHELL)


async def blocked(sites, url=URL):
    with pytest.raises(ForageError) as caught:
        await sites.fetch(url)
    assert caught.value.kind == "blocked"
    return str(caught.value)


def test_readers_are_discovered():
    assert set(catalog()) == {"claude", "exa", "firecrawl", "jina"}


@pytest.mark.parametrize(
    ("name", "path", "body", "label"),
    [
        ("jina", JINA, jina(warning="This is a cached snapshot"), "Jina Reader"),
        ("jina", JINA, f"Title: Guide\n\nURL Source: {URL}\n\nMarkdown Content:\n{PAGE}\n", "Jina Reader"),
        ("exa", "/exa/mcp", exa(f"# Guide\nURL: {URL}\nAuthor: Ann\n\n{PAGE}"), "Exa"),
        ("firecrawl", "/firecrawl/v2/scrape", firecrawl(), "Firecrawl"),
    ],
    ids=["jina", "jina-text", "exa", "firecrawl"],
)
async def test_script_shell_is_read_remotely_and_the_reader_named(sites, name, path, body, label):
    sites.set({"fetch.remote_readers": [name]})
    sites.reply(path, body)

    page = await sites.fetch(URL)

    assert (page.title, page.markdown, page.url) == ("Guide", PAGE, URL)
    assert label in page.text
    assert sites.requests[-1].headers["Authorization"] is None


async def test_jina_is_the_default_and_shares_the_backends_key(sites, monkeypatch):
    monkeypatch.setenv("JINA_API_KEY", "jina_0123456789")
    sites.reply(JINA, jina())
    await sites.fetch(f"{URL}#private-note", refresh=True)
    assert sites.requests[-1].headers["Authorization"] == "Bearer jina_0123456789"
    assert sites.requests[-1].headers["X-No-Cache"] == "true"


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((jina(warning="Target URL returned error 404: Not Found"),), "HTTP 404"),
        ((jina("", warning=MAYBE_CAPTCHA),), "CAPTCHA"),
        ((jina("Bitte bestätigen Sie, dass Sie kein Roboter sind. " * 3, warning=MAYBE_CAPTCHA),), "CAPTCHA"),
        ((jina("当前环境异常，完成验证后即可继续访问。" * 6, warning=MAYBE_CAPTCHA),), "CAPTCHA"),
        (
            (f"Title: A\n\nWarning: Target URL returned error 403: Forbidden\n\nMarkdown Content:\n{PAGE}",),
            "403",
        ),
        ((jina("Loading..."),), "empty page"),
        ((jina("We are sorry, but this site needs more. " * 3 + "Please enable JavaScript."),), "empty page"),
        (
            (jina("app.example.com needs to review the connection. " * 4, title="Just a moment..."),),
            "bot wall",
        ),
        ((jina("Verify you are human by completing the action below. " * 3),), "bot wall"),
        (
            (jina("The server could not find what you asked for. " * 4, title="404 Not Found"),),
            "error or login",
        ),
        (({"code": 451, "data": None, "message": "blocked until"},), "this domain"),
        (({"code": 401, "message": "bad network reputation"}, 401), "backends.jina.api_key"),
        (("<html>Gateway</html>",), "bad_reply"),
    ],
)
async def test_failure_that_looks_like_success_leaves_the_original_error(sites, answer, said):
    sites.reply(JINA, *answer)
    message = await blocked(sites)
    assert "script shell" in message
    assert said in message


async def test_short_page_that_only_embeds_a_captcha_is_kept_with_a_note(sites):
    sites.reply(JINA, jina(warning=MAYBE_CAPTCHA))
    page = await sites.fetch(URL)
    assert page.markdown == PAGE and "carries a CAPTCHA" in page.text


async def test_jina_gets_the_address_with_its_escapes(sites):
    url = f"{URL}?path=a%2Fb&lang=c%23&q=x%26y+z"
    sites.reply(JINA, jina())
    await sites.fetch(url)
    [sent] = sites.asked("/jina")
    assert (sent.method, sent.target, parse_qs(sent.body.decode())) == ("POST", JINA, {"url": [url]})


async def test_article_about_walls_is_not_one(sites):
    sites.reply(JINA, jina("Warning: Target URL returned error 403. Verify you are human, it says. " * 30))
    assert "Verify you are human" in (await sites.fetch(URL)).markdown


async def test_each_listed_reader_is_tried_and_every_failure_reported(sites):
    sites.set({"fetch.remote_readers": ["jina", "exa", "firecrawl"]})
    sites.reply(JINA, {}, 503)
    sites.reply("/exa/mcp", exa("Slow down", _meta={"ai.exa/rateLimited": True}))
    sites.reply("/firecrawl/v2/scrape", firecrawl(403))
    message = await blocked(sites)
    assert all(part in message for part in ("(transient)", "Exa failed too (quota)", "HTTP 403"))
    assert json.loads(sites.asked("/exa")[0].body)["params"]["arguments"]["maxCharacters"] > 100_000

    sites.reply("/firecrawl/v2/scrape", firecrawl())
    assert "Exa failed too" in (await sites.fetch(URL)).text


async def test_jina_gets_twenty_requests_a_minute(sites):
    sites.reply(JINA, jina())
    for number in range(20):
        await sites.fetch(f"{URL}?page={number}")
    assert "rate limit" in await blocked(sites)
    assert len(sites.asked("/jina")) == 20


async def test_jina_is_left_alone_for_as_long_as_it_asks(sites):
    sites.reply(JINA, {}, 429, {"Retry-After": "50"})
    assert all(["rate limit" in await blocked(sites) for _ in range(2)])
    assert len(sites.asked("/jina")) == 1


async def test_routes_in_the_fragment_are_sent_and_kept_apart(sites):
    sites.reply(
        "/jina/", lambda request: (jina(PAGE + "\n" + parse_qs(request.body.decode())["url"][0]), 200, None)
    )
    for route in ("#/a", "#/b"):
        assert (await sites.fetch(URL + route)).markdown.endswith(URL + route)


@pytest.mark.parametrize("rest", ["?token=abc", "#/callback?access_token=abc"])
async def test_address_with_a_credential_goes_to_nobody(sites, rest):
    assert "credential" in await blocked(sites, URL + rest)
    assert sites.asked("/jina") == []


async def test_private_host_goes_to_nobody_even_when_allowed(sites):
    sites.set({"network.allow_private": ["127.0.0.1/32"]})
    sites.reply("/app", SHELL)
    assert "not public" in await blocked(sites, f"{sites.url}/app")
    assert sites.asked("/jina") == []


async def test_empty_list_asks_nobody(sites):
    sites.set({"fetch.remote_readers": []})
    await blocked(sites)
    assert sites.asked("/jina") == []


async def test_reader_is_no_way_round_the_domain_policy(sites):
    sites.set({"network.deny_domains": ["denied.example.com"]})
    sites.reply(JINA, jina(url="https://denied.example.com/"))
    with pytest.raises(ForageError) as caught:
        await sites.fetch(URL)
    assert caught.value.kind == "refused"
