"""What is made of findings: filters, duplicates, merging, citations and the reply's budget."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage.core import Citation, Findings, ForageError, Hit, Query
from forage.core.search import Failure, Source, Summary
from forage.replies.calls import Calls
from forage.replies.frame import within_host_limits
from forage.replies.searches import Listing, render_search
from forage.routing.hits import sift
from forage.routing.merging import merge
from forage.routing.queries import build_query

A, B, C = (f"https://{name}.example/" for name in "abc")
ANY = Query("q")


def kept(*urls, query=ANY):
    return [hit.url for hit in sift("x", Findings(tuple(map(Hit, urls))), query).hits.values()]


def cited(answer, *ends):
    findings = Findings((Hit(A),), answer, tuple(Citation(end, A) for end in ends))
    return merge([sift("x", findings, ANY)], 5).summaries[0].text


@pytest.mark.parametrize(
    "twin",
    [
        "http://www.A.example:80/d%6Fc/?y=2&x=1",
        "https://a.example/doc?x=1&utm_source=feed&y=2",
        "https://a.example./doc?x=1&y=2#section",
    ],
)
def test_spellings_of_one_address_are_one_result(twin):
    assert kept(f"{A}doc?x=1&y=2", twin) == [f"{A}doc?x=1&y=2"]


@pytest.mark.parametrize("other", ["Doc?v=1", "doc?v=2", "doc", "doc?v=1#/route"])
def test_different_pages_are_kept_apart(other):
    assert len(kept(f"{A}doc?v=1", A + other)) == 2


def test_addresses_lose_trackers_and_cannot_break_the_line():
    assert kept(
        f"{A}?utm_medium=x#top", f"{B}a b\nc\x1b", "javascript:alert(1)", "https://u:p@c.example/"
    ) == [
        f"{A}#top",
        f"{B}a%20bc",
    ]


def test_results_with_no_usable_address_are_a_bad_reply():
    with pytest.raises(ForageError) as raised:
        kept("/relative", "")
    assert raised.value.kind == "bad_reply"


def test_domains_match_whole_labels_and_exclusion_wins():
    query = build_query("q", 5, None, ["a.example", "-old.a.example"])
    urls = [
        "https://docs.a.example/",
        "https://old.a.example/",
        "https://nota.example/",
        "https://a.example.evil/",
    ]
    assert kept(*urls, "https://b.example\\@a.example/", query=query) == urls[:1]


def test_recency_that_a_backend_cannot_apply_drops_known_old_results_and_is_reported():
    today = datetime.now(UTC).isoformat()
    hits = (Hit(A, date="March 3, 2019"), Hit(B, date=today), Hit(C, date="last spring"))

    found = sift("x", Findings(hits, unapplied=("recency",)), Query("q", recency="week"))

    assert [hit.url for hit in found.hits.values()] == [B, C]
    assert "could not apply recency" in found.notes[0]


@pytest.mark.parametrize(
    "typed",
    [
        "Docs.Example",
        "https://www.docs.example/a/b?c",
        "*.docs.example",
        "site:docs.example",
        " docs.example., ",
    ],
)
def test_a_domain_is_understood_as_people_type_it(typed):
    query = build_query(" two\n words ", 5, "Week", [typed, "-bücher.example"])
    assert query == Query("two words", 5, "week", ("docs.example",), ("xn--bcher-kva.example",))


@pytest.mark.parametrize(
    "arguments",
    [
        (" \n", 5, None, ()),
        ("x" * 2001, 5, None, ()),
        ("q", 0, None, ()),
        ("q", 21, None, ()),
        ("q", 5, "decade", ()),
        ("q", 5, None, ['a"b.example']),
        ("q", 5, None, ["-"]),
        ("q", 5, None, ["a.example", "-a.example"]),
        ("q", 5, None, [f"{n}.example" for n in range(51)]),
    ],
)
def test_bad_arguments_are_refused_with_a_remedy(arguments):
    with pytest.raises(ForageError) as raised:
        build_query(*arguments)
    assert raised.value.kind == "bad_request"
    assert raised.value.hint


def test_agreement_outranks_one_backends_favourite():
    one = sift("one", Findings((Hit(A), Hit(C))), ANY)
    two = sift("two", Findings((Hit(B), Hit("http://www.c.example", "C", "filled in"))), ANY)

    sources = merge([one, two], 2).sources

    assert sources == (Source(C, "C", "filled in", found_by=("one", "two")), Source(A, found_by=("one",)))


def test_cited_sources_outlast_the_limit_and_keep_their_numbers():
    findings = Findings(
        (Hit(A), Hit(B), Hit(C)), "One. Two.", (Citation(4, C), Citation(9, B), Citation(9, C))
    )

    merged = merge([sift("x", findings, ANY)], 1)

    assert [source.url for source in merged.sources] == [B, C]
    assert merged.summaries[0].text == "One.[2] Two.[1][2]"
    assert "limit was not applied" in merged.notes[0]


def test_a_citation_of_an_excluded_source_goes_with_it():
    findings = Findings((Hit(A), Hit(B)), "One. Two.", (Citation(4, A), Citation(9, B)))

    merged = merge([sift("x", findings, Query("q", exclude=("a.example",)))], 5)

    assert merged.summaries[0].text == "One. Two.[1]"
    assert "could not apply domains to its summary" in merged.notes[0]


@pytest.mark.parametrize(
    ("answer", "end", "expected"),
    [
        ("你好🎉世界。再见", 6, "你好🎉世界。[1]再见"),
        ("a 👩\u200d💻 b", 3, "a 👩\u200d💻[1] b"),
        ("a 👩\u200d💻 b", 4, "a 👩\u200d💻[1] b"),
        ("One.\n\nTwo.", 6, "One.[1]\n\nTwo."),
        ("a\r\nb. c", 5, "a\nb.[1] c"),
        ("Use `items` here", 8, "Use `items` [1] here"),
        ("Read sys.argv next", 13, "Read sys.argv [1] next"),
        ("At https://a.example/dl", 23, "At https://a.example/dl [1]"),
        ("Run:\n\n    pip install foo\n\nDone.", 25, "Run:\n\n    pip install foo\n[1]\n\nDone."),
        ("> ```\n> rm x\n> ```", 12, "> ```\n> rm x\n> ```\n[1]"),
        ("```py\nx = items\n```\nDone", 15, "```py\nx = items\n```\n[1]\nDone"),
        ("Short", 99, "Short[1]"),
    ],
)
def test_a_citation_splits_neither_code_nor_a_character(answer, end, expected):
    assert cited(answer, end, end) == expected


@settings(max_examples=40)
@given(
    budget=st.integers(500, 50_000),
    count=st.integers(0, 20),
    word=st.sampled_from(["word ", "漢字🎉", "line\n"]),
    summary=st.sampled_from([0, 20, 12_000]),
    failures=st.integers(0, 8),
)
def test_a_reply_keeps_to_its_budget_and_says_when_it_is_shortened(budget, count, word, summary, failures):
    listing = Listing(
        "x",
        tuple(Source(f"{A}{n}", "Title " * 9, word.strip() * 100) for n in range(count)),
        (Summary("x", "m", word * summary + "END"),) if summary else (),
        tuple(Failure(f"backend{n}", "quota", "why " * 80) for n in range(failures)),
    )

    text = render_search(listing, budget=budget, calls=Calls(), record_id="s123")

    assert len(text) <= budget
    assert within_host_limits(text)
    assert all(f"backend{n}" in text for n in range(failures))
    whole = text.count(word.strip() * 100) >= count and ("END" in text or not summary)
    assert whole or text.endswith('web_read({"id":"s123"})')


def test_a_shortened_summary_leaves_out_a_code_block_rather_than_cutting_it():
    summary = Summary("x", "m", "Intro.\n\n```\n" + "line of code\n" * 200 + "```")

    text = render_search(Listing("x", (Source(A),), (summary,)), budget=600, calls=Calls())

    assert "Intro." in text
    assert "line of code" not in text
    assert A in text


def test_excluding_www_leaves_the_rest_of_the_site():
    query = build_query("q", 5, None, "a.example, -www.a.example")
    assert kept("https://www.a.example/", "https://docs.a.example/", query=query) == [
        "https://docs.a.example/"
    ]


def test_a_snippet_marks_a_code_block_instead_of_flattening_it():
    excerpt = "Use `wait`:\n```py\n# first\nif x:\n    go()\n```\nThen:\n```\ncut off"
    (hit,) = sift("x", Findings((Hit(A, snippet=excerpt),)), ANY).hits.values()
    assert hit.snippet == "Use `wait`: [code] Then: [code]"
