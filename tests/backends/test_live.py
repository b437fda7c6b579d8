"""One real search on each backend that the user has set up. It spends quota: FORAGE_LIVE=1 pytest -m live."""

import os

import pytest

from forage import backends
from forage.config.files import user_config_path
from forage.service.runtime import Runtime
from forage.service.searching import chooser, search

# Taken at collection, before any fixture hides the user's keys and config.
ENVIRONMENT = dict(os.environ)


@pytest.mark.live
@pytest.mark.parametrize("id", backends.ids())
async def test_backend_finds_the_python_documentation(id, monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    runtime = Runtime(user_config_path(ENVIRONMENT))
    call = runtime.call()
    if chooser(call).candidate(id) is None:
        pytest.skip(str(chooser(call).unusable(id)))
    try:
        result = await search(call, "python asyncio documentation", backend=id, limit=10)
    finally:
        await runtime.aclose()

    assert any("python" in hit.url.lower() for hit in result.hits), result.text
