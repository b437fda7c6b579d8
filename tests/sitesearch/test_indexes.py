"""Each index leads to a page that no link does. The files are written from their generators' output."""

import gzip
import json
import zlib

import pytest

from forage.sitesearch import indexes

SPHINX = '<script src="_static/documentation_options.js"></script>'
DOCUSAURUS = '<meta name="generator" content="Docusaurus v3"><link href="/d/assets/css/s.css">'
MDBOOK = '<script>var path_to_root = "";</script>'
TEXT = "The lantern burns oil"
INVENTORY = b"# Sphinx inventory version 2\n# Project: x\n# Version: 1\n# zlib\n" + zlib.compress(
    b"lamps.lantern py:function 1 found.html#$ -\n"
)
BOOK = json.dumps(
    {
        "doc_urls": ["found.html#it's"],
        "index": {"documentStore": {"docs": {"0": {"title": "T", "breadcrumbs": "T", "body": TEXT}}}},
    }
)
TERMS = {"docnames": ["found"], "titles": ["T"], "terms": {"lantern": 0, "oil": [0]}, "titleterms": {}}
# By index and variant: the first page's head, the files, and the page that they lead to.
CASES = {
    "sphinx": (SPHINX, {"searchindex.js": f"Search.setIndex({json.dumps(TERMS)})"}, "found.html"),
    "sphinx old": (
        SPHINX,
        {"searchindex.js": 'set({docnames:["found"],titles:["a,b:"],terms:{lantern:0},titleterms:{}})'},
        "found.html",
    ),
    "sphinx folders": (
        f'{SPHINX}<link rel="search" href="search/">',
        {"searchindex.js": f"Search.setIndex({json.dumps(TERMS)})"},
        "found/",
    ),
    "inventory": (SPHINX, {"objects.inv": INVENTORY}, "found.html"),
    "mkdocs": (
        '<script id="__config" type="application/json">{"base": "."}</script>',
        {
            "search/search_index.json": json.dumps(
                {"docs": [{"location": "found/", "title": "T", "text": TEXT}]}
            )
        },
        "found/",
    ),
    "mdbook": (MDBOOK, {"searchindex.js": f"Object.assign(window.search, {BOOK});"}, "found.html"),
    "mdbook new": (
        MDBOOK,
        {"searchindex.js": "window.search = JSON.parse('" + BOOK.replace("'", "\\'") + "');"},
        "found.html",
    ),
    "docusaurus": (
        DOCUSAURUS,
        {"search-index.json": json.dumps([{"documents": [{"t": TEXT, "u": "/d/found"}]}])},
        "found",
    ),
    "docusaurus lunr": (
        DOCUSAURUS,
        {
            "search-doc.json": json.dumps(
                {"searchDocs": [{"title": "T", "content": TEXT, "url": "/d/found#a"}]}
            )
        },
        "found",
    ),
    "rustdoc": (
        '<meta name="rustdoc-vars" data-root-path="../" data-current-crate="d">',
        {"all.html": '<ul><li><a href="oil/fn.lantern.html">oil::<wbr>lantern</a></li></ul>'},
        "oil/fn.lantern.html",
    ),
    "javadoc": (
        '<script>var pathtoroot = "./";</script>',
        {
            "package-search-index.js": 'packageSearchIndex = [{"m":"base","l":"org.x"}];update();',
            "member-search-index.js": 'memberSearchIndex = [{"p":"org.x","c":"Lamp","l":"lantern()"}];',
        },
        "base/org/x/Lamp.html",
    ),
    "doxygen": (
        '<script src="search/searchdata.js"></script>',
        {
            "search/searchdata.js": 'var indexSectionsWithContent =\n{\n  0: "al"\n};',
            "search/all_1.js": "var searchData=\n[\n  ['lantern_0',['lantern',['../found.html#a',1,'']]]\n];",
        },
        "found.html",
    ),
    "llms": ("", {"llms.txt": f"# Lamps\n\n- [Fuel](found.md): {TEXT}\n"}, "found.md"),
    "llms full": (
        "",
        {
            "llms.txt": "# Lamps\n",
            "llms-full.txt": f"# A\nSource: /d/a\n\n# T\nSource: /d/found\n\n{TEXT}",
        },
        "found",
    ),
    "sitemap": (
        "",
        {
            "sitemap.xml": "<sitemapindex><sitemap><loc>/d/more.xml.gz</loc></sitemap></sitemapindex>",
            "more.xml.gz": gzip.compress(b"<urlset><url><loc>/d/lantern.html</loc></url></urlset>"),
        },
        "lantern.html",
    ),
}


def test_every_index_has_a_case():
    assert {case.split()[0] for case in CASES} == set(indexes.catalog())


@pytest.mark.parametrize("case", CASES)
async def test_an_index_leads_to_the_page(client, docs, web, case):
    head, files, page = CASES[case]
    for name, content in files.items():
        web.reply(f"/d/{name}", content, type="application/octet-stream")
    docs.page(f"/d/{page}", "Fuel", f"{TEXT}.")
    site = docs.page("/d/", "Start", head=head, links=[f"note{n}.html" for n in range(40)])
    result = await client.search("lantern", site=site)
    assert result.hits[0].url.startswith(site + page)
    # It is the first to be read: after it come only the pages that links lead to.
    assert next(path for path in docs.asked() if path == f"/d/{page}" or "note4" in path) == f"/d/{page}"


@pytest.mark.parametrize("broken", ["<html>Not found</html>", '{"docs": [1], "docnames": 7} [null]'])
async def test_broken_indexes_leave_the_links(client, docs, web, broken):
    for _, files, _ in CASES.values():
        for name in files:
            web.reply(f"/d/{name}", broken)
    docs.page("/d/fuel.html", "Fuel", f"{TEXT}.")
    site = docs.page("/d/", "Start", head="".join(head for head, *_ in CASES.values()), links=["fuel.html"])
    assert TEXT in (await client.search("lantern", site=site)).text
