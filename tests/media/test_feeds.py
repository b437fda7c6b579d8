import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forage.core import ForageError, one_line, printable
from forage.extraction.feeds import feed_document, is_feed
from forage.passages.partmap import PartMap

ITEM = (
    "<item><title>Vec&lt;T&gt; größer</title><link>/a?x=1&amp;copy=2</link><dc:creator>Ann</dc:creator>"
    "<pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate>"
    "<description><![CDATA[<p>One</p><p>two &amp; three</p>]]>"
    "</description></item>"
)
RSS = (
    f'<rss version="2.0"><channel><title>News</title><image><title>Logo</title></image>{ITEM}</channel></rss>'
)
EXPECTED = (
    "# News\n\n## Vec<T> größer\n\nhttps://blog.test/a?x=1&copy=2 · 2026-03-03 · Ann\n\nOne two & three\n"
)


def read(data):
    data = data if isinstance(data, bytes) else data.encode()
    assert is_feed(data)
    return feed_document(data, "https://blog.test/feed")


@pytest.mark.parametrize(
    "data",
    [
        RSS,
        RSS.replace(' version="2.0"', ""),
        RSS.replace("&amp;copy", "&copy").replace("ö", "&ouml;"),
        '\ufeff\n<?xml version="1.0"?>\r\n<!-- made by a tool --><?xml-stylesheet href="a"?>'
        + RSS
        + "<!-- x -->junk",
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + RSS).encode("latin-1"),
        ('<?xml version="1.0" encoding="gb18030"?>' + RSS).encode("gb18030"),
        RSS.encode("utf-16"),
    ],
)
def test_rss_as_it_is_really_served_gives_the_same_list(data):
    document = read(data)
    assert (document.markdown, document.title, document.notes) == (EXPECTED, "News", ())


def test_atom_tells_text_from_html_and_takes_the_alternate_link():
    document = read(
        '<feed xmlns="http://www.w3.org/2005/Atom"><title type="html">A &amp;amp; B</title>'
        "<entry><title>v2</title>"
        '<link rel="self" href="/self"/><link href="/v2"/><updated>2026-01-02T03:04:05Z</updated>'
        "<author><name>Bo</name><uri>https://bo.test</uri></author>"
        "<summary>Use Vec&lt;T&gt;</summary></entry></feed>"
    )
    assert document.markdown == "# A & B\n\n## v2\n\nhttps://blog.test/v2 · 2026-01-02 · Bo\n\nUse Vec<T>\n"


def test_rss_1_lists_the_items_beside_its_channel():
    document = read(
        '<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Old</title></channel>'
        "<item><title>First</title><link>javascript:alert(1)</link></item></rdf:RDF>"
    )
    assert document.markdown == "# Old\n\n## First\n"


def test_a_feed_cut_short_keeps_its_whole_entries():
    document = read(RSS.replace("</channel></rss>", "<item><tit"))
    assert document.markdown.startswith(EXPECTED)
    assert "cut off" in document.notes[0]


def test_long_entries_are_shortened_with_a_note():
    document = read(RSS.replace("<p>One", "<p>" + "word " * 500))
    assert len(document.markdown) < 800
    assert "cut short" in document.notes[0]


def test_declared_entities_are_never_expanded():
    document = read('<!DOCTYPE rss [<!ENTITY big "expanded">]>' + RSS.replace("News", "&big;"))
    assert document.title == "&big;"


@pytest.mark.parametrize(
    "data", [b"<html><rss>", b"<feed><item/></feed>", b"<urlset/>", b"see <rss version='2.0'>"]
)
def test_other_markup_is_not_a_feed(data):
    assert not is_feed(data)


PHRASES = st.lists(st.sampled_from(["a", "<b>", "&amp;", "&", "# ", "```", "]]>", "é", "字", " ", "\n"])).map(
    lambda parts: "x" + "".join(parts[:20])
)


@given(st.lists(st.tuples(PHRASES, PHRASES), max_size=5))
def test_each_entry_is_one_heading_whatever_its_text(entries):
    body = "".join(
        f"<entry><title>{html.escape(title)}</title><summary>{html.escape(summary[1:])}</summary></entry>"
        for title, summary in entries
    )
    layout = PartMap(read(f'<feed xmlns="http://www.w3.org/2005/Atom">{body}</feed>'))
    assert [layout.lines[h.start] for h in layout.headings] == [
        f"## {one_line(title)}" for title, _ in entries
    ]
    assert {block.kind for block in layout.blocks} <= {"text"}


@given(st.integers(5, len(RSS)), st.binary(max_size=8), st.integers(0, 40))
def test_a_damaged_feed_gives_a_document_or_our_error(at, junk, lost):
    data = RSS.encode()
    try:
        markdown = feed_document(data[:at] + junk + data[at + lost :]).markdown
    except ForageError as error:
        assert error.kind == "bad_reply"
    else:
        assert markdown == printable(markdown)


def test_an_item_inside_an_entry_is_no_entry():
    assert read(RSS.replace("</item>", "<item><title>Inner</title></item></item>")).markdown == EXPECTED


LISTING = "<p>Do:</p><pre class='x'><code>if a &lt; 1:\n    <b>b</b>()\n</code></pre><p>Done.</p>"


@pytest.mark.parametrize(("kind", "content"), [("html", html.escape(LISTING)), ("xhtml", LISTING)])
def test_an_entrys_code_keeps_its_lines_or_is_left_out(kind, content):
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>v2</title><content type="{kind}">'
    feed += f"{content}</content></entry></feed>"
    assert read(feed).markdown == "## v2\n\nDo:\n\n```\nif a < 1:\n    b()\n```\n\nDone.\n"
    long = read(feed.replace("()", "()\n    c()" * 200))
    assert long.markdown == "## v2\n\nDo:\n"
    assert "cut short" in long.notes[0]
