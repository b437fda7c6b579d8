import pytest

from forage import ForageError
from tests.support.proxies import Proxy
from tests.support.web import Web

SCHEMES = ["http", "https", "socks5", "socks5h"]
LOGIN = ("user", "p@ss:w/ord-marked")


@pytest.fixture
def site(authority):
    with Web(authority.server("origin.test")) as site:
        site.reply("/", "through")
        site.address = f"https://origin.test:{site.port}/"
        yield site


def start(scheme, authority, **options):
    return Proxy(scheme, tls=authority.server("127.0.0.1") if scheme == "https" else None, **options)


@pytest.mark.parametrize("scheme", SCHEMES)
async def test_a_tls_origin_is_reached_through_the_proxy(scheme, http, site, authority, configure, names):
    with start(scheme, authority, login=LOGIN) as proxy:
        configure({"network.proxy": proxy.url})
        assert (await http().get(site.address, browser=True)).text == "through"
    resolved_here = scheme == "socks5"
    assert proxy.targets == [("127.0.0.1" if resolved_here else "origin.test", site.port)]
    assert bool(names.asked) == resolved_here
    assert site.requests[0].headers["Proxy-Authorization"] is None


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("fault", ["dead", "wrong password"])
async def test_a_failing_proxy_causes_no_direct_request(scheme, fault, http, site, authority, configure):
    with start(scheme, authority, login=("user", "right")) as proxy:
        port = 1 if fault == "dead" else proxy.server_address[1]
        configure({"network.proxy": f"{scheme}://user:marked-password@127.0.0.1:{port}"})
        with pytest.raises(ForageError) as caught:
            await http().get(site.address)
    assert caught.value.kind == "network"
    assert "proxy" in caught.value.message
    assert "marked" not in str(caught.value)
    assert not site.requests


@pytest.mark.parametrize("variable", ["FORAGE_PROXY", "https_proxy"])
async def test_a_bad_proxy_address_is_an_error(variable, http, site, monkeypatch):
    monkeypatch.setenv(variable, "gopher://user:marked@127.0.0.1:1")
    with pytest.raises(ForageError) as caught:
        await http().get(site.address)
    assert caught.value.kind == "config"
    assert variable in caught.value.message
    assert "marked" not in str(caught.value)
    assert not site.requests


async def test_the_route_is_chosen_again_at_each_redirect(http, web, monkeypatch):
    web.redirect("/a", f"http://other.test:{web.port}/b")
    web.reply("/b", "ok")
    with Proxy() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("NO_PROXY", "origin.test")
        assert (await http().get(f"http://origin.test:{web.port}/a")).text == "ok"
    assert proxy.targets == [("other.test", web.port)]


async def test_an_empty_variable_beats_the_configured_proxy(http, web, configure, monkeypatch):
    configure({"network.proxy": "http://127.0.0.1:1"})
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("FORAGE_PROXY", "")
    assert (await http().get(web.reply("/", "direct"))).text == "direct"
