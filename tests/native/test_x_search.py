from datetime import date

import pytest

from forage.core import ForageError
from forage.service.x_search import x_search, x_search_available
from tests.support.native import FakeHost, searched

POST = "https://x.com/gvanrossum/status/1"


@pytest.fixture
def xai(configure, web):
    configure({"backends.xai.base_url": web.origin, "backends.xai.api_key": "xai-key"})
    used = {"type": "custom_tool_call", "name": "x_keyword_search", "input": "{}"}
    web.route("/v1/responses", lambda request: searched(f"It shipped 🎉[[1]]({POST})", used))
    return web


async def test_it_needs_a_credential(call):
    assert not x_search_available(call())
    assert x_search_available(call(host=FakeHost({"grok-build": ("oauth", "grant")})))
    with pytest.raises(ForageError, match="XAI_API_KEY") as raised:
        await x_search(call(), "python")
    assert raised.value.kind == "auth"


async def test_posts_are_cited_under_a_summary_and_recorded(xai, configure, call):
    configure({"backends.xai.x_model": "grok-x", "backends.xai.model": "grok-web"})
    result = await x_search(call(), "python 3.15")
    sent = xai.requests[0].json
    assert (sent["model"], sent["tools"]) == ("grok-x", [{"type": "x_search"}])
    assert sent["input"][0]["content"].endswith("python 3.15")
    assert result.answer == "It shipped 🎉[1]"
    assert [(hit.url, hit.title) for hit in result.hits] == [(POST, "Post by @gvanrossum")]
    assert "A model's summary" in result.text
    assert call().store.entry(result.id).id == result.id


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (
            {"from_date": "2026-10-01", "to_date": "2026-10-01"},
            {"from_date": "2026-10-01", "to_date": "2026-10-02"},
        ),
        ({"from_date": " 2026/1/5 "}, {"from_date": "2026-01-05"}),
        ({"to_date": date(2026, 12, 31)}, {"to_date": "2027-01-01"}),
        ({"to_date": "2026-02-28T10:00:00Z"}, {"to_date": "2026-03-01"}),
        ({"to_date": "9999-12-31", "from_date": ""}, {}),
        ({"handles": ["@a, b", "https://x.com/c?s=20", "A"]}, {"allowed_x_handles": ["a", "b", "c"]}),
        ({"handles": "-@a -b"}, {"excluded_x_handles": ["a", "b"]}),
        ({"handles": ["a", "b", "-B", "-c"]}, {"allowed_x_handles": ["a"]}),
    ],
)
async def test_filters_as_people_type_them(arguments, options, xai, call):
    await x_search(call(), "python", **arguments)
    assert xai.requests[0].json["tools"] == [{"type": "x_search", **options}]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"query": " "}, "empty"),
        ({"from_date": "03/04/2026"}, "YYYY-MM-DD"),
        ({"to_date": "2026-02-30"}, "to_date"),
        ({"from_date": "2026-10-02", "to_date": "2026-10-01"}, "after"),
        ({"handles": ["a.b"]}, "not a handle"),
        ({"handles": ["a", "-a"]}, "also excluded"),
        ({"handles": [f"user{n}" for n in range(21)]}, "over 20"),
    ],
)
async def test_bad_arguments_spend_nothing(arguments, says, xai, call):
    with pytest.raises(ForageError, match=says) as raised:
        await x_search(call(), **{"query": "python", **arguments})
    assert (raised.value.kind, xai.requests) == ("bad_request", [])


async def test_an_answer_without_a_search_is_a_failure(xai, call):
    xai.route("/v1/responses", lambda request: searched(call={"type": "reasoning"}))
    with pytest.raises(ForageError, match="without running a search"):
        await x_search(call(), "python")
