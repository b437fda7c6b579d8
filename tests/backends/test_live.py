"""One real search on each backend that the user has set up. It spends quota: FORAGE_LIVE=1 pytest -m live."""

import pytest

from forage import backends
from forage.runtime import Runtime
from forage.service.searching import chooser, search


@pytest.mark.live
@pytest.mark.parametrize("id", backends.ids())
async def test_backend_finds_the_python_documentation(id):
    runtime = Runtime()
    call = runtime.call()
    if chooser(call).candidate(id) is None:
        pytest.skip(str(chooser(call).unusable(id)))
    try:
        result = await search(call, "python asyncio documentation", backend=id, limit=10)
    finally:
        await runtime.aclose()

    assert any("python" in hit.url.lower() for hit in result.hits), result.text
