"""Properties that hold for every page, and pages at the extremes."""

import re
import string
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import forage
from forage.core import printable
from forage.extraction.html import hints
from tests.html.maps import faults
from tests.support.pages import markdown_of, page_with

TAGS = """div p span a b code pre table tr td th thead ul ol li dl dt dd h1 h2 blockquote details summary
sup br img math mfrac mi button label input noscript template textarea main nav article x-tab svg text"""
ATTRIBUTES = [
    *(f'class="{name}"' for name in ["line", "gutter", "tabs", "note", "post-body", "author", "sig"]),
    *(f'role="{name}"' for name in ["tablist", "tab", "tabpanel", "table", "row", "cell", "doc-footnote"]),
    *['colspan="3"', 'rowspan="0"', 'start="²"', "reversed", "hidden", 'href="#a"', 'id="a"', 'href="//["'],
    *['type="radio"', 'slot="nav"', 'style="color:#fff"', 'alt="x"', "", "", ""],
    *['id="b"', 'name="c"', 'rel="next"', 'type="a"', 'align="right"', 'class="classifier"'],
]
PIECES = st.one_of(
    st.builds("<{} {}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS.split())),
    st.sampled_from(
        ["1", "2", "²", "٣", "\n", " ", "word", "|", "```", "\x1b[2J", "&#x202e;", "漢字", "-x", "f(x)"]
    ),
)


@given(st.lists(PIECES, max_size=60).map("".join), st.sampled_from(["main", "full"]))
def test_tag_soup_gives_printable_text_and_a_true_map(soup, mode):
    document = forage.extract(page_with(soup), url="https://a.example/", mode=mode)
    assert printable(document.markdown) == document.markdown
    assert all(0 < line <= document.markdown.count("\n") + 1 for line in document.anchors.values())
    assert faults(document) == []


@given(st.binary(max_size=300))
def test_any_bytes_give_a_document_or_our_own_error(data):
    with suppress(forage.ForageError):
        markdown = forage.extract(b"<html>" + data, content_type="text/html").markdown
        assert printable(markdown) == markdown


LINES = st.lists(st.text('ab1 \t`<>&*_|#-~\\"é漢', max_size=12), min_size=1, max_size=6)
WRAPPERS = {
    "plain": lambda lines: "\n".join(lines),
    "breaks": lambda lines: "<br>".join(lines),
    "line spans": lambda lines: "\n".join(f'<span class="line">{line}</span>' for line in lines),
    "line divs": lambda lines: "".join(f"<div>{line}</div>" for line in lines),
    "numbered": lambda lines: "".join(
        f'<span class="line"><span class="ln">{n}</span><span>{line}\n</span></span>'
        for n, line in enumerate(lines)
    ),
}


@given(LINES, st.sampled_from(sorted(WRAPPERS)))
def test_code_arrives_exactly_however_its_lines_are_marked(middle, wrapper):
    lines = ["start()", *middle, "end()"]
    markdown = markdown_of(f"<pre><code>{WRAPPERS[wrapper]([escape(line) for line in lines])}</code></pre>")
    fence, *body, closing = markdown.split("\n")
    assert body == lines
    assert fence == closing and not any(fence in line for line in lines)


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=4), min_size=1)
)
def test_every_row_of_a_table_has_the_same_width(rows):
    cells = ("".join(f"<td colspan={wide} rowspan={tall}>a|b" for wide, tall in row) for row in rows)
    lines = markdown_of("<table><tr><th>One<th>Two<tr>" + "<tr>".join(cells) + "</table>").split("\n")
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in lines}) == 1


@pytest.mark.parametrize("tag", ["div", "b", "blockquote", "ul><li", "table><tr><td", "pre"])
def test_nesting_100_000_deep(tag):
    markdown = forage.extract(
        "<html>" + f"<{tag}>" * (100_000 // (1 + tag.count(">"))) + "Deep down."
    ).markdown
    assert "Deep down." in markdown and len(markdown) < 200


def test_a_huge_span_does_not_make_a_huge_table():
    table = "<table><tr><th>a<th>b<tr><td colspan=2000000000 rowspan=2000000000>x<td>y</table>"
    assert len(markdown_of(table)) < 200


def test_a_table_of_50_000_rows_is_whole():
    table = "<table><tr><th>n<th>name" + "".join(f"<tr><td>{n}<td>job" for n in range(50_000)) + "</table>"
    assert markdown_of(table).count("| job |") == 50_000


def test_a_page_past_the_limit_is_refused():
    with pytest.raises(forage.ForageError, match="10 MiB") as caught:
        forage.extract(b"<p>x" * 3_000_000)
    assert caught.value.kind == "too_large"


@pytest.mark.parametrize("count", [200, 700])
@pytest.mark.parametrize("opening", ["<div>", "<div><p>", '<div class="text"><p>'])
def test_no_paragraph_is_lost_to_unclosed_boxes(opening, count):
    said = "tells how a worker claims a job, and what happens when it fails to report back in time."
    page = "<html>" + "".join(f"{opening}Paragraph {n} {said}" for n in range(count))
    assert forage.extract(page).markdown.count(said) == count


@given(
    st.from_regex(
        hints._ANY_PREFIXED.pattern, fullmatch=True, alphabet=string.ascii_lowercase + string.digits + "-_"
    )
)
def test_the_shortcut_for_class_names_misses_no_hint(name):
    assert hints.class_hints(f"wide {name.upper()}") or len(name) > 60
