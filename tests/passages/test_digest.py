import threading

from forage.service import digest
from forage.service.digest import read_hits
from tests.support.web import Response

ANSWER = "A zebra sleeps standing up, and lies down only when the rest of its herd keeps watch nearby."
FILLER = "\n\n".join(f"Paragraph {n} is about something else." for n in range(100))


def page(web, path, text):
    return web.reply(path, f"# Page\n\n{FILLER}\n\n## More\n\n{text}", type="text/markdown")


async def test_hits_are_fetched_at_once_and_share_the_budget(web, call):
    together = threading.Barrier(3, timeout=5)

    def answer(request):
        together.wait()
        facts = (f"Zebra {request.path * 9} number {n}." for n in range(300))
        return Response("\n\n".join(facts), type="text/markdown")

    texts = await read_hits(call(), "zebra", [web.route(f"/{name}", answer) for name in "abc"], 2400)

    assert all(len(source.text) > 600 and source.id for source in texts)
    assert sum(len(source.text) for source in texts) <= 2400


async def test_a_near_copy_of_an_earlier_source_is_left_out(web, call):
    urls = [
        page(web, "/a", ANSWER),
        page(web, "/b", f"**{ANSWER}** Copied."),
        page(web, "/c", "Zebras graze."),
    ]

    first, copy, other = await read_hits(call(), "zebra", urls, 3000)

    assert ANSWER in first.text
    assert (copy.text, copy.failure) == ("", "it repeats an earlier source")
    assert "Zebras graze." in other.text


async def test_slow_and_failing_pages_do_not_hold_up_the_rest(web, call, monkeypatch):
    monkeypatch.setattr(digest, "_STRAGGLER_SECONDS", 0.3)
    hanging = web.route("/slow", lambda request: web.stopping.wait() and None)
    urls = [hanging, web.url("/missing"), "ftp://x.example/", page(web, "/good", ANSWER)]

    slow, missing, odd, good = await read_hits(call(), "zebra", urls, 3000)

    assert "too slow" in slow.failure
    assert missing.failure.startswith("not_found")
    assert (odd.text, bool(odd.failure)) == ("", True)
    assert ANSWER in good.text
