"""The lifetime of a Python client."""

import asyncio

import pytest

import forage
from forage.system.transport import REQUESTS_PER_HOST
from tests.support.errors import failure
from tests.support.waiting import eventually
from tests.support.web import ARTICLE


def test_the_blocking_api(configure, web):
    assert forage.fetch(web.reply("/", ARTICLE)).title == "Timeouts"


async def test_the_blocking_api_inside_a_running_loop(configure, web):
    assert forage.fetch(web.reply("/", ARTICLE)).title == "Timeouts"


async def test_closing_does_not_pass_off_half_a_page_as_whole(client, web, home):
    def half(request):
        request.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n" + ARTICLE.encode())
        web.stopping.wait()

    url = web.route("/", half)
    running_or_queued = [asyncio.create_task(client.fetch(url)) for _ in range(REQUESTS_PER_HOST + 2)]
    assert await asyncio.to_thread(eventually, lambda: len(web.requests) == REQUESTS_PER_HOST)
    await client.aclose()
    web.stopping.set()
    assert {(await failure(task)).kind for task in running_or_queued} == {"transient"}
    assert not list(home.glob("store/pages/*.md"))


def test_a_client_moves_to_another_event_loop_only_once_it_is_closed(configure, web):
    client, url = forage.Client(), web.reply("/", ARTICLE)
    asyncio.run(client.fetch(url))
    assert "another event loop" in asyncio.run(failure(client.fetch(url, refresh=True))).message
    asyncio.run(client.aclose())

    async def again():
        async with client:
            return await client.fetch(url, refresh=True)

    assert asyncio.run(again()).title == "Timeouts"


@pytest.mark.parametrize("arguments", [{"url": None}, {"url": b"x"}, {"focus": ["a"]}])
async def test_an_argument_of_the_wrong_type_is_a_bad_request(client, web, arguments):
    error = await failure(client.fetch(**{"url": web.reply("/", ARTICLE), **arguments}))
    assert error.kind == "bad_request"
