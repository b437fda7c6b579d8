"""The proxy that a program is run behind, with the standard library's client standing in for the program."""

import asyncio
import http.client
import ssl
from base64 import b64encode
from urllib.parse import urlsplit

import pytest

from forage.runtime import Runtime
from forage.system.gate import Gate
from tests.support.proxies import Proxy
from tests.support.tls import Authority
from tests.support.web import Web


@pytest.fixture
def authority(tmp_path, configure):
    authority = Authority(tmp_path)
    configure({"network.ca_file": authority.file})
    return authority


@pytest.fixture
def secure(authority):
    with Web(authority.server("docs.example")) as server:
        server.reply("/", "x" * 300_000)
        yield server


@pytest.fixture
def through_gate(authority, secure):
    """Gives the body or the client's error, the gate's faults, and the names that were looked up."""

    def get(gate, password):
        place = urlsplit(gate.url)
        trust = ssl.create_default_context(cafile=authority.file)
        client = http.client.HTTPSConnection(place.hostname, place.port, context=trust)
        login = b64encode(f"forage:{password or place.password}".encode()).decode()
        client.set_tunnel("docs.example", secure.port, {"Proxy-Authorization": f"Basic {login}"})
        try:
            client.request("GET", "/")
            return client.getresponse().read()
        except OSError as error:
            return str(error)
        finally:
            client.close()

    async def ask(password=""):
        names = []

        async def resolve(host):
            names.append(host)
            return ["127.0.0.1"]

        gate = Gate(Runtime(resolver=resolve).call().context("fetch").http)
        async with gate.open():
            return await asyncio.to_thread(get, gate, password), [fault.kind for fault in gate.faults], names

    return ask


async def test_the_address_that_was_checked_is_dialled(through_gate):
    assert await through_gate() == (b"x" * 300_000, [], ["docs.example"])


async def test_a_name_that_leads_to_a_private_address_is_refused(through_gate, secure, configure):
    configure({"network.allow_private": []})
    said, faults, _ = await through_gate()
    assert ("502" in said, faults, secure.requests) == (True, ["refused"], [])


async def test_only_the_program_may_use_it(through_gate):
    said, _, names = await through_gate(password="guess")
    assert ("407" in said, names) == (True, [])


@pytest.mark.parametrize("scheme", ["http", "https", "socks5", "socks5h"])
async def test_the_users_proxy_is_used_and_never_gone_round(
    through_gate, secure, authority, configure, scheme
):
    tls = authority.server("127.0.0.1") if scheme == "https" else None
    with Proxy(scheme, login=("me", "p@ss:word"), tls=tls) as proxy:
        configure({"network.proxy": proxy.url})
        assert (await through_gate())[0] == b"x" * 300_000
        assert proxy.targets == [("127.0.0.1" if scheme == "socks5" else "docs.example", secure.port)]

        proxy.login = ("me", "changed")
        assert (await through_gate())[1] == ["network"]
    assert len(secure.requests) == 1
