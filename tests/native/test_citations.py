import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.backends import gemini
from forage.backends._answers import Answer
from forage.backends._citations import Span, unmark

A, B = "https://a.example/", "https://b.example/"
UNITS = {
    "code points": len,
    "UTF-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "UTF-8": lambda text: len(text.encode()),
}
sentences = st.lists(
    st.text("aé漢字🐍😀", min_size=1, max_size=9).map(lambda s: s + "。"), min_size=1, max_size=5
)


def marked(text, citations):
    for citation in sorted(citations, key=lambda c: c.end)[::-1]:
        text = f"{text[: citation.end]}<{citation.url[8]}>{text[citation.end :]}"
    return text


@pytest.mark.parametrize("unit", UNITS)
@given(sentences)
def test_claims_end_in_the_right_place_whatever_the_unit(unit, claims):
    ends = [UNITS[unit]("".join(claims[:count])) for count in range(len(claims) + 1)]
    spans = [Span(A, ends[at], ends[at + 1]) for at in range(len(claims))]
    assert marked(*unmark("".join(claims), spans, {A})) == "".join(f"{claim}<a>" for claim in claims)


@pytest.mark.parametrize("unit", UNITS)
def test_one_claim_in_the_middle_of_an_answer(unit):
    before, claim = "🐍🐍 Intro. ", "超时 😀 cancels it."
    span = Span(A, UNITS[unit](before), UNITS[unit](before + claim))
    text = f"{before}{claim} The rest of this answer is long enough for any offset to land in"
    assert f"{claim}<a> The rest" in marked(*unmark(text, [span], {A}))


@pytest.mark.parametrize("marker", [f" ([a.example]({A}?utm_source=openai))", f"[[1]]({A})"])
@given(sentences, st.integers(0, 500))
def test_markers_are_replaced_whatever_their_offsets(marker, claims, offset):
    text = "".join(claim + marker for claim in claims)
    assert marked(*unmark(text, [Span(A, 0, offset)], {A})) == "".join(f"{claim}<a>" for claim in claims)


@given(sentences)
def test_gemini_counts_bytes_within_each_part(claims):
    supports = [
        {"segment": {"partIndex": at, "endIndex": len(claim.encode())}, "groundingChunkIndices": [0]}
        for at, claim in enumerate(claims)
    ]
    candidate = {
        "content": {"parts": [{"text": f"{claim}尾"} for claim in claims]},
        "groundingMetadata": {"groundingChunks": [{"web": {"uri": A}}], "groundingSupports": supports},
    }
    findings = gemini.parse({"candidates": [candidate]}).findings("m")
    assert marked(findings.answer, findings.citations) == "".join(f"{claim}<a>尾" for claim in claims)


def test_a_claim_moves_with_the_markers_removed_before_it():
    text = f"One. ([a]({A})) Two. Three."
    span = Span(B, text.index("Two"), text.index(" Three"))
    assert marked(*unmark(text, [span], {A, B})) == "One.<a> Two.<b> Three."


def test_chatgpts_reference_tokens_become_citations():
    text = "One. \ue200cite\ue202turn0search1\ue201 Two."
    assert marked(*unmark(text, [Span(A, 5, text.index(" Two"))], {A})) == "One.<a> Two."


def test_a_marker_may_hold_several_sources():
    assert marked(*unmark(f"One ([a]({A}), [b]({B})).", [], {A, B})) == "One<a><b>."


@pytest.mark.parametrize(
    "text",
    [
        f"```md\nSee ([docs]({A})) and [[1]]({A})\n```",
        f"1. Write:\n   ~~~\n   [docs]({A})\n   ~~~\n",
        f"````\n```\n[docs]({A})\n```\n````",
        f"Write `[docs]({A})` or ``[x]({A})``.",
        f"```\n[never closed]({A})",
        f"![a picture]({A})",
        f"A link that no search found: [docs]({B}).",
        f"Nor this one ([docs]({B})).",
    ],
)
def test_code_and_other_links_stay_as_written(text):
    assert unmark(text, [], {A}) == (text, [])


def test_a_linked_number_is_kept():
    assert marked(*unmark(f"Use Node [22]({A}).", [], {A})) == "Use Node 22<a>."


def test_trimming_the_answer_moves_its_citations():
    answer = Answer()
    answer.add_text(*unmark("\n\n One.\n", [Span(A, 0, 8)], {A}))
    findings = answer.findings("m")
    assert marked(findings.answer, findings.citations) == "One.<a>"
