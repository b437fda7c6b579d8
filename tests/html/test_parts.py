"""The map of a page: which lines belong together, what they are called, and where anchors lead."""

import gzip
import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import forage
from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection.choosing import Selection
from forage.markdown.names import Term, entry_names, heading_names, names_of
from tests.html.maps import faults, words
from tests.support.pages import URL, page_with


def read(markup, mode="main"):
    document = forage.extract(page_with(markup), url=URL, mode=mode)
    assert faults(document) == []
    return document


def text_of(document, part):
    return "\n".join(document.markdown.split("\n")[part.start - 1 : part.end])


def named(document, name):
    (part,) = [part for part in document.parts if name in part.names]
    return part


@pytest.mark.parametrize(
    ("term", "names"),
    [
        ("-n, --dry-run", ("-n", "--dry-run")),
        ("-u[<mode>]", ("-u",)),
        ("--cleanup=<strip|-x>", ("--cleanup",)),
        ("--[no-]verify", ("--verify", "--no-verify")),
        ("-e PATTERNS, --regexp=PATTERNS", ("-e", "--regexp")),
        ("--", ("--",)),
        ("shared_buffers (integer)", ("shared_buffers",)),
        ("sep: str, default ','", ("sep",)),
        ("remote.<name>.prune", ("remote.<name>.prune",)),
        ("alias [-p] [name[=value] …]", ("alias",)),
        ("AUTO_CD (-J)", ("AUTO_CD", "-J")),
        ("STATIC, SHARED", ("STATIC", "SHARED")),
        ("fs.read(fd, buffer)", ("fs.read", "read")),
        ("bare repository", ("bare repository",)),
    ],
)
def test_a_term_is_known_by_its_names_alone(term, names):
    assert names_of(term) == names


@pytest.mark.parametrize(
    ("signature", "name"),
    [
        ("classmethod Path.home()", "Path.home"),
        ("PyObject *PyList_New(Py_ssize_t len)", "PyList_New"),
        ("typedef void (*handler)(int)", "handler"),
        ("pub(crate) fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U>", "map"),
        ("func (c *Client) Do(req *Request) error", "Client.Do"),
        ('@Deprecated(since="9") public <T> T[] toArray(T[] a)', "toArray"),
        ("public class ArrayList<E> extends AbstractList<E>", "ArrayList"),
        ("constexpr Int64 Value::maxInt64 = Int64(7)", "Value::maxInt64"),
        ("Value & Value::operator[] (int index)", "Value::operator[]"),
        ("const LIMIT: usize = size(3)", "LIMIT"),
        ("text || text → text", "||"),
        (".. code-block:: [language]", "code-block"),
        (":lineno-start: number (number)", "lineno-start"),
        ("with-buffer (name)", "with-buffer"),
        ("constexpr int Value::least static constexpr", "Value::least"),
    ],
)
def test_a_signature_is_known_by_the_symbol_it_declares(signature, name):
    assert entry_names([Term(signature, is_signature=True)])[0][0] == name


@pytest.mark.parametrize(
    ("title", "symbols"),
    [
        ("fs.readFile(path[, options])", ("fs.readFile", "readFile")),
        ("func (*Server) Shutdown 1.8", ("Server.Shutdown", "Shutdown")),
        ("type Reader", ("Reader",)),
        ("[static] Text Text::number(long n, int base = 10) const", ("Text::number", "number")),
        ("interval : int", ("interval",)),
        ("Reading the file(s)", ()),
        ("Interface Libraries", ()),
        ("Limits (and why)", ()),
    ],
)
def test_a_heading_that_declares_a_symbol_answers_to_it(title, symbols):
    assert heading_names(title) == (title, *symbols)


ENTRIES = tomllib.loads(Path(__file__).with_name("entries.toml").read_text(encoding="utf-8"))
WRAPPERS = ["{}", "<div>{}</div>", "<blockquote>{}</blockquote>", "<ol><li><p>Step</p>{}</li></ol>"]


def check_entries(kinds, wrapper, mode):
    markup = "".join(ENTRIES[kind].format(n=n) for n, kind in enumerate(kinds))
    document = read(wrapper.format(markup), mode)
    for n, kind in enumerate(kinds):
        part = named(document, f"name{n}")
        text = text_of(document, part)
        assert f"a{n}" in part.anchors
        assert f"Says{n} " in text
        if not kind.startswith("heading"):
            assert f"name{n + 1}" not in text and f"Says{n - 1} " not in text


@pytest.mark.parametrize("kind", ENTRIES)
def test_each_kind_of_entry_is_found_in_the_main_content(kind):
    check_entries([kind] * 3, "{}", "main")


@given(st.lists(st.sampled_from(sorted(ENTRIES)), min_size=1, max_size=6), st.sampled_from(WRAPPERS))
def test_a_name_and_an_anchor_lead_to_their_own_description(kinds, wrapper):
    check_entries(kinds, wrapper, "full")


def test_a_pager_is_only_in_the_whole_page():
    markup = ENTRIES["heading after a pager"].format(n=1)
    assert "Next:" not in read(markup).markdown
    assert "Next:" in read(markup, "full").markdown


def test_an_anchor_passes_over_a_bar_of_arrows():
    cells = "".join(
        f'<td>[<a href="{n}.html" title="Turn">{text}</a>]' for n, text in enumerate(("&lt;", "Up", "&gt;"))
    )
    document = read(f'<div id="more"><table><tr>{cells}</table><h2>More</h2><p>Says it.</p></div>', "full")
    assert named(document, "More").anchors == ("more",)


def test_an_id_spells_out_the_full_name():
    document = read(
        '<dl><dt class="sig" id="jobs.Queue.get">Queue.get(block=True)</dt><dd>Takes one.</dd></dl>'
    )
    part = named(document, "get")
    assert (part.names, part.title) == (("Queue.get", "jobs.Queue.get", "get"), "Queue.get")


def test_a_summary_row_does_not_answer_for_the_entry_it_points_to():
    summary = '<table><tr><td><a href="#get"><code>get</code></a>(block)<td>Takes the next job.</table>'
    document = read(summary + '<dl><dt class="sig" id="get">get(block)</dt><dd>In full.</dd></dl>', "full")
    assert "In full." in text_of(document, named(document, "get"))


def test_the_id_of_a_whole_list_is_not_that_of_its_first_entry():
    document = read('<dl id="all"><dt>one</dt><dd>First.</dd><dt>two</dt><dd>Second.</dd></dl>', "full")
    part = named(document, "one")
    assert (part.anchors, document.anchors["all"]) == ((), part.start)


def test_a_callouts_title_opens_no_section():
    document = read('<div class="alert alert-warning"><h4>Careful</h4>Back up first.</div>')
    assert [part.title for part in document.parts] == ["Retries"]


def test_options_in_a_preformatted_manual_page_are_entries():
    page = (
        "   <b>-a</b>, <b>--all</b>\n        Show all.\n\n        Even the hidden.\n\n"
        "   <b>-w</b> <i>COLS</i>\n        Set the width.\n\n   --help  Print this.\n\nSEE ALSO"
    )
    document = read(f"<pre>{page}</pre>")
    expected = "   -a, --all\n        Show all.\n\n        Even the hidden."
    assert text_of(document, named(document, "--all")) == expected
    assert text_of(document, named(document, "--help")) == "   --help  Print this."


@pytest.mark.parametrize(
    "entry",
    [
        '<p><b>{}</b></p><div class="Bd-indent"><p>{}</p></div>',
        '<p style="margin-left:11%"><b>{}</b></p><p style="margin-left:22%">{}</p>',
    ],
)
def test_options_set_as_paragraphs_are_entries(entry):
    markup = entry.format("--all", "Show all.") + entry.format("--width", "Set the width.")
    document = read(markup + '<p style="margin-left:11%">The rest.</p>', "full")
    assert text_of(document, named(document, "--all")) == "**--all**\n\nShow all."
    assert text_of(document, named(document, "--width")) == "**--width**\n\nSet the width."


def test_a_declaration_with_an_id_in_a_listing_owns_its_comment():
    source = (
        'type Job struct {\n  // Tries counts them.\n  <span id="Job.Tries">Tries</span> int\n  Done bool\n}'
    )
    document = read(f"<pre>{source}</pre>")
    part = named(document, "Job.Tries")
    assert (text_of(document, part), part.anchors) == ("  // Tries counts them.\n  Tries int", ("Job.Tries",))


def test_a_members_id_may_stand_before_its_comment():
    source = 'type Job struct {\n  Kind Tries\n  <span id="Job.Tries"></span>// Tries counts.\n  Tries int\n}'
    document = read(f"<pre>{source}</pre>")
    assert text_of(document, named(document, "Job.Tries")) == "  // Tries counts.\n  Tries int"


def test_a_series_of_anchored_synopses_are_entries():
    entry = '<a name="set_{0}"></a><hr><p><b>SET </b><i>schema.</i><b>{0};</b></p><p>Changes {0}.</p>'
    document = read("".join(map(entry.format, ("cache_size", "page_size", "timeout"))), "full")
    part = named(document, "page_size")
    assert text_of(document, part) == "SET *schema.*page_size;\n\nChanges page_size."
    assert part.anchors == ("set_page_size",)


def test_a_series_of_lines_that_their_anchors_name_are_entries():
    entry = '<div><p class="line"><a id="v:{0}">{0}</a> :: [a]</p><p>Does {0}.</p><h4>Examples</h4>One.</div>'
    document = read("".join(map(entry.format, ("map", "foldl'", "nub"))), "full")
    part = named(document, "foldl'")
    assert text_of(document, part) == "foldl' :: [a]\n\nDoes foldl'.\n\n#### Examples\n\nOne."
    assert part.anchors == ("v:foldl'",)


def test_settings_in_a_preformatted_manual_page_are_entries():
    entry = "{0} (no)\n       Turns the thing on for\n       every client.\n\n"
    document = read(f"<pre>{''.join(map(entry.format, ('ask_helo', 'ask_tls', 'ask_auth')))}</pre>")
    assert text_of(document, named(document, "ask_tls")) == entry.format("ask_tls").rstrip()


@pytest.mark.parametrize("rest", ["<dt><dd>Again.</dl>", "</dl><pre>run()</pre><dl><dt></dt><dd>Again.</dl>"])
def test_a_description_goes_on_under_an_empty_term(rest):
    document = read(f"<dl><dt>O_EXCL<dd>Creates it.{rest}<p>The rest.</p>", "full")
    assert text_of(document, named(document, "O_EXCL")).endswith("\n\n  Again.")


def test_aligned_code_has_no_entries():
    document = read("<pre>" + "SELECT name,\n       size FROM jobs;\n\n" * 4 + "</pre>")
    assert [part.kind for part in document.parts] == ["heading", "code"]


def test_an_implementation_answers_to_its_trait():
    assert "Clone" in entry_names([Term("impl<T: Copy> Clone for Queue<T>", is_signature=True)])[0]


def test_an_authors_heading_does_not_take_in_the_templates_later_sections():
    page = (
        '<h1 class="name">Jobs</h1><h2 class="group">About</h2><h1>Seeking</h1><h2 class="group">Calls</h2>'
    )
    document = forage.extract(page, content_type="text/html", mode="full")
    assert text_of(document, named(document, "About")) == "## About\n\n# Seeking\n"


def test_the_lines_of_an_index_are_not_synonyms():
    index = '<dt>abort, <a href="a.html">End</a><dt>aggregate<dd><dl><dt>own, <a href="b.html">Own</a></dl>'
    document = read(f"<dl>{index}</dl>", "full")
    assert named(document, "aggregate").names == ("aggregate",)
    assert text_of(document, named(document, "abort")) == f"- abort, [End]({URL}a.html)"


def test_a_post_holds_its_replies():
    post = (
        '<div class="comment" id="c{0}"><a class="author" href="/u/{0}">user{0}</a>'
        '<div class="comment-body"><p>{1}</p></div><div class="replies">{2}</div></div>'
    )
    said = "The delay doubles with each attempt, so an overloaded service gets time to recover. " * 3
    thread = post.format(1, said, post.format(2, f"Agreed. {said}", "")) + post.format(3, f"No. {said}", "")
    document = forage.extract(f"<html><main><h1>Delays</h1>{thread}</main>")
    first, reply, last = (named(document, f"user{n}") for n in (1, 2, 3))
    assert faults(document) == []
    assert first.start < reply.start and reply.end == first.end < last.start
    assert (first.anchors, reply.anchors, last.kind) == (("c1",), ("c2",), "post")


@pytest.mark.parametrize(
    "page", ["git-commit", "pandas-read-csv", "pg-dump", "pg-resources", "python-os-path"]
)
def test_the_entries_of_real_manuals(page, shared):
    folder = shared / "entries"
    document = forage.extract(gzip.decompress((folder / "html" / f"{page}.html.gz").read_bytes()))
    assert faults(document) == []
    for entry in map(json.loads, (folder / "entries.jsonl").read_text(encoding="utf-8").splitlines()):
        if entry["page"] == page:
            part = next(part for part in document.parts if entry["name"] in part.names)
            assert words(entry["sentence"])[:15] in words(text_of(document, part)), entry["name"]
            assert not entry["anchor"] or entry["anchor"] in part.anchors


def test_a_reference_page_loses_no_entry_that_was_not_chosen():
    entry = '<dt id="OPT_{0}"><a href="#OPT_{0}">OPT_{0}</a></dt><dd>Sets the limit number {0}.</dd>'
    entries = "".join(map(entry.format, range(12)))
    page = read_page(f"<html><h1>Options</h1><p>NAME</p><dl>{entries}</dl><p>Imprint</p>", URL, None)
    chosen = [index == 0 or 2 <= index < 12 for index in range(len(page.chrome))]
    markdown = to_document(page, Selection(chosen, [])).markdown
    assert all(f"OPT_{n}**\n\n  Sets the limit number {n}." in markdown for n in range(12))
    assert "NAME" in markdown and "Imprint" not in markdown


def test_a_member_with_no_description_does_not_share_the_next_ones():
    rows = "".join(f'<tr><td align="right">int<td>{name} ()' for name in ("adjoint", "info"))
    document = read(f"<table><tr><td colspan=2><h2>Members</h2>{rows}<tr><td><td>Reports success.</table>")
    assert text_of(document, named(document, "adjoint")) == "- `int adjoint ()`"
    assert text_of(document, named(document, "info")) == "- `int info ()`\n\n  Reports success."


def test_negative_numbers_in_a_listing_are_no_options():
    document = read("<pre>Result:\n -1   6  0\n -2   5  1\n -0.5   2  1</pre>")
    assert [part.kind for part in document.parts] == ["heading", "code"]


def test_a_manuals_title_in_a_plain_box_is_its_heading():
    member = '<div class="memproto">int size ()</div><p>Counts the jobs that wait in the queue.</p>' * 20
    page = f'<html><title>Jobs: Queue Reference</title><div class="title">Queue Reference</div>{member}'
    page = read_page(page, URL, None)
    chosen = [index > 0 for index in range(len(page.chrome))]
    assert to_document(page, Selection(chosen, [])).markdown.startswith("# Queue Reference\n")


def test_a_row_that_folds_out_belongs_to_the_row_above():
    rows = "".join(
        f"<tr><td>{name} a => {name} (Box a)<td>Since 2<tr><td colspan=2><details id={name}>"
        f"<summary>Details</summary><p>Defined in {name}s</p></details>"
        for name in ("Eq", "Ord")
    )
    document = read(f"<table>{rows}</table>")
    entries = [part for part in document.parts if part.kind == "entry"]
    assert [part.title for part in entries] == ["Eq a => Eq (Box a)", "Ord a => Ord (Box a)"]
    assert entries[0].anchors == ("Eq",) and "Defined in Eqs" in text_of(document, entries[0])


def with_only(markup, *kept):
    """The main view, had the choice fallen on no more than the blocks with these words."""
    page = read_page(f"<title>T</title><div>{markup}</div><p>Copyright Acme</p>", URL, None)
    keep = [block.text in kept for block in page.layout.blocks]
    return to_document(page, Selection(keep, [])).markdown


def test_a_closing_declaration_is_put_back_with_its_title():
    markup = '<p>A brush.</p><div><h3>Types</h3><article><h4 id="t">brush() = ref()</h4></article></div>'
    assert with_only(markup, "A brush.") == "A brush.\n\n### Types\n\n#### brush() = ref()"


def test_calls_as_headings_keep_what_stands_between_them():
    calls = [f"set{n}(This, Value) -> ok" for n in range(4)]
    markup = "".join(f"<h4>{call}</h4><p>This = brush()</p><p>Sets it.</p>" for call in calls)
    assert with_only(markup, "Sets it.", *calls).count("This = brush()") == 4


def test_tabs_of_a_few_words_are_put_back():
    tabs = "".join(f'<div class="tab-pane" data-title="{name}">Use {name}.</div>' for name in ("apt", "brew"))
    expected = "Pick one.\n\n**apt**\n\nUse apt.\n\n**brew**\n\nUse brew."
    assert with_only(f"<p>Pick one.</p>{tabs}", "Pick one.") == expected
