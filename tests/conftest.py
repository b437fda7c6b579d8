import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forage.runtime import Caller, Runtime
from tests.support.home import isolate, no_resolver, offline_settings, write_config
from tests.support.web import Web

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") and os.environ.get("FORAGE_LIVE") != "1":
        pytest.skip("calls real services; set FORAGE_LIVE=1")


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout, which is other people's and so not committed."""
    if not (SHARED / "score.py").exists():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Also the environment of any subprocess. The user config is `home / "config.toml"`."""
    isolate(monkeypatch, tmp_path / "home")
    return tmp_path / "home"


@pytest.fixture
def configure(home):
    """`configure({"dotted.key": value})` adds to the offline settings; None removes a key."""
    current = offline_settings(home / "store")

    def change(changes=None):
        current.update(changes or {})
        write_config(home / "config.toml", current)
        return home / "config.toml"

    change()
    return change


@pytest.fixture
async def runtime(configure):
    """Looking up any name fails the test."""
    runtime = Runtime(resolver=no_resolver)
    yield runtime
    await runtime.aclose()


@pytest.fixture
def call(runtime, tmp_path):
    """`call(**caller_fields)` makes a Call under the config as it is now."""
    return lambda **fields: runtime.call(Caller(**{"cwd": tmp_path, **fields}))


@pytest.fixture
async def client(configure):
    from forage import Client

    async with Client() as client:
        yield client
