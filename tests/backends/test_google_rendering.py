"""Google's JavaScript wall, passed in a real Chromium against a local page."""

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


@pytest.fixture
def chromium(services):
    if services.call().context("backends.google").which(CHROMIUM) is None:
        pytest.skip("needs Chromium")


def searches(services):
    return [request["target"] for request in services.requests if request["path"] == "/google/search"]


async def test_the_wall_is_rendered_and_the_query_stays_text(services, chromium):
    services.answer = lambda request: {"body": WALL}
    query = '--flag "a&b" <i>#文'

    result = await search(services.call(), query, backend="google")

    assert [(hit.url, hit.title) for hit in result.hits] == [("https://docs.example/", query)]
    assert len(searches(services)) == 2


async def test_the_browser_uses_the_same_proxy_password_and_all(services, chromium):
    # The server stands in for the proxy too, and forwards nothing: a proxied request names its whole URL.
    services.answer = lambda request: {"body": WALL}
    services.configure({"network.proxy": services.base.replace("//", "//user:hunter2hunter2@")})

    assert (await search(services.call(), "asyncio", backend="google")).hits

    assert [target.startswith(services.base) for target in searches(services)] == [True, True]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ({"body": '<form id="captcha-form"></form>'}, "blocked"),
        ({"body": WALL.partition("<script>")[0]}, "blocked"),
        ({"body": "Slow down", "status": 429}, "blocked"),
        ({"body": "Broken", "status": 500}, "transient"),
    ],
    ids=["captcha", "wall again", "rate limit", "error page"],
)
async def test_what_the_browser_meets_instead_of_results_is_a_failure(services, chromium, answer, kind):
    services.play("google", {"body": WALL}, answer)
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
