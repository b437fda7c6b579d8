import re
from pathlib import Path

import pytest

from forage import ForageError, tools
from forage.sitesearch import scope
from tests.sitesearch.conftest import FILLER
from tests.support.web import Web

QUESTION = "retry a failed job with growing delays"


async def test_a_first_question_is_answered_in_the_pages_own_words(client, docs):
    site = docs.manual(others=60)
    result = await client.search(QUESTION, site=site)

    assert "job(retry_backoff=True)\n\tindented" in result.text
    assert (result.backend, result.hits[0].url) == ("site", f"{site}retries.html#backoff")
    assert len(docs.asked()) <= 15
    assert re.search(r"Read \d+ of the 64 pages known", result.text)


async def test_cited_lines_are_those_of_a_snapshot_that_read_opens(client, docs):
    result = await client.search(QUESTION, site=docs.manual())
    first, last = map(int, re.search(r"\[lines (\d+)-(\d+)", result.text).groups())

    opened = await client.read(result.hits[0].id, section="Backoff")
    assert "retry_backoff" in opened.text
    assert "\n".join(Path(opened.path).read_text().split("\n")[first - 1 : last]) in result.text
    assert (await client.read(result.hits[0].url)).id == result.hits[0].id


async def test_a_later_question_goes_on_from_the_pages_read(client, docs):
    site = docs.manual(others=60)
    await client.search(QUESTION, site=site)
    before = docs.asked()
    assert "Note 57" in (await client.search("note 57", site=site)).text
    assert not set(docs.asked()) & set(before)


@pytest.mark.parametrize("symbol", ["queue.timeout", "`queue.timeout()`", "queue::timeout"])
async def test_a_symbols_own_entry_comes_before_its_mentions(client, docs, symbol):
    result = await client.search(symbol, site=docs.manual())
    assert result.hits[0].url.endswith("api.html#queue.timeout")
    assert "Seconds before a job is given up." in result.text[:400]


@pytest.mark.parametrize("budget", [500, 900, 6000])
async def test_a_reply_keeps_to_its_budget_and_still_quotes(client, docs, budget):
    body = "".join(
        f"<h2>Part {n}</h2><p>{f'A lantern number {n} burns oil for {n} hours. ' * 20}</p>" for n in range(40)
    )
    result = await client.search("lantern oil", site=docs.page("/", "Lamps", body), max_chars=budget)
    assert len(result.text) <= budget
    assert "burns oil" in result.text


@pytest.mark.parametrize("question", ['retry "OR NEAR( * backoff -', "??? 重试", "body: retry AND"])
async def test_a_question_is_never_query_syntax(client, docs, question):
    assert "pages of" in (await client.search(question, site=docs.manual())).text


async def test_other_scripts_are_found(client, docs):
    docs.page("/a.html", "超时", "任务失败以后会自动重试三次。")
    docs.page("/b.html", "Größen", "Die Puffergröße lässt sich ändern.")
    site = docs.page("/", "Start", links=["a.html", "b.html"])
    assert "自动重试" in (await client.search("如何重试任务", site=site)).text
    assert "lässt sich ändern" in (await client.search("Puffergröße", site=site)).text


async def test_queries_share_one_reading(call, docs):
    site = docs.manual()
    outcome = await tools.run(call(), "web_search", {"queries": [QUESTION, "pool.timeout"], "site": site})
    assert "retry_backoff" in outcome.text and "For a connection." in outcome.text
    assert len(paths := docs.asked()) == len(set(paths))


async def test_nothing_found_is_said(client, docs):
    result = await client.search("zeppelin", site=docs.manual(), recency="day")
    assert result.hits == ()
    assert "Nothing matches" in result.text and "`recency` had no effect" in result.text


async def test_an_old_page_is_revalidated_before_it_is_quoted(client, docs, configure):
    site = docs.manual()
    await client.search(QUESTION, site=site)
    configure({"fetch.reuse_seconds": 0})
    docs.page("/docs/retries.html", "Retrying", "To retry a failed job, set new_backoff.")
    text = (await client.search(QUESTION, site=site)).text
    assert "new_backoff" in text and "retry_backoff" not in text


async def test_a_redirect_to_an_edition_bounds_the_site(client, docs, web):
    docs.manual("/en/2.1/")
    docs.page("/en/2.1/", "Queue", links=["retries.html", "/en/3.0/retries.html", "/de/2.1/", "/blog/"])
    result = await client.search(QUESTION, site=web.redirect("/", "/en/2.1/"))
    assert "retry_backoff" in result.text
    assert not [path for path in docs.asked() if re.match("/(en/3|de|blog)", path)]


async def test_editions_inside_the_folder_are_left_out(client, docs):
    docs.manual()
    site = docs.page(
        "/docs/", "Queue", links=["retries.html", "api.html", "timeouts.html", "1.x/", "fr/", "io/"]
    )
    await client.search(QUESTION, site=site)
    assert [path for path in docs.asked() if path.endswith("/")] == ["/docs/", "/docs/io/"]


@pytest.mark.parametrize("offered", ["en de ja", "en-US ro-RO el-GR lt-LT hr-hr", "current 15 9.6 14 13"])
async def test_a_page_that_only_offers_editions_leads_to_one(client, docs, offered):
    folders = [f"/{name}/" for name in offered.split()]
    docs.manual(folders[0])
    result = await client.search(QUESTION, site=docs.page("/", "Choose", links=folders))
    assert f"of {docs.url(folders[0])}" in result.text


async def test_a_row_of_a_table_of_contents_is_not_quoted(client, docs):
    docs.page("/mail.html", "Setting up mail", "Edit the aliases.")
    contents = "<h2>1. Services</h2><p>What a server offers.</p><h2>2. Mail</h2><p>" + "On relays. " * 30
    site = docs.page("/", "Book", f"{contents}</p><ul><li><a href=mail.html>Setting up mail</a></ul>")
    assert "[Setting up mail]" not in (await client.search("set up mail", site=site)).text


async def test_a_pages_own_index_and_the_anchors_of_its_menus_are_no_answer(client, docs):
    rows = "".join(
        f"<tr><td>read.{kind}</td><td>Files</td></tr>" for kind in ["csv", "csv2", "dbf", "dta", "ftable"]
    )
    index = f"<h2>Function index</h2><table><tr><th>Entry</th><th>Section</th></tr>{rows}</table>"
    site = docs.page("/", "<a id=menu></a>Data", f"<p>A csv file is read a line at a time.</p>{index}")
    result = await client.search("read csv", site=site)
    assert result.hits[0].url == site and "read.dbf" not in result.text


@pytest.mark.parametrize(
    ("asked", "reached", "links", "root"),
    [
        ("/en/2.1/intro.html", "", [], "/en/2.1/"),
        ("/en/2.1", "", [], "/en/2.1/"),
        ("/learn", "", ["/learn/state"], "/learn/"),
        ("/docs/intro", "", ["/docs/other"], "/docs/"),
        ("/docs", "/docs/", [], "/docs/"),
        ("/docs/", "/docs/start/install", [], "/docs/"),
        ("/docs/", "/docs/current/index.html", [], "/docs/current/"),
        ("/", "/3/", [], "/3/"),
        ("/old/", "/new/page.html", [], "/new/"),
    ],
)
def test_the_root_of_a_site(asked, reached, links, root):
    origin = "https://docs.example"
    found = scope.root_of(origin + asked, origin + (reached or asked), [origin + link for link in links])
    assert found == origin + root


@pytest.mark.parametrize(
    ("site", "kind"),
    [
        ("celery", "bad_request"),
        ("gem:rails", "bad_request"),
        ("pypi:../x", "bad_request"),
        ("/etc", "refused"),
    ],
)
async def test_what_is_no_site_is_refused_with_the_way_to_write_one(client, site, kind):
    with pytest.raises(ForageError) as raised:
        await client.search(QUESTION, site=site)
    assert raised.value.kind == kind and raised.value.hint


async def test_a_site_that_is_not_there_is_an_error_and_leaves_nothing(client, call, web):
    with pytest.raises(ForageError) as raised:
        await client.search(QUESTION, site=web.url("/nowhere/"))
    assert raised.value.kind == "not_found"
    assert call().store.sites() == []


async def test_the_guard_and_the_policy_hold(client, docs, configure):
    site = docs.manual()
    await client.search(QUESTION, site=site)
    docs.asked()
    for change in (
        {"network.deny_domains": ["127.0.0.1"]},
        {"network.deny_domains": [], "network.allow_private": []},
    ):
        configure(change)
        with pytest.raises(ForageError) as raised:
            await client.search(QUESTION, site=site)
        assert raised.value.kind == "refused"
    assert docs.asked() == []


async def test_no_other_origin_is_contacted(client, docs, web):
    with Web() as other:
        web.redirect("/docs/away.html", other.url("/docs/away.html"))
        web.reply("/robots.txt", f"Sitemap: {other.url('/sitemap.xml')}", type="text/plain")
        await client.search(
            "away", site=docs.page("/docs/", "Queue", links=["away.html", other.url("/docs/")])
        )
        assert other.requests == []


async def test_a_docsify_site_is_read_from_its_markdown(client, web):
    shell = (
        '<!doctype html><html><body><div id="app"></div><script>window.$docsify={loadSidebar: true}</script>'
        '<script src="lib/docsify.min.js"></script></body></html>'
    )
    files = {
        "README.md": "# Queue\n\nA small queue.",
        "_sidebar.md": "- [Home](/)\n- [Retrying](guide/retries.md)\n- [Secret](hidden.md)",
        "guide/retries.md": "# Retrying\n\nTo retry a failed job, set `retry_backoff`. See [more](more).",
        "more.md": "# More\n\nJitter spreads the delays.",
    }
    for name, text in files.items():
        web.reply(f"/{name}", text, type="text/markdown")
    web.reply("/robots.txt", "User-agent: *\nDisallow: /hidden.md", type="text/plain")
    result = await client.search(QUESTION, site=web.reply("/", shell))
    assert result.hits[0].url == web.url("/#/guide/retries")
    assert "retry_backoff" in result.text
    assert "Jitter spreads" in (await client.search("jitter", site=web.url("/#/guide/retries"))).text
    assert not web.seen("/hidden.md")


async def test_a_missing_page_gets_the_nearest_real_ones(client, docs, web):
    pages = [docs.url(f"/docs/{name}.html") for name in ("guide/retries", "timeouts", "api")]
    web.reply("/sitemap.xml", f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in pages)}</urlset>")
    with pytest.raises(ForageError) as raised:
        await client.fetch(docs.url("/docs/retry.html"))
    assert raised.value.kind == "not_found"
    assert raised.value.hint == f"The site's nearest pages: {pages[0]}"
    with pytest.raises(ForageError) as raised:
        await client.fetch(docs.url("/docs/zeppelin.html"))
    assert "nearest" not in raised.value.hint


async def test_without_its_model_a_site_is_ranked_by_words(client, docs, configure):
    configure({"sites.model": True})
    text = (await client.search("retry a job in the library", site=docs.manual())).text
    assert "retry_backoff" in text and "Ranked by words alone" in text


async def test_a_title_of_several_words_opens_its_page(client, docs):
    docs.page(
        "/a.html", "ALTER TABLE", f"<p>It changes a definition.</p><h2>More</h2><p>{'alter table ' * 9}</p>"
    )
    text = (await client.search("alter table", site=docs.page("/", "SQL", links=["a.html"]))).text
    assert "It changes a definition." in text[:200]


@pytest.mark.parametrize("symbol", ["lists:foldl", "lists.foldl"])
async def test_a_symbol_is_looked_for_on_the_page_of_its_module(client, docs, symbol):
    modules = {f"lib/m{number}.html": f"foldl lists {number}" for number in range(60)}
    for path in modules:
        docs.page(f"/{path}", path, f"Like lists:foldl, but for {path}.")
    entry = f'<p>{FILLER}</p><dl><dt id="foldl"><code>foldl(Fun, Acc)</code></dt><dd>From the left.</dd></dl>'
    docs.page("/lib/std/lists.html", "lists", entry)
    docs.page("/man_index.html", "Modules", links={**modules, "lib/std/lists.html": "Sequences"})
    site = docs.page("/", "Start", links={**modules, "man_index.html": "Modules"})

    assert (await client.search(symbol, site=site)).hits[0].url.endswith("/lib/std/lists.html#foldl")
    assert len(docs.asked()) < 10
