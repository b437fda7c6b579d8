"""Real services' replies, which other projects recorded, through the whole of a search."""

import json
from urllib.parse import urlsplit

import pytest

from forage.backends._engines import bing
from forage.core import ForageError
from forage.service.searching import search
from tests.support.backends import KEY

SUCCESSES = [
    ("duckduckgo", "ddg_results_direct_links.html", "rust", 10, "Rust Programming Language", "rust-lang.org"),
    ("duckduckgo", "ddg_results_uddg_with_ad.html", "keyboard", 10, "The 7 Best Mech", "www.rtings.com"),
    (
        "bing",
        "bing_rss_results.xml",
        "HTTP 429 Retry-After header RFC 6585 semantics",
        5,
        "RFC 6585",
        "www.rfc-editor.org",
    ),
    (
        "bing",
        "bing_rss_zh_dates.xml",
        "DeepSeek Harness 插件",
        2,
        "DeepSeek Harness 插件推荐",
        "blog.csdn.net",
    ),
    (
        "bing-html",
        "bing_html_ck_links.html",
        "Microsoft wikipedia",
        10,
        "Microsoft - Wiki",
        "en.wikipedia.org",
    ),
    (
        "bing-html",
        "bing_html_2026_layout.html",
        "how to read file in JS",
        1,
        "How to read a local",
        "test.test",
    ),
    (
        "google",
        "google_rendered_results.html",
        "react github",
        8,
        "facebook/react: The library",
        "github.com",
    ),
    ("exa-free", "exa_mcp_search.sse", "async rust", 3, "7. Executors and Runtimes", "microsoft.github.io"),
    ("exa", "exa_api_search.json", "go errors", 3, "Error handling and Go", "go.dev"),
    ("searxng", "searxng_search.json", "open source search", 18, "Home - OpenSearch", "opensearch.org"),
    ("tavily", "tavily_search.json", "pydantic ai", 5, "Pydantic AI: Agent Framework", "medium.com"),
    ("brave", "brave_search.json", "laravel", 17, "Laravel - The PHP Framework", "laravel.com"),
    ("firecrawl", "firecrawl_search.json", "polyweb", 1, "ELIXIR POLYWEB", "www.youtube.com"),
    ("bocha", "bocha_search.json", "Redis", 1, "Redis 集群模式", "www.php.cn"),
]
FAILURES = [
    ("duckduckgo", "ddg_challenge.html", 200, "blocked"),
    ("duckduckgo", "ddg_challenge.html", 202, "blocked"),
    ("bing", "bing_rss_unrelated.xml", 200, "blocked"),
    ("google", "google_js_wall.html", 200, "blocked"),
    ("google", "google_captcha.html", 200, "blocked"),
    ("exa-free", "exa_mcp_rate_limited_200.sse", 200, "quota"),
    ("exa", "exa_api_bad_key.exchange.json", None, "auth"),
    ("tavily", "tavily_keyless_cap.exchange.json", None, "quota"),
    ("tavily", "tavily_no_key.exchange.json", None, "auth"),
    ("brave", "brave_bad_key.exchange.json", None, "auth"),
    ("bocha", "bocha_no_balance.exchange.json", None, "quota"),
    *((id, "cloudflare_challenge.html", 403, "blocked") for id in ("exa-free", "exa", "searxng")),
    *((id, "cloudflare_challenge.html", 200, "blocked") for id in ("tavily", "duckduckgo", "bing-html")),
]


@pytest.fixture
def serve(shared, services):
    def serve(id, name, status=200):
        body = (shared / "captures" / name).read_bytes()
        if name.endswith(".exchange.json"):
            exchange = json.loads(body)
            reply = {"status": exchange["status"], "headers": exchange["headers"], "json": exchange["body"]}
        else:
            reply = {"status": status, "body": body}
        keyed = id in ("exa", "tavily", "brave", "bocha")
        no_browser = {"programs.chromium": str(services.store / "missing")}
        services.configure(no_browser | ({f"backends.{id}.api_key": KEY} if keyed else {}), searxng=True)
        services.play(id, reply)

    return serve


@pytest.mark.parametrize(("id", "name", "query", "count", "title", "host"), SUCCESSES)
async def test_recorded_results_are_read(serve, services, id, name, query, count, title, host):
    serve(id, name)

    result = await search(services.call(), query, backend=id, limit=20)

    assert len(result.hits) == count
    assert result.hits[0].title.startswith(title)
    assert urlsplit(result.hits[0].url).hostname == host
    assert result.hits[0].snippet
    assert not any("<strong>" in hit.snippet or hit.snippet.startswith("WEB") for hit in result.hits)


@pytest.mark.parametrize(("id", "name", "status", "kind"), FAILURES)
async def test_recorded_failures_are_classed(serve, services, id, name, status, kind):
    serve(id, name, status)

    with pytest.raises(ForageError) as raised:
        await search(services.call(), "安装 nginx debian 12", backend=id)

    assert raised.value.kind == kind
    assert "x402" not in str(raised.value)


def test_bing_parses_ten_results_before_they_are_judged(shared):
    captures = shared / "captures"
    assert len(bing.parse_page((captures / "bing_html_2026_layout.html").read_text("utf-8"))) == 10
    assert len(bing.parse_feed((captures / "bing_rss_unrelated.xml").read_text("utf-8"))) == 10


async def test_only_exas_third_record_has_a_date(serve, services):
    serve("exa-free", "exa_mcp_search.sse")
    result = await search(services.call(), "async rust", backend="exa-free")
    assert [hit.date for hit in result.hits] == ["", "", "2024-02-21"]
