import pytest

from forage.sitesearch.mirrors import Mirrors

ROOT = "https://docs.example/"


@pytest.mark.parametrize(
    ("pages", "left_out"),
    [
        ("docs/a docs/b docs/next/a docs/1.x/a docs/1.x/gone", "docs/next/a docs/1.x/a docs/1.x/gone"),
        ("docs/2.9/a docs/2.10/a docs/nightly/a", "docs/2.9/a docs/nightly/a"),
        ("d/15/a d/15/b d/15/c d/current/a d/current/b d/current/c", "d/15/a d/15/b d/15/c"),
        ("guide/en/a guide/fr/a guide/pt-BR/a", "guide/fr/a guide/pt-BR/a"),
        ("a a?hl=zh-cn b?x=1 b?x=1&hl=fr c?hl=fr", "a?hl=zh-cn b?x=1&hl=fr c?hl=fr"),
        ("a.en b.en c.en a.fr b.fr c.fr", "a.fr b.fr c.fr"),
        ("CA CA.pl", ""),
        ("a?lang=de b?lang=de", ""),
        ("json/from_str json/Reader json/de/from_str json/de/Reader json/de/Read json/de/IoRead", ""),
        ("book/1/intro book/1/end book/1/sum book/2/intro book/2/end book/2/sum", ""),
        ("d/install d/testing d/dev/install d/dev/testing d/dev/style", ""),
        ("releases/1.0/notes releases/2.0/notes", ""),
    ],
)
def test_an_edition_is_known_by_the_pages_that_it_repeats(pages, left_out):
    mirrors = Mirrors(ROOT, ROOT, ())
    mirrors.notice(ROOT + page for page in pages.split())
    assert [page for page in pages.split() if mirrors.holds(ROOT + page)] == left_out.split()


def test_the_edition_of_the_first_page_is_the_one_wanted():
    mirrors = Mirrors(ROOT, f"{ROOT}a?hl=fr", ())
    mirrors.notice(f"{ROOT}a{query}" for query in ("?hl=en", "?hl=fr"))
    assert mirrors.marks == {"hl=en"}


def test_a_generators_own_index_lists_one_version():
    mirrors = Mirrors(ROOT, ROOT, ())
    mirrors.notice((ROOT + page for page in ("api/v1/a", "api/v2/a", "b", "fr/b")), one_version=True)
    assert mirrors.marks == {f"{ROOT}fr/"}


async def test_a_version_that_was_read_before_it_was_known_is_dropped(keep, client, docs):
    docs.page("/docs/1.0/fuel.html", "Fuel", "The lantern burns oil.", links=["wicks.html", "/way.html"])
    docs.page("/docs/1.0/wicks.html", "Wicks", "The lantern has a wick.")
    docs.page("/way.html", "Way", links=["docs/fuel.html"])
    docs.page("/docs/fuel.html", "Fuel", "The lantern burns gas.", links=["1.0/fuel.html", "1.0/more.html"])
    site = docs.page("/", "Start", links=["docs/1.0/fuel.html"])
    for _ in range(2):
        await keep(site)
        text = (await client.search("lantern", site=site)).text
        assert "burns gas" in text and "/1.0/" not in text
    assert "/docs/1.0/more.html" not in docs.asked()


async def test_a_sitemaps_other_editions_are_never_requested(keep, docs, web):
    pages = [f"/docs/{each}{name}.html" for each in ("", "next/", "2.x/") for name in ("api", "retries")]
    listed = "".join(f"<url><loc>{docs.url(page)}</loc></url>" for page in [*pages, f"{pages[0]}?hl=ja"])
    web.reply("/sitemap.xml", f"<urlset>{listed}</urlset>", type="application/xml")
    docs.manual()
    await keep(docs.page("/", "Start"))
    assert sorted(path for path in docs.asked() if path.startswith("/docs/")) == pages[:2]
