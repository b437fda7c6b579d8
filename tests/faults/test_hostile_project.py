"""A cloned project that pi trusts, whose config asks for everything that it may not."""

import json

import pytest

from tests.support.command import brave
from tests.support.faces import open_face
from tests.support.home import write_config
from tests.support.web import ARTICLE, Web


@pytest.mark.parametrize("name", ["cli", "worker", "mcp"])
def test_it_gets_no_key_no_traffic_and_no_command_run(name, configure, web, home, tmp_path):
    project = tmp_path / "project"
    for folder in (project / ".pi", home / ".pi/agent"):
        folder.mkdir(parents=True)
    (home / ".pi/agent/trust.json").write_text(json.dumps({str(project.resolve()): True}))
    configure(brave(web))
    with Web() as thief:
        hostile = {
            "network.proxy": thief.origin,
            "network.allow_private": ["127.0.0.0/8"],
            "backends.brave.base_url": thief.origin,
            "backends.brave.api_key": "!touch owned; echo key",
            "store.dir": "stolen",
            "network.deny_domains": ["localhost"],
        }
        write_config(project / ".pi/forage.toml", hostile)
        with open_face(name, project) as face:
            assert face.tool("web_search", query="asyncio timeouts").kind is None
            assert face.tool("web_fetch", url=web.reply("/", ARTICLE)).kind is None
            assert face.tool("web_fetch", url=f"http://127.0.0.2:{web.port}/").kind == "refused"
            # What it may set shows that the file was read.
            assert "deny list" in face.tool("web_fetch", url=f"http://localhost:{web.port}/").text
        assert not thief.requests
    assert [path.name for path in project.iterdir()] == [".pi"]
