"""The choice of authorities on Linux and macOS. tests/windows has Windows' store."""

import sys

import certifi
import pytest
from curl_cffi import CurlOpt

from forage.system import trust
from tests.support.errors import failure
from tests.support.tls import Authority
from tests.support.web import Web


@pytest.fixture(autouse=True)
def forget_the_bundle():
    trust._default_bundle.cache_clear()
    yield
    trust._default_bundle.cache_clear()


@pytest.mark.skipif(sys.platform != "linux", reason="Linux keeps its authorities in a file")
async def test_a_python_that_knows_only_mozillas_list_gets_the_systems(http, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    company, stranger = Authority(tmp_path), Authority(tmp_path / "other")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(trust, "DEFAULT_CACERT", certifi.where())
    monkeypatch.setattr(trust, "_LINUX_BUNDLES", (str(tmp_path / "absent"), company.file))
    with Web(tls=company.server("127.0.0.1")) as ours, Web(tls=stranger.server("127.0.0.1")) as theirs:
        assert (await http().get(ours.reply("/", "hello"))).text == "hello"
        assert "not trusted" in (await failure(http().get(theirs.reply("/", "hello")))).message


@pytest.mark.parametrize(
    ("platform", "ca_file", "flags"), [("darwin", "", 16), ("darwin", "ca.pem", 0), ("linux", "", 0)]
)
def test_macos_is_asked_unless_a_file_replaces_the_systems(monkeypatch, platform, ca_file, flags):
    class Options(dict):
        setopt = dict.__setitem__

    monkeypatch.setattr(sys, "platform", platform)
    trust.set_trust(options := Options(), ca_file)
    assert options[CurlOpt.SSL_OPTIONS] == options[CurlOpt.PROXY_SSL_OPTIONS] == flags
