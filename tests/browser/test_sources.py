"""Shells that name their source are read from it, and no browser starts."""

import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import forage
from forage.readers._shells import docsify
from forage.readers._shells.literals import UNKNOWN, Script
from tests.browser.pages import API, CODE, PROSE, app
from tests.support.errors import failure
from tests.support.pages import AFTER, BEFORE, page_with
from tests.support.web import ARTICLE, Response

SPEC = json.dumps(API)
SWAGGER = '<div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>'
OWN_SCRIPT = SWAGGER + '<script src="swagger-ui-init.js"></script>'


def swagger(settings, before=""):
    return app(f"{before}\nwindow.onload = () => {{ ui = SwaggerUIBundle({settings}) }}", SWAGGER)


VIEWERS = {
    "Swagger UI": swagger(
        "{\n// url: 'old.json',\n url: '../api.json', presets: [A.b], on(r) { return /[}]/ } }"
    ),
    "a variable": swagger("{url, dom_id: '#x'}", "const url = window.location.origin + '/api.json'"),
    "several": swagger(
        "{urls: [{url: '/v0', name: 'a'}, {url: '/api.json', name: 'b'}], 'urls.primaryName': 'b'}"
    ),
    "Swashbuckle": swagger("config", """var config = JSON.parse('{"urls":[{"url":"/api.json"}]}');"""),
    "springdoc": swagger('{url: "/example.json", "configUrl": "/config"}'),
    "inline": swagger(f"{{spec: {SPEC}}}"),
    "swagger-ui-express": OWN_SCRIPT,
    "swagger-ui-express, by address": swagger(
        "all", 'var options = {"customOptions": {"url": "/api.json"}}; var all = {spec: spec1, url: url}'
    ),
    "Redoc": '<h1>Lark</h1><p>Our API.</p><redoc spec-url="/api.json"></redoc><script src="r.js"></script>',
    "Redoc.init": app("Redoc.init(`${location.origin}/api.json`, {}, root)"),
    "Scalar": app(
        "Scalar.createApiReference(document.getElementById('root'), {sources: [{url: '/api.json'}]})"
    ),
    "Scalar's data-url": '<script id="api-reference" data-url="/api.json"></script><script src=s></script>',
    "Scalar's settings": '<script id="api-reference" data-configuration="{}"></script>'.format(
        escape(json.dumps({"spec": {"url": "/api.json"}}))
    ),
    "Scalar, inline": f"<script id=api-reference type=application/json>{SPEC}</script><script src=s>",
    "RapiDoc": '<rapi-doc spec-url="/api.json"></rapi-doc><script type="module" src="r.js"></script>',
    "Elements": '<elements-api apiDescriptionUrl="/api.json"></elements-api><script src="e.js"></script>',
}


@pytest.mark.parametrize("viewer", VIEWERS)
async def test_a_viewer_is_read_from_its_description(fetch_without_browser, web, viewer):
    web.reply("/api.json", json=API)
    web.reply("/config", json={"url": "/api.json"})
    web.reply(
        "/docs/swagger-ui-init.js",
        f"var url = location.search.match(/url=([^&]+)/); url = url[1];"
        f'var options = {{"swaggerDoc": {SPEC}}};'
        "var spec1 = options.swaggerDoc; var all = {spec: spec1, url: url, urls: urls}; SwaggerUIBundle(all)",
    )
    url = web.reply("/docs/", "<!doctype html>" + VIEWERS[viewer])

    page = await fetch_without_browser(url)

    assert "DELETE /jobs/{id}" in page.markdown and "grace_ms" in page.markdown
    assert (page.url, "API description" in page.text) == (url, True)


async def test_a_missing_description_is_the_error(fetch_without_browser, web):
    error = await failure(fetch_without_browser(web.reply("/docs/", VIEWERS["Swagger UI"])))
    assert (error.kind, web.url("/api.json") in error.message) == ("not_found", True)


async def test_a_page_with_its_own_text_keeps_it_and_names_the_description(fetch_without_browser, web):
    page = await fetch_without_browser(web.reply("/", page_with(VIEWERS["RapiDoc"])))
    assert BEFORE in page.markdown and web.url("/api.json") in page.notes[0]


async def test_a_changed_description_is_seen_though_the_shell_is_the_same(fetch_without_browser, web):
    def shell(request):
        unchanged = request.headers["If-None-Match"]
        return Response(status=304) if unchanged else Response(VIEWERS["RapiDoc"], headers={"ETag": '"1"'})

    web.reply("/api.json", json=API, headers={"ETag": '"1"'})
    await fetch_without_browser(web.route("/", shell))
    web.reply("/api.json", SPEC.replace("grace_ms", "grace_s"), type="application/json")
    assert "grace_s" in (await fetch_without_browser(web.url(), refresh=True)).markdown


@pytest.fixture
def site(web):
    def build(settings, files, at="/docs/"):
        for path, text in files.items():
            web.reply(path if path[0] == "/" else f"/docs/{path}", text, type="application/octet-stream")
        library = '<script src="//cdn.example/npm/docsify@4"></script>'
        return web.reply(at, app(f"window.$docsify = {settings}", "<div id=app>Wait…</div>") + library)

    return build


@pytest.mark.parametrize(
    ("settings", "route", "file"),
    [
        ("{}", "", "README.md"),
        ("{name: 'x', plugins: [function (hook) { hook.x(`}`) }]}", "#/guide?id=top", "guide.md"),
        ("{}", "#/zh/", "zh/README.md"),
        ("{}", "#/%E6%8C%87%E5%8D%97.md", "%E6%8C%87%E5%8D%97.md"),
        ("{homepage: 'start.md'}", "#/", "start.md"),
        ("{basePath: '/text/', ext: '.txt'}", "#/a/b", "/text/a/b.txt"),
        ("{alias: {'/v1/(.*)': '/old/$1'}}", "#/v1/a", "old/a.md"),
        ("{fallbackLanguages: ['de']}", "#/de/a", "a.md"),
    ],
)
async def test_a_docsify_route_is_its_markdown_file(fetch_without_browser, site, settings, route, file):
    text = f"# Top\n\n{BEFORE}\n\n```python\n{CODE}\n[a](b.md)\n```"
    assert (await fetch_without_browser(site(settings, {file: text}) + route)).markdown == text


async def test_a_route_without_its_slash_is_not_stored_as_the_home_page(fetch_without_browser, site):
    url = site("{}", {"README.md": "# Home", "guide.md": "# Guide"})
    assert [(await fetch_without_browser(url + route)).title for route in ("#guide", "")] == ["Guide", "Home"]


async def test_docsify_in_history_mode_and_with_its_settings_in_a_file(fetch_without_browser, web):
    web.reply("/settings.js", "window.$docsify = {routerMode: 'history'}")
    web.reply("/guide/a.md", "# A\n\n[b](guide/b.md)\n")
    web.reply(
        "/*",
        "<html><div id=app></div><script src=/settings.js></script><script src=/docsify.js></script>",
    )

    assert f"[b]({web.url('/guide/b')})" in (await fetch_without_browser(web.url("/guide/a"))).markdown
    assert (await failure(fetch_without_browser(web.url("/guide/none")))).kind == "not_found"


async def test_docsify_links_embeds_and_anchors(fetch_without_browser, site):
    guide = (
        "# Guide <!-- {docsify-ignore} -->\n\n[**é**](a.md#b) [ref][r] ![pic](p.png)"
        " [raw](x.zip ':ignore') `[c](d)`\n\n"
        f"{BEFORE}\n\n## 2. Set up :id=setup\n\n1. Run:\n\n   [f](run.py ':include :fragment=demo')\n\n"
        "[gone](gone.md ':include')\n\n[r]: /b.md\n"
    )
    code = "before\n### [demo]\n    if a:\n        b()\n### [demo]\nafter"
    url = site("{}", {"part/guide.md": guide.replace("\n", "\r\n"), "part/run.py": code})

    page = await fetch_without_browser(url + "#/part/guide?id=setup")

    links = f"[**é**]({url}#/a?id=b) [ref]({url}#/b) ![pic]({url}part/p.png) [raw]({url}x.zip) `[c](d)`"
    assert page.markdown.startswith(f"# Guide\n\n{links}\n\n")
    assert "## 2. Set up\n\n1. Run:\n\n   ```python\n   if a:\n       b()\n   ```\n" in page.markdown
    assert "2. Set up" in page.text and BEFORE not in page.text
    assert "embedded file is missing" in page.text


async def test_docsify_lists_its_pages(fetch_without_browser, site, call):
    files = {
        "README.md": "# Lark\n",
        "_coverpage.md": "Quick queues\n",
        "_sidebar.md": "- [Guide](guide.md)\n",
    }
    url = site("{loadSidebar: true, coverpage: true}", files)
    ctx = call().context("fetch")

    home = await fetch_without_browser(url)
    found = await docsify.find(await ctx.http.get(url), ctx)

    assert home.markdown == f"Quick queues\n\n# Lark\n\n## Pages of this site\n\n- [Guide]({url}#/guide)"
    assert await found.pages(ctx) == [(f"{url}#/", "Lark"), (f"{url}#/guide", "Guide")]
    assert (await failure(fetch_without_browser(url + "#/guide"))).kind == "not_found"


@pytest.mark.parametrize(
    "settings", ["{basePath: pick()}", "{alias: {'(a+)+$': '/'}}", "{routes: {}}", "make()"]
)
async def test_docsify_that_cannot_be_followed_is_left_to_a_browser(site, call, settings):
    ctx = call().context("fetch")
    assert await docsify.find(await ctx.http.get(site(settings, {})), ctx) is None


JAVADOC = """<html><script>var page = location.search</script>
<frameset cols="20%,80%"><frameset rows="30%,70%">
<frame src="list.html" name="packageListFrame"><frame src="all.html" name="packageFrame"></frameset>
<frame src="a/Page.html" name="classFrame"><noframes><p>This needs frames.</p></noframes></frameset>"""
POINTERS = {
    "frameset": JAVADOC,
    "frame": "<html><h1>Docs</h1><iframe src=/t width=1></iframe><iframe src=a/Page.html></iframe>",
    "assignment": app("window.location.href = '/a/Page.html' + location.hash", "<p>Redirecting…</p>"),
    "replace": app('location.replace("a/Page.html")', ""),
    "slow refresh": "<meta http-equiv=Refresh content=\"10; URL='a/Page.html'\"><p>This page has moved.</p>",
    "long refresh": " " * 5000 + '<meta http-equiv=refresh content="0;url=a/Page.html">Redirecting',
    "link": '<p>Redirecting to <a href="/a/Page.html">/a/Page.html</a></p>',
}


@pytest.mark.parametrize("pointer", POINTERS)
async def test_a_page_that_only_points_at_another_is_followed(fetch_without_browser, web, pointer):
    there = web.reply("/a/Page.html", ARTICLE)
    page = await fetch_without_browser(web.reply("/", POINTERS[pointer]))
    assert (page.url, page.title) == (there, "Timeouts")
    with pytest.raises(forage.ForageError, match="only"):
        forage.extract(POINTERS[pointer], content_type="text/html")


async def test_a_framesets_query_names_its_page(fetch_without_browser, web):
    there = web.reply("/b/List.html", ARTICLE)
    page = await fetch_without_browser(web.reply("/index.html", JAVADOC) + "?b/List.html")
    assert (page.url, web.url("/all.html") in page.notes[0]) == (there, True)


@pytest.mark.parametrize(
    "page",
    [
        '<meta http-equiv="refresh" content="0; url=/a"><p>Redirecting…</p>',
        '<meta http-equiv="refresh" content="1"><p>Redirecting…</p>',
        app("location.href = '/b'", "<p>Redirecting…</p>"),
        '<html><iframe src="/a"></iframe>',
    ],
)
async def test_a_loop_of_forwards_fails(fetch_without_browser, web, page):
    web.reply("/b", page.replace("'/b'", "'/a'"))
    assert (await failure(fetch_without_browser(web.reply("/a", page)))).kind == "bad_reply"


async def test_an_empty_search_page_is_not_a_page(fetch_without_browser, web):
    page = (
        "<script src=searchtools.js></script><h1>Search</h1><p>Only matches with all words are shown.</p>"
        f"<form><input name=q></form><div id=search-results></div><div>{BEFORE}{AFTER}</div>"
    )
    error = await failure(fetch_without_browser(web.reply("/search.html", page)))
    assert (error.kind, "`site`" in error.hint) == ("unsupported", True)


@pytest.mark.parametrize(
    "page",
    [
        page_with("<div id=comments>Loading…</div><div id=app></div><script src=a.js></script>"),
        "<h1>Redirects</h1><p>A redirect sends the client on.</p><script src=a.js></script>",
        "<h1>Status</h1><p>All systems work.</p><meta http-equiv=refresh content=30>",
        "<h1>Talk</h1><iframe src='https://video.example/embed/1'></iframe>",
        "<main><h1>class Empty</h1></main><script src=a.js></script>",
        app("hydrate()", f"<div id=root>{PROSE}</div>"),
    ],
)
async def test_a_page_that_has_its_content_is_only_that(fetch_without_browser, web, page):
    fetched = await fetch_without_browser(web.reply("/", page))
    assert (fetched.markdown[0], fetched.notes, len(web.requests)) == ("#", (), 1)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.text(), values, max_size=3),
    max_leaves=8,
)


@given(JSON)
def test_a_literal_is_read_as_json_would_be(value):
    assert list(Script(f"x = {json.dumps(value)};").after("^x =")) == [value]


@given(
    st.lists(st.sampled_from([*"{}[](),:;+/'\"`\\\n=a1 ", "...", "${a}", "a=", "JSON.parse"])).map("".join)
)
def test_any_script_is_read_to_an_end(text):
    assert len(list(Script(f"x = {text}").after("^x ="))) == 1


@pytest.mark.parametrize("value", ["f('a')", "'a'.trim()", "c ? 'a' : 'b'", "'a' + b", "twice", "[" * 500])
def test_what_is_computed_is_unknown(value):
    assert list(Script(f"let twice = 'a'; twice = 'b'; go({value})").after(r"go\(")) == [UNKNOWN]
