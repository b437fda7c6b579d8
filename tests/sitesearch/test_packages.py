"""The registries' replies are written from their documentation."""

import io
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from forage import ForageError
from forage.sitesearch.packages._clients import python_index
from forage.sitesearch.repositories import repository_in

README = (
    "# Lamp\n\nThe lantern burns {}.\n\n"
    + "It is a library for lighting, and it has no dependencies.\n\n" * 8
)


@pytest.fixture(autouse=True)
def registries(configure, web):
    names = ("pypi_url", "npm_url", "crate_docs_url", "go_url")
    # A package manager that ignored a test's settings would name its public registry.
    configure({"network.allow_domains": ["127.0.0.1"]})
    github = {"readers.github.base_url": web.origin, "readers.github.raw_url": web.origin}
    configure(
        {f"registries.{name}": web.origin for name in names} | github | {"readers.github.use_gh": False}
    )


def pypi(web, urls, readme=README):
    versions = ("5.2.0", "5.2.7", "5.2.8rc1", "5.20.0", "6.0.0")
    for version in versions:
        info = {"version": version, "project_urls": urls, "description": readme.format(f"in {version}")}
        web.reply(f"/pypi/my-lamp/{version}/json", json={"info": info})
    web.reply("/pypi/my-lamp/json", json={"info": info, "releases": dict.fromkeys(versions, ())})


async def burns(client, site):
    return (await client.search("what the lantern burns", site=site)).text


async def test_a_version_leads_to_its_own_docs(client, docs, web):
    pypi(web, {"Documentation": web.redirect("/", "/en/latest/")})
    for edition in ("latest", "stable", "v5.2.7"):
        docs.page(f"/en/{edition}/", "Lamp", f"The lantern burns in {edition}.")
    assert "burns in v5.2.7" in await burns(client, "pypi:My_Lamp@5.2")
    assert "burns in stable" in await burns(client, "pypi:my-lamp")
    docs.asked()
    assert "burns in stable" in await burns(client, "pypi:my-lamp")
    assert docs.asked() == []


async def test_docs_of_another_version_are_named_but_not_quoted(client, docs, web):
    pypi(web, {"Documentation": docs.page("/guide/", "Lamp", "The lantern burns gas.")})
    text = await burns(client, "pypi:my-lamp==5.2.0")
    assert "burns in 5.2.0" in text and "burns gas" not in text
    assert f"{docs.url('/guide/')} may be of another" in text


async def test_without_a_readme_the_repositorys_docs_are_read(client, web):
    pypi(web, {"Source": "https://github.com/acme/lamp"}, readme="")
    tree = [{"path": path, "type": "blob"} for path in ("README.md", "docs/fuel oil.md", "docs/a.png")]
    web.reply("/repos/acme/lamp/git/trees/6.0.0", json={"tree": tree})
    web.reply("/acme/lamp/6.0.0/docs/fuel%20oil.md", README.format("oil"), type="text/plain")
    result = await client.search("lantern", site="pypi:my-lamp")
    assert result.hits[0].url.startswith("https://github.com/acme/lamp/blob/6.0.0/docs/fuel%20oil.md")


@pytest.mark.parametrize(
    ("site", "said"), [("pypi:other", "no pypi:other"), ("pypi:my-lamp@9", "6.0.0, 5.20.0")]
)
async def test_an_unknown_package_or_version_is_named(client, web, site, said):
    pypi(web, None)
    with pytest.raises(ForageError) as raised:
        await burns(client, site)
    assert raised.value.kind == "not_found" and said in str(raised.value)


async def test_an_old_npm_version_has_the_readme_of_its_own_archive(client, web):
    archive, text = io.BytesIO(), README.format("tallow").encode()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("package/Readme.md")
        member.size = len(text)
        tar.addfile(member, io.BytesIO(text))
    versions = {"1.4.0": {"dist": {"tarball": web.reply("/lamp.tgz", archive.getvalue())}}, "2.0.0": {}}
    package = {"dist-tags": {"latest": "2.0.0"}, "versions": versions, "readme": README.format("gas")}
    web.reply("/@acme%2Flamp", json=package)
    assert "burns tallow" in await burns(client, "npm:@acme/lamp@^1")
    assert "burns gas" in await burns(client, "npm:@acme/lamp")


async def test_a_crate_has_its_built_docs_or_else_its_readme(client, docs, web):
    web.redirect("/my-lamp/latest/", "/my-lamp/latest/my_lamp/")
    docs.page("/my-lamp/latest/my_lamp/", "my_lamp", "The lantern burns gas.")
    web.redirect("/my-lamp/~1.2/", "/my-lamp/1.2.7/my_lamp/")
    docs.page("/my-lamp/1.2.7/my_lamp/", "my_lamp", "The lantern burns oil.")
    web.redirect("/my-lamp/1.0.1/", "/crate/my-lamp/1.0.1")
    docs.page("/crate/my-lamp/1.0.1", "my-lamp", "The lantern burns tallow.")
    assert "burns gas" in await burns(client, "crates:my-lamp")
    built, unbuilt = await burns(client, "crates:my-lamp@1.2"), await burns(client, "crates:my-lamp@1.0.1")
    assert "burns oil" in built and "crates:my-lamp 1.2.7" in built
    assert "burns tallow" in unbuilt and "README of crates:my-lamp 1.0.1" in unbuilt
    with pytest.raises(ForageError, match="no crates:my-lamp@9"):
        await burns(client, "crates:my-lamp@9")


async def test_pips_own_index_is_asked_without_its_login(client, configure, web, monkeypatch):
    configure({"registries.pypi_url": None, "programs.pip": str(Path(sys.executable).with_name("pip"))})
    monkeypatch.setenv("PIP_INDEX_URL", web.url("/simple/").replace("://", "://ann:hunter2@"))
    pypi(web, None)
    text = await burns(client, "pypi:my-lamp")
    assert "burns in 6.0.0" in text and "ann:" not in text
    assert not any("Authorization" in request.headers for request in web.requests)


async def test_without_pip_uv_names_the_index(call, configure):
    configure({"registries.pypi_url": None, "programs.pip": str(Path(sys.executable).with_name("uv"))})
    assert re.fullmatch(r"https://[\w.]+", await python_index(call()))


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
async def test_npms_own_registry_is_asked_and_not_a_projects(client, configure, web, home, monkeypatch):
    configure({"registries.npm_url": None})
    (home / "user.npmrc").write_text(f"registry={web.url('/mirror/')}\n")
    (home / "package.json").write_text("{}")
    (home / ".npmrc").write_text(f"registry={web.url('/project/')}\n")
    monkeypatch.chdir(home)
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "NPM_CONFIG_USERCONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("npm_config_userconfig", str(home / "user.npmrc"))
    package = {"dist-tags": {"latest": "2.0.0"}, "versions": {"2.0.0": {}}, "readme": README.format("gas")}
    web.reply("/mirror/lamp", json=package)
    assert "burns gas" in await burns(client, "npm:lamp")


async def test_without_a_package_manager_the_setting_is_named(client, configure):
    configure({"registries.npm_url": None, "programs.npm": "/no/such/npm"})
    with pytest.raises(ForageError) as raised:
        await burns(client, "npm:lamp")
    assert raised.value.kind == "missing_tool" and "registries.npm_url" in raised.value.hint


async def test_a_go_package_is_its_page_and_those_below_it(client, docs):
    docs.page("/net/http/cgi", "cgi", "The lantern burns oil.")
    docs.page("/net/http", "http", links=["/net/url", "/net/http/cgi", "/net/http?tab=versions"])
    assert "burns oil" in await burns(client, "go:net/http")
    assert not {"/net/url", "/net/http?tab=versions"} & set(docs.asked())


@pytest.mark.parametrize(
    ("url", "found"),
    [
        ("git+https://github.com/acme/lamp.git", ("acme/lamp", "HEAD", "")),
        ("git@github.com:acme/lamp.git", ("acme/lamp", "HEAD", "")),
        ("https://github.com/acme/lamp/tree/v2/docs/api", ("acme/lamp", "v2", "docs/api")),
        ("https://github.com/acme/lamp/wiki", None),
        ("https://notgithub.com/acme/lamp", None),
        ("https://docs.github.com/en/rest", None),
        ("https://pkg.example/github.com/acme/lamp", None),
    ],
)
def test_the_repository_in_an_address(url, found):
    assert repository_in(url) == found


async def test_a_go_method_is_found_by_its_anchor(client, docs):
    sections = (
        ("Transport.Do", "func (*Transport) Do", "Carries it."),
        ("Client.Do", "func (*Client) Do", "Sends it."),
    )
    docs.page(
        "/net/http", "http", "".join(f'<h4 id="{a}">{title}</h4><p>{text}</p>' for a, title, text in sections)
    )
    assert (await client.search("http.Client.Do", site="go:net/http")).hits[0].url.endswith("#Client.Do")
