import asyncio
import threading
import time
from pathlib import Path

import pytest

from forage import ForageError
from forage.service import site_keeping
from tests.support.web import Response

QUESTION = "retry a failed job with growing delays"


def test_a_site_is_added_listed_asked_refreshed_and_removed(forage, docs, real_pool):
    site = docs.manual(others=3)
    assert forage("site", "add", site).out.startswith(f"Kept {site}: 7 pages")
    assert forage("site", "list").out.split("\t")[:2] == [site, "7"]
    docs.asked()
    assert "retry_backoff" in forage("search", QUESTION, "--site", site).out
    assert docs.asked() == []
    assert [entry["kind"] for entry in forage("store", "list", "--json").json["entries"]] == ["search"]
    assert forage("site", "rm", site).code == 0
    assert forage("site", "list", "--json").json == {"sites": []}
    assert forage("site", "rm", site).code == 1


async def test_a_refresh_downloads_what_changed_and_drops_what_went(keep, call, client, docs, web):
    site = docs.manual(others=3)
    await keep(site)
    docs.page("/docs/note0.html", "Note 0", "Now about zeppelins.", links=["new.html"])
    docs.page("/docs/new.html", "New", "About balloons.")
    web.reply("/docs/retries.html", status=404)
    web.reply("/docs/api.html", status=500)
    docs.asked()

    kept = await site_keeping.refresh(call(), site)
    assert (kept.changed, kept.site.pages) == (3, 7)
    assert web.seen("/docs/note1.html")[0].headers["If-None-Match"]
    text = (await client.search("zeppelins balloons retry_backoff connection", site=site)).text
    assert "about zeppelins" in text and "About balloons" in text and "For a connection" in text
    assert "growing delays" not in text
    assert len(list(kept.site.path.glob("pages/*.md"))) == 7


async def test_a_kept_site_answers_offline_and_says_so(keep, client, docs, configure):
    site = docs.manual()
    await keep(site)
    docs.web.close()
    configure({"fetch.reuse_seconds": 0})
    text = (await client.search(QUESTION, site=site)).text
    assert "retry_backoff" in text and "could not be reached" in text


async def test_a_folder_of_a_kept_site_is_asked_alone(keep, client, docs):
    docs.page("/a/x.html", "Old", "The lantern burns oil.")
    docs.page("/b/x.html", "New", "The lantern burns gas.")
    await keep(docs.page("/", "All", links=["a/x.html", "b/x.html"]))
    docs.asked()
    text = (await client.search("lantern", site=docs.url("/b/"))).text
    assert "burns gas" in text and "burns oil" not in text
    assert docs.asked() == []


async def test_robots_are_obeyed_across_redirects_too(keep, docs, web):
    web.reply("/robots.txt", "User-agent: *\nDisallow: /docs/private", type="text/plain")
    web.redirect("/docs/moved.html", "/docs/private/b.html")
    kept = await keep(docs.page("/docs/", "Queue", links=["private/a.html", "moved.html"]))
    assert not [path for path in docs.asked() if "private" in path]
    assert "robots.txt" in " ".join(kept.notes)


@pytest.mark.parametrize(
    ("robots", "kind"),
    [(Response("User-agent: forage\nDisallow: /"), "blocked"), (Response(status=500), "transient")],
)
async def test_a_site_that_keeps_crawlers_out_is_left_alone(keep, docs, web, robots, kind):
    web.route("/robots.txt", lambda request: robots)
    with pytest.raises(ForageError) as raised:
        await keep(docs.manual())
    assert (raised.value.kind, docs.asked()) == (kind, ["/robots.txt"])


async def test_at_most_four_requests_are_in_flight(keep, docs, web):
    busy, most, lock = [], [], threading.Lock()

    def slowly(request):
        with lock:
            busy.append(1)
            most.append(len(busy))
        time.sleep(0.03)
        with lock:
            busy.pop()
        return Response(f"<h1>{request.path}</h1><p>A page of its own.</p>")

    sites = [docs.page(f"/{n}/", "Queue", links=[f"p{n}.html" for n in range(12)]) for n in "ab"]
    web.route("/a/p*", slowly)
    web.route("/b/p*", slowly)
    await asyncio.gather(*map(keep, sites))
    assert max(most) == 4


async def test_retry_after_is_waited_for_or_ends_the_run(keep, docs, web):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        return (
            Response("<h1>Late</h1><p>At last.</p>")
            if times[1:]
            else Response("", 429, {"Retry-After": "0.3"})
        )

    web.route("/a/late.html", busy_once)
    assert (await keep(docs.page("/a/", "A", links=["late.html"]))).site.pages == 2
    assert times[1] - times[0] >= 0.3

    web.reply("/b/late.html", status=503, headers={"Retry-After": "3600"})
    kept = await keep(docs.page("/b/", "B", links=["late.html"]))
    assert "3600 s" in kept.stopped and kept.site.unread == 1
    assert len(web.seen("/b/late.html")) == 1


TRAPS = {
    "calendar": ("cal/2024/01/", lambda n: [f"/t/cal/{2024 + n}/{month:02}/" for month in range(1, 13)]),
    "query": ("list?page=0", lambda n: [f"?page={n}", f"?page={n}&sort=a", f"?session={n}x"]),
    "session": ("a;jsessionid=0", lambda n: [f"/t/{name};jsessionid={chr(97 + n % 26)}{n}" for name in "ab"]),
    "folders": ("deep/", lambda n: ["deep/"]),
    "chain": ("page/0", lambda n: [f"/t/page/{n}"]),
}


@pytest.mark.parametrize("trap", TRAPS)
async def test_endless_addresses_end_quickly(keep, docs, web, trap):
    first, onward = TRAPS[trap]

    def endless(request):
        links = "".join(f'<a href="{link}">on</a> ' for link in onward(len(web.requests)))
        return Response(f"<h1>Day {len(web.requests)}</h1><p>There is nothing here.</p>{links}")

    web.route("/t/*", endless)
    for name in ("llms.txt", "sitemap.xml"):
        web.reply(f"/t/{name}", status=404)
    web.redirect("/t/ping", "/t/pong")
    web.redirect("/t/pong", "/t/ping")
    kept = await keep(docs.page("/t/", "Start", links=[first, "ping"]))
    assert (kept.stopped, kept.site.unread) == ("", 0)
    assert len(web.requests) < 40


async def test_a_limit_is_named_and_the_next_run_goes_on(keep, docs, configure):
    site = docs.manual(others=10)
    configure({"sites.max_pages": 5})
    kept = await keep(site)
    assert (kept.site.pages, kept.site.unread) == (5, 9) and "sites.max_pages" in kept.stopped
    before = docs.asked()
    configure({"sites.max_pages": None})
    assert (await keep(site)).site.pages == 14
    assert not [path for path in docs.asked() if path in before and path.endswith(".html")]


async def test_an_interrupted_run_loses_nothing(keep, call, docs, web):
    site = docs.manual(others=10)
    web.route("/docs/note9.html", lambda request: web.stopping.wait() and None)
    run = asyncio.ensure_future(keep(site))
    while not web.seen("/docs/note9.html"):
        await asyncio.sleep(0.02)
    await asyncio.sleep(0.3)
    run.cancel()
    await asyncio.gather(run, return_exceptions=True)
    [stored] = site_keeping.kept_sites(call())
    assert stored.pages >= 9 and stored.pages + stored.unread == 14
    docs.page("/docs/note9.html", "Note 9")
    docs.asked()
    assert (await keep(site)).site.pages == 14
    assert len([path for path in docs.asked() if path.endswith(".html")]) == stored.unread


@pytest.mark.parametrize("damaged", ["index.sqlite", "pages/*.md"])
async def test_damage_is_mended_from_the_site(keep, client, docs, damaged):
    site = docs.manual()
    for file in (await keep(site)).site.path.glob(damaged):
        file.write_text("not what was written " * 100)
    assert "retry_backoff" in (await client.search(QUESTION, site=site)).text


async def test_pruning_takes_asked_sites_and_spares_kept_ones(keep, call, client, docs):
    kept, asked = docs.manual("/a/"), docs.manual("/b/")
    await keep(kept)
    await client.search(QUESTION, site=asked)
    store = call().store
    assert [entry.url for entry in store.prune(older_than=0) if entry.kind == "site"] == [asked]
    assert [entry.url for entry in store.prune(older_than=0, kinds=("site",))] == [kept]


def test_a_local_folder_is_kept_from_the_command_line_alone(forage):
    folder = Path("my docs")
    (folder / "guide").mkdir(parents=True)
    (folder / "guide/é#1.md").write_bytes("\ufeff# Lamps\r\n\r\nThe lantern burns oil.\r\n".encode())
    (folder / "wicks.html").write_text("<title>Wicks</title><h1>Wicks</h1><p>Trim the wick daily.</p>")
    (folder / ".env").write_text("lantern=secret")

    assert forage("search", "lantern", "--site", "./my docs", "--json").json["error"]["kind"] == "refused"
    assert ": 2 pages" in forage("site", "add", folder).out
    assert "The lantern burns oil." in forage("search", "lantern", "--site", folder).out
    (folder / "wicks.html").write_text("<title>Wicks</title><h1>Wicks</h1><p>Trim the wick weekly now.</p>")
    assert "weekly" in forage("search", "trim the wick", "--site", folder.resolve()).out
    assert forage("site", "rm", folder).code == 0 and (folder / "wicks.html").exists()
    assert forage("site", "add", "./missing").code == 1


async def test_a_page_that_moved_is_not_taken_for_a_copy_of_itself(keep, call, client, docs, web):
    docs.page("/old.html", "Fuel", "The lantern burns oil.")
    await keep(site := docs.page("/", "Start", links=["old.html"]))
    docs.page("/new.html", "Fuel", "The lantern burns oil.")
    docs.page("/", "Start", links=["new.html"])
    web.route("/old.html", lambda request: time.sleep(0.2) or Response(status=404))
    await site_keeping.refresh(call(), site)
    assert [hit.url for hit in (await client.search("lantern", site=site)).hits] == [docs.url("/new.html")]


def test_a_local_folder_keeps_its_languages(forage):
    for language in ("en", "fr"):
        Path("docs", language).mkdir(parents=True)
        Path("docs", language, "a.md").write_text(f"# Lamp\n\nThe lantern, in {language}.")
    assert ": 2 pages" in forage("site", "add", "docs").out
    assert "in fr" not in forage("search", "lantern", "--site", "docs/en").out


WALL = "<title>Just a moment...</title><div id='challenge-running'>Checking your browser.</div>"


@pytest.mark.parametrize("status", [200, 403, 503])
async def test_a_bot_wall_ends_the_run_and_leaves_the_pages_for_the_next(keep, docs, web, status):
    # Only walls, since a good page that is read late starts the count of failures anew.
    walls = [web.reply(f"/docs/note{number}.html", WALL, status=status) for number in range(30)]
    site = docs.page("/docs/", "Queue", links=walls)
    kept = await keep(site)
    assert "bot wall" in kept.stopped and kept.site.unread == 30
    assert len([path for path in docs.asked() if "note" in path]) < 16


@pytest.mark.parametrize(
    "instead",
    [
        WALL,
        "<title>Sign in</title><form><input type=password></form>",
        "<div id=root></div><script src=a.js>",
    ],
    ids=["wall", "login", "shell"],
)
async def test_a_refresh_keeps_the_copy_of_a_page_that_is_withheld(keep, call, docs, web, configure, instead):
    configure({"fetch.render": "never"})
    await keep(site := docs.manual())
    web.reply("/docs/retries.html", instead)
    kept = await site_keeping.refresh(call(), site)
    assert (kept.site.pages, kept.changed) == (4, 0) and "retries.html" in " ".join(kept.notes)


@pytest.mark.parametrize(
    "reply",
    [Response(status=404), Response("<h1>Down for maintenance</h1><p>We will be back in an hour.</p>")],
)
async def test_a_site_that_is_down_does_not_empty_its_copy(keep, call, docs, web, reply):
    await keep(site := docs.manual())
    for page in ("", "retries.html", "timeouts.html", "api.html"):
        web.route(f"/docs/{page}", lambda request: reply)
    with pytest.raises(ForageError, match="left as they are"):
        await site_keeping.refresh(call(), site)
    assert [stored.pages for stored in site_keeping.kept_sites(call())] == [4]


async def test_a_page_that_only_says_that_it_is_missing_is_not_kept(keep, docs):
    docs.page("/gone.html", "Page not found", "<p>Try the search, or go back.</p>")
    assert (await keep(docs.page("/", "Start", links=["gone.html"]))).site.pages == 1


@pytest.mark.parametrize(
    ("html", "is_linked", "death"),
    [
        ("fuel.html", True, "404"),
        ("fuel/", True, "apology"),
        ("fuel", False, "redirect"),
        ("fuel.html", False, "home page"),
        ("fuel/", False, "404"),
    ],
)
async def test_a_page_whose_markdown_is_dead_is_read_as_html(
    keep, call, client, docs, web, html, is_linked, death
):
    site = docs.page("/d/", "Lamps", links=[html] * is_linked)
    web.reply("/d/llms.txt", "# Lamps\n\n- [Fuel](fuel.md)\n- [Wicks](wicks.md)\n")
    web.reply("/d/wicks.md", "# Wicks\n\nTrim them.", headers={"Content-Type": "text/markdown"})
    docs.page(f"/d/{html}", "Fuel", "A lantern burns paraffin.")
    if death == "apology":
        web.reply("/d/fuel.md", "<h1>Page not found</h1>")
    elif death == "redirect":
        web.redirect("/d/fuel.md", "/d/")
    elif death == "home page":
        docs.page("/d/fuel.md", "Lamps")

    kept = await keep(site)
    assert (kept.site.pages, kept.notes) == (3, ())
    assert [path for path in docs.asked() if "wicks" in path] == ["/d/wicks.md"]
    assert (await client.search("paraffin", site=site)).hits[0].url.startswith(site + html)
    assert (await site_keeping.refresh(call(), site)).changed == 0
