import pytest

from forage.core import Endpoint
from forage.runtime import SCHEMA
from tests.support.backends import services  # noqa: F401
from tests.support.command import forage  # noqa: F401
from tests.support.replay import replay  # noqa: F401


@pytest.fixture
def everywhere(web, configure, tmp_path):
    """Every endpoint is a path on `web`, named after its key. Returns those that were asked."""
    keys = [f"{section}.{setting.name}" for section, setting in SCHEMA if isinstance(setting, Endpoint)]
    absent = {f"programs.{name}": str(tmp_path / "absent") for name in ("claude", "chromium", "gh", "yt-dlp")}
    configure({key: web.url(f"/{key}") for key in keys} | absent | {"fetch.remote_readers": None})
    return lambda: {request.path.split("/")[1].removesuffix(".base_url") for request in web.requests}
