"""Playing a fixture, written or recorded, to the real code. backends/fixtures/README.md has the format."""

import sys
from contextlib import contextmanager

import pytest

from forage.core import Endpoint, ForageError
from forage.diagnosis.probes import probes
from forage.diagnosis.reader_checks import try_reader
from forage.runtime import SCHEMA
from forage.service.searching import search
from tests.support.backends import KEY, fits, read_fixture
from tests.support.native import chatgpt_token

STAND_IN = """#!{python}
import json, sys
from http.client import HTTPConnection

server = HTTPConnection("{host}")
server.request("POST", "/run", json.dumps({{"args": sys.argv[1:], "stdin": sys.stdin.read()}}))
reply = server.getresponse()
sys.stdout.buffer.write(reply.read())
sys.exit(int(reply.getheader("x-exit", 0)))
"""


class Replay:
    def __init__(self, services, monkeypatch, folder):
        self._services, self._monkeypatch, self._folder = services, monkeypatch, folder

    @contextmanager
    def playing(self, section, fixture):
        """Sets a section up as the fixture says, all on loopback. An unplanned request fails."""
        services = self._services
        endpoints = (setting for setting in SCHEMA.settings(section) if isinstance(setting, Endpoint))
        config = {f"{section}.{setting.name}": services.base for setting in endpoints}
        for name, value in fixture.get("env", {}).items():
            self._monkeypatch.setenv(name, value)
        if program := fixture.get("program"):
            if sys.platform == "win32":
                pytest.skip("the stand-in program needs a #! line")
            path = self._folder / program
            path.write_text(STAND_IN.format(python=sys.executable, host=services.base.partition("//")[2]))
            path.chmod(0o700)
            config[f"programs.{program}"] = str(path)
        services.configure(config | fixture.get("config", {}) | {"readers.github.use_gh": False})
        unplanned = []

        def answer(request):
            for exchange in (fixture, *fixture.get("also", ())):
                if fits(exchange["request"], request):
                    return exchange["reply"]
            unplanned.append(request)
            return {"status": 500}

        services.answer = answer
        try:
            yield
        finally:
            assert unplanned == []
            assert any(fits(fixture["request"], request) for request in services.requests)

    async def search(self, id, fixture):
        with self.playing(f"backends.{id}", fixture):
            return await search(self._services.call(), backend=id, **fixture["search"])

    async def recording(self, path):
        """A file from `doctor --live --record`: it must fail as its `errors` say, or work if it has none."""
        fixture = read_fixture(path, self._services.base)
        if fixture.get("backend") == "codex":
            fixture = read_fixture(path, self._services.base, chatgpt_token(KEY))
        assert fixture["format"] == 1
        for case in fixture.get("errors", [{}]):
            played = fixture | case
            kind, said = await (self._backend(played) if "backend" in played else self._reader(played))
            assert kind == played.get("kind"), said
            assert played.get("says", "") in said

    async def _backend(self, fixture):
        try:
            found = await self.search(fixture["backend"], fixture)
        except ForageError as error:
            return error.kind, str(error)
        # As in the live check, whose query has results everywhere.
        return (None if found.hits or found.answer else "bad_reply"), found.text

    async def _reader(self, fixture):
        probe = probes()[fixture["reader"]]
        with self.playing(probe.section, fixture):
            check = await try_reader(self._services.call(), probe)
        return check.kind, f"{check.message} {check.remedy}"


@pytest.fixture
def replay(services, monkeypatch, tmp_path):
    return Replay(services, monkeypatch, tmp_path)
