"""The guard decides without sockets, so these addresses are never contacted."""

from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from forage import ForageError
from forage.system.addresses import is_public
from forage.system.guard import Guard, Policy
from forage.system.proxies import bypassed, choose_proxy, parse_proxy
from forage.system.urls import parse_url, rebase

PUBLIC = "93.184.216.34"


def guard(answers=(PUBLIC,), **policy):
    async def resolver(host):
        return answers

    return Guard(Policy(**policy), resolver)


async def refusal(guard, url):
    with pytest.raises(ForageError) as caught:
        await guard.route(parse_url(url))
    assert caught.value.kind == "refused"
    return caught.value


@pytest.mark.parametrize(
    "host",
    """127.0.0.1 2130706433 0x7f.1 0177.0.0.1 127.1 ①②⑦.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1
    169.254.1.1 100.64.0.1 198.18.0.1 192.0.0.8 192.88.99.1 224.0.0.1 255.255.255.255 localhost LOCALHOST.
    a.localhost [::] [::1] [::127.0.0.1] [::ffff:127.0.0.1] [::ffff:0:7f00:1] [::ffff:100.64.0.1]
    [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] [fc00::1] [fe80::1] [fec0::1] [ff02::1]
    [3fff::1] [5f00::1]""".split(),  # noqa: SIM905
)
@pytest.mark.parametrize("proxy", [None, ("socks5h://127.0.0.1:1", "test")])
async def test_a_non_public_host_is_refused_however_it_is_written(host, proxy):
    error = await refusal(guard(proxy=proxy), f"http://{host}/")
    assert "network.allow_private" in error.hint


@pytest.mark.parametrize("address", [PUBLIC, "172.32.0.1", "2606:4700::1", "64:ff9b::808:808"])
def test_public_addresses_pass(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_never_changes_the_verdict(address):
    wrapped = [f"::ffff:{address}", f"64:ff9b::{address}", (0x2002 << 112) | (int(address) << 80)]
    assert {is_public(IPv6Address(form)) for form in wrapped} == {is_public(address)}


@given(st.ip_addresses())
def test_nothing_that_python_calls_local_is_public(address):
    local = address.is_loopback or address.is_link_local or address.is_multicast or address.is_unspecified
    assert not (local and is_public(address))


@given(st.text(max_size=30), st.sampled_from(["", "http://", "https://a.test", "http://["]))
def test_any_text_parses_to_a_stable_url_or_a_clear_error(text, start):
    try:
        url = parse_url(start + text)
    except ForageError as error:
        assert error.kind in ("bad_request", "refused")
    else:
        assert url.href.isascii()
        assert parse_url(url.href).origin == url.origin


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "ftp://a.test/", "http://me:hunter2@a.test/", "data:,x"]
)
def test_other_schemes_and_credentials_are_refused(url):
    with pytest.raises(ForageError) as caught:
        parse_url(url)
    assert caught.value.kind == "refused"
    assert "hunter2" not in str(caught.value)


async def test_one_private_answer_among_public_ones_is_refused():
    await refusal(guard([PUBLIC, "10.0.0.5"]), "http://a.test/")


async def test_a_fake_ip_vpn_is_named_and_can_be_opted_in():
    assert '"198.18.0.0/15"' in (await refusal(guard(["198.18.0.7"]), "http://a.test/")).hint
    opted = guard(["198.18.0.7"], allow_private=(ip_network("198.18.0.0/15"),))
    assert (await opted.route(parse_url("http://a.test/"))).addresses == (ip_address("198.18.0.7"),)
    assert not await opted.is_public(parse_url("http://a.test/"))


async def test_only_the_opted_in_address_of_localhost_is_dialled():
    route = await guard(allow_private=(ip_network("127.0.0.1/32"),)).route(
        parse_url("http://localhost:3000/")
    )
    assert route.addresses == (ip_address("127.0.0.1"),)


@pytest.mark.parametrize("host", ["printer", "nas.local", "db.corp.internal", "router.home.arpa"])
async def test_local_names_are_refused_behind_a_resolving_proxy(host):
    await refusal(guard(proxy=("http://127.0.0.1:1", "test")), f"http://{host}/")


async def test_a_host_that_bypasses_the_proxy_gets_the_full_check():
    policy = {"proxy": ("http://127.0.0.1:1", "test"), "env": {"NO_PROXY": "a.test"}}
    await refusal(guard(["10.0.0.5"], **policy), "http://a.test/")


async def test_domain_lists_cover_subdomains_but_not_lookalikes():
    lists = guard(allow_lists=(("a.test",),), deny_domains=("ads.a.test",))
    assert (await lists.route(parse_url("https://docs.A.test./"))).addresses
    assert "deny_domains" in (await refusal(lists, "https://x.ads.a.test./")).hint
    assert "allow_domains" in (await refusal(lists, "https://nota.test/")).hint


@pytest.mark.parametrize(
    ("ours", "env", "port"),
    [
        (("http://p.test:1", "ours"), {"https_proxy": "http://p.test:2"}, 1),
        (("", "ours"), {"https_proxy": "http://p.test:2"}, None),
        (None, {"https_proxy": "p.test:2", "HTTPS_PROXY": "http://p.test:3"}, 2),
        (None, {"HTTPS_PROXY": "http://p.test:3", "all_proxy": "http://p.test:4"}, 3),
        (None, {"http_proxy": "http://p.test:5", "ALL_PROXY": "http://p.test:4"}, 4),
        (None, {"http_proxy": "http://p.test:5"}, None),
    ],
)
def test_proxy_precedence(ours, env, port):
    proxy = choose_proxy(parse_url("https://a.test/"), ours, env)
    assert (proxy and proxy.shown) == (port and f"http://p.test:{port}")


@given(st.text("au1.:@/[]%# \té", max_size=12), st.sampled_from(["", "socks5://", "http://u:"]))
@example("\udcff:p@a.test", "")
def test_any_proxy_setting_gives_an_address_without_its_login_or_a_clear_error(text, start):
    try:
        proxy = parse_proxy(start + text, "ours")
    except ForageError as error:
        assert error.kind == "config"
    else:
        assert "@" not in proxy.shown
        assert parse_proxy(proxy.url, "ours").shown == proxy.shown


@pytest.mark.parametrize(
    ("no_proxy", "url", "expected"),
    [
        ("*", "http://a.test", True),
        ("b.test, .a.test", "http://x.a.test", True),
        ("*.a.test", "http://a.test", True),
        ("a.test", "http://nota.test", False),
        ("a.test:8080", "http://a.test:8080", True),
        ("a.test:8080", "http://a.test", False),
        ("127.0.0.0/8", "http://127.0.0.9", True),
        ("[::1]:81", "http://[::1]:81", True),
        ("::1", "http://[::1]", True),
        ("0.0.1", "http://127.0.0.1", False),
        (",", "http://a.test", False),
    ],
)
def test_no_proxy(no_proxy, url, expected):
    assert bypassed(parse_url(url), no_proxy) is expected


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("http://h:1", "http://h:1/v1/x?q=1"),
        ("http://h:1/pre/", "http://h:1/pre/v1/x?q=1"),
        ("http://h:1/pre/v1", "http://h:1/pre/v1/x?q=1"),
        ("http://h:1/v1/x", "http://h:1/v1/x?q=1"),
        ("http://h:1/v", "http://h:1/v/v1/x?q=1"),
    ],
)
def test_a_base_url_replaces_the_origin(base, expected):
    assert rebase("https://api.test/v1/x?q=1", "https://api.test", base) == expected
