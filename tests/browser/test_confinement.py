"""Two loopback servers, one allowed and one not: whatever a page does, the second sees no connection."""

import sys

import pytest

from forage.system.browser import launch, tab, traffic, visit
from tests.browser.pages import API, app
from tests.support.errors import failure
from tests.support.pages import AFTER
from tests.support.web import Response, Web

pytestmark = pytest.mark.asyncio(loop_scope="module")

EVERY_WAY = """
root.innerHTML = PROSE + `<img src=URL><iframe src=URL></iframe><object data=URL></object><embed src=URL>
  <video src=URL autoplay></video><link rel=stylesheet href=URL><link rel=prefetch href=URL>
  <link rel=preconnect href=URL><link rel=dns-prefetch href=URL><link rel=modulepreload href=URL>
  <link rel=manifest href=URL><link rel=icon href=URL><a id=file href=URL download ping=URL></a>
  <form id=form action=URL method=post target=_blank></form><iframe id=blank></iframe>`;
const blob = (code) => URL_.createObjectURL(new Blob([code], {type: 'text/javascript'}));
const inWorker = 'fetch("URL"); new WebSocket("ws://HOST"); importScripts("URL")';
for (const attempt of [
  () => fetch('URL'), () => fetch('/redirect'), () => import('URL'), () => navigator.sendBeacon('URL', 'x'),
  () => fetch('URL', {keepalive: true, method: 'PUT'}), () => new EventSource('URL'),
  () => new WebSocket('ws://HOST'), () => new WebTransport('https://HOST').ready,
  () => new Worker(blob(inWorker)), () => new SharedWorker(blob(inWorker)),
  () => navigator.serviceWorker.register('/worker.js'), () => open('URL'), () => form.submit(),
  () => root.append(Object.assign(document.createElement('script'), {type: 'speculationrules',
    text: '{"prefetch": [{"urls": ["URL"]}], "prerender": [{"urls": ["URL"]}]}'})),
  async () => {
    const Peer = window.RTCPeerConnection ?? blank.contentWindow.RTCPeerConnection;
    const peer = new Peer({iceServers: [{urls: 'stun:HOST'},
      {urls: ['turn:HOST', 'turn:HOST?transport=tcp'], username: 'a', credential: 'b'}]});
    peer.createDataChannel('x'); await peer.setLocalDescription() },
  () => fetch('/slow'),
]) (async () => attempt())().catch(() => {});
""".replace("URL_", "window['U' + 'RL']")


@pytest.fixture
def new_browser(shared_runtime, configure):
    """For a test that changes how the browser is started."""
    browser = shared_runtime.call().shared.browser
    browser.close()
    yield
    browser.close()


def serve_every_way(web, forbidden):
    web.redirect("/redirect", forbidden.url())
    web.reply("/worker.js", f"fetch('{forbidden.url()}')", type="text/javascript")
    web.route("/slow", lambda request: web.stopping.wait(1) or Response())
    script = (
        EVERY_WAY.replace("ObjectURL", "Object@")
        .replace("URL", forbidden.url())
        .replace("Object@", "ObjectURL")
    )
    headers = {
        "Link": f"<{forbidden.url()}>; rel=preconnect",
        "Reporting-Endpoints": f'a="{forbidden.url()}"',
    }
    return web.reply("/", app(script.replace("HOST", forbidden.host)), headers=headers)


async def test_no_way_out_of_a_page_reaches_it(fetch, web, forbidden):
    page = await fetch(serve_every_way(web, forbidden))
    assert AFTER in page.markdown and f"{forbidden.url()} (refused)" in page.text
    assert web.seen("/slow") and forbidden.callers == 0


@pytest.mark.parametrize("confined", [True, False])
async def test_the_flags_alone_hold_and_without_them_it_is_reached(
    fetch, new_browser, web, forbidden, monkeypatch, confined
):
    """Without the page's sandbox and our script's removal of WebRTC, as if a page had undone both."""
    script = tab._page_script().replace("delete window.", "window.")
    monkeypatch.setattr(tab, "_page_script", lambda: script)
    monkeypatch.setattr(traffic, "_SANDBOX", {"name": "x", "value": "x"})
    if not confined:
        # Still nothing but the test's own server can be reached.
        only_it = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.2", "--no-proxy-server")
        monkeypatch.setattr(launch, "NO_NETWORK", (*only_it, *launch.NO_NETWORK[3:]))

    await fetch(serve_every_way(web, forbidden))

    assert (forbidden.callers == 0) == confined


@pytest.mark.parametrize("script", ["location = to", "location = '/redirect'"])
async def test_a_page_that_leaves_for_it_is_refused(fetch, web, forbidden, script):
    web.redirect("/redirect", forbidden.url())
    shell = app(f"const to = ['{forbidden.url()}'][0]; {script}")
    assert ((await failure(fetch(web.reply("/", shell)))).kind, forbidden.callers) == ("refused", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in opens links as Linux does")
async def test_no_file_is_read_or_written_and_no_program_opened(
    fetch, new_browser, web, home, tmp_path, monkeypatch
):
    secret = tmp_path / "secret.js"
    secret.write_text("root.append('The secret')")
    for name in ("xdg-open", "xdg-email"):
        (tmp_path / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/opened")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    web.route("/slow", lambda request: web.stopping.wait(0.5) or Response())
    script = f"""root.innerHTML = PROSE + '<iframe src={secret.as_uri()}></iframe>';
    const a = Object.assign(document.createElement('a'), {{download: 'x', href: 'data:,x'}});
    a.click(); import('{secret.as_uri()}'); fetch('/slow');
    onload = () => {{ location = 'mailto:a@mail.invalid' }}"""

    page = await fetch(web.reply("/", app(script)))

    assert AFTER in page.markdown and "secret" not in page.markdown
    assert not (tmp_path / "opened").exists() and not list(home.rglob("x"))


@pytest.fixture
def public(configure, monkeypatch):
    """A site with a public name. It is the proxy as well, which forwards nothing."""
    with Web() as site:
        configure({"network.proxy": site.origin})
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield site


@pytest.mark.parametrize(
    "shell",
    [
        app("fetch('URL').catch(() => {})"),
        app("location = ['URL'][0]"),
        app("location = 'URL'", "Redirecting"),
        '<meta http-equiv=refresh content="0; url=URL">',
        "<html><iframe src=URL></iframe>",
        "<redoc spec-url=URL></redoc><script></script>",
        app("window.$docsify = {basePath: 'URL'}"),
    ],
    ids=["fetch", "navigation", "forward", "refresh", "frame", "description", "docsify"],
)
async def test_a_public_page_cannot_reach_what_is_open_to_the_user(fetch, web, public, shell, monkeypatch):
    monkeypatch.setattr(visit, "_QUIET_WHEN_UNFINISHED", 0.1)
    private = web.reply("/*", json=API)
    public.reply("/", shell.replace("URL", private))

    error = await failure(fetch("http://docs.example/"))

    assert "refused" in f"{error.kind} {error.message}" and "allow_private" not in error.hint
    assert web.requests == []
    assert "Lark API" in (await fetch(private)).markdown


async def test_the_domain_policy_and_size_limit_hold(fetch, public, configure):
    configure({"network.deny_domains": ["ads.example"]})
    public.reply("/big", "x" * (11 << 20))
    public.reply("/", app("root.innerHTML = PROSE; fetch('//ads.example/ad'); fetch('/big')"))

    page = await fetch("http://docs.example/")

    assert "ads.example/ad (refused)" in page.text and "/big (too_large)" in page.text
    assert not public.seen("/ad")


async def test_a_hosts_credentials_go_to_it_alone(fetch, web, configure):
    with Web() as other:
        configure({"hosts": {web.origin: {"headers": {"X-Token": "a-long-private-token"}}}})
        shell = app(f"root.innerHTML = PROSE; fetch('/data'); fetch('{other.url()}')")
        await fetch(web.reply("/", shell))
        sent = [request.headers["X-Token"] for request in web.requests + other.requests]
    assert sent == ["a-long-private-token", "a-long-private-token", None]
