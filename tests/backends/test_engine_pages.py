"""Properties of the parsers for search engines' pages."""

import base64
import json
from contextlib import suppress
from html import escape
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage.backends import exa_free
from forage.backends._engines import bing, duckduckgo, google
from forage.backends._engines.relevance import concern
from forage.core import ForageError, Hit, Reply
from forage.vendors.queries import clipped

LETTERS = st.characters(categories=("L", "N", "P", "Sm", "So"), exclude_characters="·—")
WORDS = st.lists(st.text(LETTERS, min_size=1, max_size=8), min_size=1, max_size=4).map(" ".join)
URLS = st.text("abz019/%?&=+~é文", max_size=20).map(lambda rest: f"https://site.example/{rest}")
HITS = st.lists(st.builds(Hit, URLS, WORDS, WORDS), min_size=1, max_size=4).map(tuple)


def duckduckgo_page(hits):
    return "".join(
        f'<div class="result web-result"><a class="result__a" '
        f'href="//duckduckgo.com/l/?uddg={quote(h.url, safe="")}">'
        f'{escape(h.title)}</a><a class="result__snippet">{escape(h.snippet)}</a></div>'
        for h in hits
    )


def bing_page(hits):
    def wrapped(url):
        return base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")

    return '<ol id="b_results">' + "".join(
        f'<li class="b_algo"><h2><a href="https://www.bing.com/ck/a?u=a1{wrapped(h.url)}">{escape(h.title)}</a>'
        f"</h2><p>{escape(h.snippet)}</p></li>"
        for h in hits
    )


def bing_feed(hits):
    items = "".join(
        f"<item><title>{escape(h.title)}</title><link>{escape(h.url)}</link>"
        f"<description>{escape(h.snippet)}</description></item>"
        for h in hits
    )
    return f"<rss><channel>{items}</channel></rss>"


def google_page(hits):
    return '<div id="search">' + "".join(
        f'<div><a href="/url?q={quote(h.url, safe="")}"><h3>{escape(h.title)}</h3></a>'
        f'<div class="VwiC3b">{escape(h.snippet)}</div></div>'
        for h in hits
    )


each_engine = pytest.mark.parametrize(
    ("write", "parse"),
    [
        (duckduckgo_page, duckduckgo.parse),
        (bing_page, bing.parse_page),
        (bing_feed, bing.parse_feed),
        (google_page, google.parse),
    ],
    ids=["duckduckgo", "bing-html", "bing", "google"],
)


@each_engine
@settings(max_examples=40)
@given(hits=HITS)
def test_results_survive_the_engines_own_encoding(write, parse, hits):
    assert parse(write(hits)) == hits


@each_engine
@settings(max_examples=80)
@given(hits=HITS, data=st.data())
def test_a_damaged_page_gives_web_addresses_or_an_error_and_never_an_empty_success(write, parse, hits, data):
    page = write(hits)
    start = data.draw(st.integers(0, len(page)))
    end = data.draw(st.integers(start, len(page)))
    junk = data.draw(
        st.text(max_size=8) | st.sampled_from(["//[", "javascript:", "\0", "%ff", "<!--", "&#xd800;"])
    )
    damaged = page[:start] + junk + page[end:]
    with suppress(ForageError):
        found = parse(damaged)
        assert found
        assert all(hit.url.lower().startswith(("http://", "https://")) for hit in found)


@settings(max_examples=60)
@given(
    lines=st.lists(
        st.sampled_from(["---", "", "Title: fake", "Text: x", "Highlights:", "a\u2028b"]), max_size=8
    )
)
def test_exa_page_text_cannot_start_a_record(lines):
    record = "Title: {0}\nURL: https://{0}.example/\nPublished: N/A\nAuthor: N/A\nHighlights:\nstart\n{1}"
    text = "\n\n---\n\n".join(record.format(name, "\n".join(lines)) for name in ("a", "b"))
    event = json.dumps({"result": {"content": [{"type": "text", "text": text}]}}, ensure_ascii=False)

    hits = exa_free.parse(Reply(200, {}, f"data: {event}\r\n\r\n".encode(), "")).hits

    assert [(hit.title, hit.url) for hit in hits] == [
        ("a", "https://a.example/"),
        ("b", "https://b.example/"),
    ]


@pytest.mark.parametrize(
    ("query", "title", "related"),
    [
        ("python asyncio timeout", "Timeouts in asyncio", True),
        ("python asyncio timeout", "Welcome to Python.org", False),
        ("how to install nginx", "HOW | meaning in the dictionary", False),
        ("how to install nginx", "INSTALL definition and meaning", False),
        ("how to install nginx", "Installing NGINX", True),
        ("parsing dates", "Parse a date", True),
        ("rust", "Rust programming language", True),
        ("rust", "Trust and safety", False),
        ("crème brûlée recette", "Recette: creme brulee", True),
        ("如何配置反向代理", "Nginx 反向代理配置详解", True),
        ("如何配置反向代理", "如何（汉语词语）_百科", False),
        ("数据库索引 优化 方法", "数据库索引是什么", False),
        ("установка nginx debian", "Установить Nginx на Debian", True),
        ("tokio site:docs.rs -blocking", "tokio - Rust", True),
        ("c++", "Anything at all", True),
    ],
)
def test_results_must_match_more_than_the_first_word(query, title, related):
    assert concern(query, [Hit("https://site.example/", title)] * 10) is related


def test_one_chance_match_in_ten_does_not_clear_a_page_of_decoys():
    hits = [Hit("https://site.example/", "Cheap flights")] * 9 + [Hit("https://site.example/nginx-debian")]
    assert not concern("nginx debian", hits)


@given(text=WORDS.map(lambda words: " ".join([words] * 30)), sites=st.integers(0, 40))
@settings(max_examples=30)
def test_a_clipped_query_fits_the_service_and_says_so(text, sites):
    sent, notes = clipped(text, " OR ".join(["site:a.example"] * sites), chars=400, words=50)
    assert 0 < len(sent) <= 400
    assert len(sent.split()) <= 50
    assert bool(notes) == (not sent.startswith(text))


def test_a_remark_before_exas_first_record_does_not_lose_it():
    text = (
        "Searched in 0.4 s.\n\nTitle: A\nURL: https://a.example/\n\n---\n\nTitle: B\nURL: https://b.example/"
    )
    body = json.dumps({"result": {"content": [{"type": "text", "text": text}]}}).encode()
    assert [hit.title for hit in exa_free.parse(Reply(200, {}, body, "")).hits] == ["A", "B"]


def test_googles_own_links_are_not_taken_for_a_results_address():
    menu = '<a href="https://www.google.com/">Home</a><a href="https://policies.google.com/">Terms</a>'
    assert google.forwarded_to("", menu + "<p>Something went wrong." * 100) == ""
    assert (
        google.forwarded_to("https://www.google.com/", '<a href="https://a.example/">')
        == "https://a.example/"
    )
