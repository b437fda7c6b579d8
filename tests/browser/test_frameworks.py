"""Sites built on the real libraries, read in the real browser."""

import json

import pytest

from forage.readers._shells.rendering import VIA
from tests.browser.pages import API, CODE, MANUAL, app
from tests.support.pages import BEFORE

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.usefixtures("frameworks")]

LONG_CODE = "\n".join(f"\tline_{n} = '<{n}>'  # " + "wide " * (n % 40) + "end" for n in range(400))


@pytest.mark.parametrize(
    ("name", "mount"),
    [("react", "<div id=root></div>"), ("vue", "<div id=app></div>"), ("lit", "<x-manual></x-manual>")],
)
async def test_an_app_is_read_whole(fetch, web, name, mount):
    web.reply("/data/home.json", json=MANUAL)
    page = await fetch(web.reply("/", f"<!doctype html>{mount}<script src=/lib/apps/{name}.js></script>"))

    tabs = "\n\n".join(f"**{label}**\n\n```\n{text}\n```" for label, text in MANUAL["tabs"])
    assert f"# Retries\n\n{BEFORE}\n\n```\n{CODE}\n```\n\n{tabs}\n\n" in page.markdown
    for question, answer in MANUAL["questions"]:
        assert page.markdown.count(f"# {question}\n\n{answer}") == page.markdown.count(answer) == 1
    assert "Hidden" not in page.markdown
    assert VIA in page.text
    assert page.notes == ()


async def test_each_hash_route_is_a_page_of_its_own(fetch, web):
    for route in ("home", "next"):
        web.reply(f"/data/{route}.json", json={"title": route, "intro": BEFORE, "code": "x"})
    url = web.reply("/", "<div id=root></div><script src=/lib/apps/react.js></script>")

    home, other, again = [await fetch(url + route) for route in ("", "#/next", "#/next")]

    assert (home.markdown[:6], other.markdown[:6]) == ("# home", "# next")
    assert f"[the next page]({url}#/next)" in home.markdown
    assert (other.url, again.id, len(web.seen("/data/next.json"))) == (url + "#/next", other.id, 1)


MONACO = """require.config({paths: {vs: "/lib/monaco/min/vs"}});
require(["vs/editor/editor.main"], () => { monaco.editor.create(box, {value: code, wordWrap: "on"}); %s })"""
EDITORS = {
    "CodeMirror 6": ("<script src=/lib/apps/codemirror.js></script>", "edit(box, code)"),
    "CodeMirror 5": (
        "<link rel=stylesheet href=/lib/codemirror5/lib/codemirror.css>"
        "<script src=/lib/codemirror5/lib/codemirror.js></script>",
        "CodeMirror(box, {value: code, lineNumbers: true})",
    ),
    "Ace": ("<script src=/lib/ace/src-min-noconflict/ace.js></script>", "ace.edit(box, {value: code})"),
    "Monaco": ("<script src=/lib/monaco/min/vs/loader.js></script>", MONACO % ""),
    "Monaco with no global": ("<script src=/lib/monaco/min/vs/loader.js></script>", MONACO % "monaco = null"),
}


@pytest.mark.parametrize("editor", EDITORS)
async def test_an_editor_gives_all_its_lines(fetch, web, editor):
    library, start = EDITORS[editor]
    script = (
        f"root.innerHTML = PROSE + '<div id=box style=height:200px></div>'; code = {json.dumps(LONG_CODE)};"
    )
    page = await fetch(web.reply("/", app(script + start, f"<main id=root></main>{library}")))
    assert f"```\n{LONG_CODE}\n```" in page.markdown


VIEWERS = {
    "swagger-ui/swagger-ui-bundle.js": "SwaggerUIBundle({url: where(), dom_id: '#root'})",
    "redoc/bundles/redoc.standalone.js": "Redoc.init(where(), {}, root)",
    "scalar/dist/browser/standalone.js": "Scalar.createApiReference('#root', {url: where()})",
    "rapidoc/dist/rapidoc-min.js": "root.innerHTML = `<rapi-doc spec-url=${where()}></rapi-doc>`",
}


@pytest.mark.parametrize("library", VIEWERS)
async def test_a_viewer_with_a_computed_address_gives_its_description(fetch, web, configure, library):
    # Some of them ask their makers' sites for fonts or news.
    configure({"network.allow_domains": ["127.0.0.1"]})
    web.reply("/v1/openapi.json", json=API)
    script = "const where = () => ['/v1', 'openapi.json'].join('/');" + VIEWERS[library]
    kind = "module" if "rapidoc" in library else ""
    markup = f"<div id=root></div><script type='{kind}' src=/lib/{library}></script>"
    url = web.reply("/", app(f"onload = () => {{ {script} }}", markup))

    page = await fetch(url)

    assert page.markdown == (await fetch(web.url("/v1/openapi.json"))).markdown


@pytest.mark.parametrize("library", ["docsify/dist", "docsify4/lib"])
async def test_docsify_shows_what_its_source_is_read_as(fetch, web, library):
    files = {
        "/site/md/guide/retries.md": f"# Retries\n\n{BEFORE} See [limits](limits.md#time), [home](/) and "
        "[the start](../start).\n\n[code](snippets/retry.py ':include :type=code python')\n",
        "/site/md/guide/snippets/retry.py": CODE.replace("\t", "    "),
    }
    for path, text in files.items():
        web.reply(path, text, type="text/markdown; charset=utf-8")
    settings = "window.$docsify = {basePath: 'md/', relativePath: true, alias: {'/old/(.*)': '/guide/$1'}}"
    shell = app(settings, "<div id=app></div>") + f"<script src=/lib/{library}/docsify.min.js></script>"
    url = web.reply("/site/", shell) + "#/guide/retries"

    source, rendered = await fetch(url), await fetch(url, mode="rendered")

    assert "Markdown source" in source.text and VIA in rendered.text
    assert rendered.markdown.endswith(source.markdown)
    assert source.url == rendered.url == url
