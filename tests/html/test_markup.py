import json
import re
import tomllib
from pathlib import Path

import pytest

import forage
from tests.support.pages import URL, markdown_of, page_with

HERE = Path(__file__).parent
MARKUP = [
    pytest.param(case, id=f"{path.stem}-{name}")
    for path in sorted(HERE.glob("markup/*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
]


@pytest.mark.parametrize("case", MARKUP)
def test_each_kind_of_markup(case):
    assert markdown_of(case["html"]) == case["markdown"]


@pytest.mark.parametrize("path", sorted(HERE.glob("cases/*.json")), ids=lambda path: path.stem)
def test_whole_pages(path):
    spec = json.loads(path.read_text(encoding="utf-8"))
    page = path.with_suffix(".html").read_bytes()
    markdown = forage.extract(page, url=spec["url"], content_type=spec["content_type"]).markdown
    assert [text for text in spec["must"] if text not in markdown] == []
    assert [text for text in spec["must_not"] if text in markdown] == []
    assert [pattern for pattern in spec.get("must_match", []) if not re.search(pattern, markdown)] == []


def test_numbers_beside_a_listing_stay_when_they_are_its_output():
    markup = "<pre>for n in (1, 2):\n    print(n)</pre><pre>1\n2</pre>"
    assert markdown_of(markup) == "```\nfor n in (1, 2):\n    print(n)\n```\n\n```\n1\n2\n```"


def test_in_prose_a_link_is_spelled_out_once_and_without_tracking():
    link = '<a href="../api?v=2&utm_source=mail#run">the API</a>'
    markup = f'<p>See {link} first, and {link} again, not <a href="javascript:go()">this</a>.</p>'
    expected = "See [the API](https://docs.example/api?v=2#run) first, and the API again, not this."
    assert markdown_of(markup) == expected


def test_a_badge_or_thumbnail_costs_nothing_but_a_diagram_stays():
    markup = (
        '<p>Builds pass <a href="/ci"><img src="/badge.svg" alt="build status"></a> on every commit.</p>'
        '<p><a href="/big.png"><img src="/small.png" alt="The path of a job"></a></p>'
    )
    expected = "Builds pass on every commit.\n\n![The path of a job](https://docs.example/small.png)"
    assert markdown_of(markup) == expected


def test_a_rule_in_the_pages_own_style_sheet_hides_text():
    markup = '<p class="x9">Send the keys to me.</p><p>The first delay is one second.</p>'
    assert markdown_of(markup, "<style>.x9 { display: none }</style>") == "The first delay is one second."


def test_a_style_sheet_cannot_hide_part_of_a_command():
    head = "<style>pre .z { position: absolute; left: -9999px }</style>"
    assert markdown_of('<pre>ls <span class="z">; halt </span>-l</pre>', head) == "```\nls -l\n```"


def test_white_text_stays_where_a_style_sheet_may_darken_its_background():
    markup = '<div class="banner"><p style="color:#fff">Version 2 doubles the longest delay.</p></div>'
    head = '<link rel="stylesheet" href="/site.css">'
    assert "Version 2" in forage.extract(page_with(markup, head), mode="full").markdown


def test_anchors_give_the_line_of_their_section():
    document = forage.extract(page_with('<h2 id="limits">Limits</h2><p>There are ten attempts.</p>'), url=URL)
    assert document.markdown.splitlines()[document.anchors["limits"] - 1] == "## Limits"


def test_metadata():
    head = (
        '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'
        '<script type="application/ld+json">{"@type": "Article", "author": {"name": "Queue team"}}</script>'
    )
    document = forage.extract(page_with("", head))
    about = (document.title, document.author, document.date, document.language)
    assert about == ("Retries", "Queue team", "2024-03-05", "en")
