"""Google's JavaScript wall, passed in a real Chromium against a local page."""

import json
import os
import sys
from pathlib import Path

import pytest

from forage.core import ForageError
from forage.core.programs import CHROMIUM
from forage.service.searching import search

WALL = """<html><body><noscript><a href="/httpservice/retry/enablejs">Enable it</a></noscript><script>
setTimeout(() => {
  const query = new URLSearchParams(location.search).get("q");
  document.body.innerHTML = '<div id="search"><a href="https://docs.example/"><h3></h3></a></div>';
  document.querySelector("h3").textContent = query;
}, 500);
</script></body></html>"""
STAND_IN = """#!{python}
import json, sys
open(sys.argv[0] + ".args", "w").write(json.dumps(sys.argv[1:]))
print({page!r})
"""


@pytest.fixture
def chromium(services):
    if services.call().context("backends.google").which(CHROMIUM) is None:
        pytest.skip("needs Chromium")


@pytest.fixture
def stand_in(services, tmp_path):
    """A browser that records its arguments and prints `page`."""
    if sys.platform == "win32":
        pytest.skip("the stand-in program needs a #! line")

    def install(page, config=()):
        path = tmp_path / "browser"
        path.write_text(STAND_IN.format(python=sys.executable, page=page))
        path.chmod(0o700)
        services.configure({"programs.chromium": str(path), **dict(config)})
        services.play("google", {"body": WALL})
        return tmp_path / "browser.args"

    return install


def searches(services):
    return [request["target"] for request in services.requests if request["path"] == "/google/search"]


async def test_the_wall_is_rendered_and_the_query_stays_text(services, chromium):
    services.answer = lambda request: {"body": WALL}
    query = '--flag "a&b" <i>#文'

    result = await search(services.call(), query, backend="google")

    assert [(hit.url, hit.title) for hit in result.hits] == [("https://docs.example/", query)]
    assert len(searches(services)) == 2


async def test_the_browser_uses_the_same_proxy(services, chromium):
    # The server stands in for the proxy too, and forwards nothing: a proxied request names its whole URL.
    services.answer = lambda request: {"body": WALL}
    services.configure({"network.proxy": services.base})

    assert (await search(services.call(), "asyncio", backend="google")).hits

    assert [target.startswith(services.base) for target in searches(services)] == [True, True]


async def test_the_profile_is_thrown_away_and_only_root_loses_the_sandbox(services, stand_in, monkeypatch):
    recorded = stand_in('<div id="search"><a href="https://docs.example/"><h3>Docs</h3></a></div>')
    for user, unconfined in ((0, True), (1000, False)):
        monkeypatch.setattr(os, "geteuid", lambda user=user: user)

        await search(services.call(), "asyncio", backend="google")

        args = json.loads(recorded.read_text())
        profile = next(arg for arg in args if arg.startswith("--user-data-dir=")).partition("=")[2]
        assert ("--no-sandbox" in args) == unconfined
        assert {"--disable-background-networking", "--no-proxy-server"} <= set(args)
        assert not Path(profile).parent.exists()


async def test_a_proxy_with_a_password_starts_no_browser(services, stand_in):
    recorded = stand_in("", {"network.proxy": services.base.replace("//", "//user:hunter2hunter2@")})

    with pytest.raises(ForageError) as raised:
        await search(services.call(), "asyncio", backend="google")

    assert raised.value.kind == "unsupported"
    assert "hunter2" not in str(raised.value)
    assert not recorded.exists()


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        ('<form id="captcha-form"></form>', "blocked"),
        (WALL, "blocked"),
        ('<div id="main-frame-error">', "network"),
    ],
    ids=["captcha", "wall again", "error page"],
)
async def test_what_the_browser_meets_instead_of_results_is_a_failure(services, stand_in, page, kind):
    stand_in(page)
    with pytest.raises(ForageError) as raised:
        await search(services.call(), "asyncio", backend="google")
    assert raised.value.kind == kind


async def test_without_chromium_the_wall_says_how_to_install_it(services, tmp_path):
    services.configure({"programs.chromium": str(tmp_path / "missing")})
    services.play("google", {"body": WALL})
    with pytest.raises(ForageError) as raised:
        await search(services.call(), "asyncio", backend="google")
    assert raised.value.kind == "blocked"
    assert CHROMIUM.install in raised.value.hint
