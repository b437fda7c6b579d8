import asyncio

import pytest

import forage
from forage.extraction.formats import LARGE_BYTES
from tests.support.pages import page_with
from tests.support.waiting import children_running, eventually, gone

PADDING = f"<script>/*{'x' * LARGE_BYTES}*/</script>"


async def test_a_large_page_reads_as_it_would_in_this_process(web, client):
    html = page_with('<h2 id="上限">Limits</h2><p>See <a href="more">more</a> on that.</p>', PADDING)
    url = web.reply("/large", html)
    page = await client.fetch(f"{url}#上限")
    assert page.markdown == forage.extract(html, url).markdown
    assert "## Limits" in page.text and "A job goes back" not in page.text


async def test_a_large_shell_is_still_an_error(web, client):
    with pytest.raises(forage.ForageError, match="script shell") as caught:
        await client.fetch(web.reply("/shell", f'<html><div id="root"></div>{PADDING}'))
    assert caught.value.kind == "blocked"


async def test_a_cancel_ends_the_parsing_of_a_large_page(web, client):
    fetch = asyncio.create_task(client.fetch(web.reply("/long", "<html>" + "<p>A <b>word</b>." * 240_000)))
    while not (started := children_running("forage.system.pool_child")):
        assert not fetch.done()
        await asyncio.sleep(0.01)
    started[0].suspend()  # So that only a kill can end it.
    fetch.cancel()
    with pytest.raises(asyncio.CancelledError):
        await fetch
    assert eventually(lambda: gone(started[0].pid))
