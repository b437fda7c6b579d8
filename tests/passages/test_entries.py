"""An entry is never parted from its name, and a focus stops when it has the answer."""

import re
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forage
from forage.core import Document
from forage.core.parts import Part
from tests.passages.test_page_views import show, walk
from tests.support.documents import body_of, fenced, ours, snapshot_of

FILLER = "This goes on for a while, and then it stops."


def option(names, *paragraphs):
    terms = "".join(f"<dt>{name}</dt>" for name in names.split(", "))
    return f"{terms}<dd>{''.join(f'<p>{text}</p>' for text in paragraphs)}</dd>"


def page(body):
    document = forage.extract(f"<main><h1>Tool</h1>{body}</main>", mode="full")
    return snapshot_of(document.markdown, anchors=document.anchors, parts=document.parts)


MANUAL = page(
    "<h2>Options</h2><dl>"
    + option("-n, --dry-run", "Shows what would be removed.")
    + option("-N", "Numbers every line of the output.")
    + option("--force", *[FILLER * 5] * 6, "Locked files are deleted as well.")
    + option(
        "--cleanup=&lt;mode&gt;", "Tidies the message.", f"<dl>{option('strip', 'Drops comments.')}</dl>"
    )
    + "".join(option(f"--spare-{n}", f"{FILLER} Output is kept.") for n in range(60))
    + "</dl><h2>Limits</h2><table><tr><th>Key</th><th>Meaning</th></tr>"
    + "".join(f"<tr><td>limit_{n}</td><td>{FILLER}</td></tr>" for n in range(40))
    + "</table><ul><li><code>retries</code>: how often to try<ul><li>at most 9</li></ul>"
    + "</li><li>More.</li></ul>"
)


def test_a_focus_gives_the_option_under_its_name_and_nothing_else():
    body = body_of(show(MANUAL, 12_000, focus="show what would be removed"))
    assert re.fullmatch(r"\[lines .*: Options\]\n- \*\*-n\*\*\n- \*\*--dry-run\*\*\n\n  Shows [^\n]*", body)


def test_a_passage_from_deep_in_an_entry_starts_with_its_name():
    for view in ({"focus": "locked files deleted"}, {"find": "Locked files"}):
        assert re.match(r"\[.*: Options\]\n- \*\*--force\*\*\n\[…\]\n", body_of(show(MANUAL, 3000, **view)))


def test_the_python_focus_reads_a_documents_map():
    document = Document(
        "quiet\n\n" + f"{FILLER * 9}\n\n" * 4 + "Zebra.", parts=(Part("entry", 1, 2, 11, ("q",)),)
    )
    assert [(p.text, p.headings) for p in forage.focus(document, "zebra")] == [
        ("quiet", ("q",)),
        ("Zebra.", ("q",)),
    ]


@pytest.mark.parametrize(("asked", "said"), [("-n", "Shows what"), ("what does -N do?", "Numbers every")])
def test_a_name_in_the_focus_means_that_entry(asked, said):
    assert said in body_of(show(MANUAL, focus=asked)).split("\n\n[")[0]


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("-n", "removed."),
        ("-N", "output."),
        ("`--dry-run`", "removed."),
        ("--cleanup=strip", "Drops comments."),
        ("--cleanup > strip", "Drops comments."),
        ("limit_7", f"|\n| limit_7 | {FILLER} |"),
        ("retries", "how often to try\n  - at most 9"),
    ],
)
def test_a_section_is_found_by_an_entrys_name(name, ending):
    body = body_of(show(MANUAL, section=name))
    assert body.replace("\\", "").endswith(ending)
    assert len(body) < 150


def test_an_inner_entry_is_shown_under_its_path():
    assert "[in Options > --cleanup]" in show(MANUAL, section="strip")


def test_part_of_an_options_name_does_not_pass_for_the_option():
    reply = show(MANUAL, section="--dry")
    assert 'No section "--dry".' in ours(reply)
    assert "--dry-run" in body_of(reply)


def test_the_whole_outline_names_every_entry():
    listed = "\n".join(fenced(reply)[0] for _, reply in walk(MANUAL, 600, section="outline"))
    assert all(re.search(rf"--spare-{n}\b", listed) for n in range(60))
    assert "-n, --dry-run; -N" in listed


@given(st.integers(600, 2500))
@settings(max_examples=15)
def test_no_page_ends_with_a_name_or_begins_without_one(budget):
    for _, reply in walk(MANUAL, budget, section="Options"):
        lines = body_of(reply).strip().split("\n")
        assert lines[0].startswith(("- **", "## "))
        assert not lines[-1].lstrip().startswith("- **")


def test_equal_matches_stop_well_short_of_the_budget_and_the_rest_are_pointed_at():
    many = page(
        "<dl>" + "".join(option(f"--spare-{n}", f"{FILLER * 4} Output.") for n in range(99)) + "</dl>"
    )
    reply = show(many, 40_000, focus="output")
    assert len(reply) < 9000
    assert re.search(r"\[weaker matches at lines: \d+ --spare-\d+; ", reply)


def test_a_poor_match_says_so_and_is_short():
    reply = show(MANUAL, 12_000, focus="kubernetes ingress controller output")
    assert "Nothing matches well" in ours(reply)
    assert len(reply) < 2000


def test_one_recipe_is_taken_whole_from_a_long_listing():
    recipes = [f"def recipe_{n}():\n    start()\n\n" + "    step()\n" * 20 for n in range(40)]
    recipes[25] = recipes[25].replace("start", "zebra")
    reply = show("```py\n" + "\n".join(recipes) + "```", 12_000, focus="zebra")
    assert recipes[25] in reply
    assert "block cut" in reply
    assert len(reply) < 2500


def test_part_of_a_long_row_is_labelled_by_its_first_cell():
    table = f"| Key | Meaning |\n|---|---|\n| `shared_buffers` | {FILLER * 60} Zebra. |"
    assert "shared_buffers]" in show(table, 1200, focus="zebra")


def test_entries_of_real_manuals(shared, home):
    scores = runpy.run_path(str(shared / "score.py"))["score_entries"](shared / "entries")
    assert min(scores["own_name"], scores["section"], scores["anchor"]) >= 0.99
    assert scores["no_stray_name"] >= 0.98
    assert scores["median_chars"] <= 1200


def declaration(name, words):
    history = f"| Version | Changes |\n|---|---|\n| v2 | `{name}` took the `recursive` option. |"
    return (
        f"### `{name}(path[, options])`\n\n**History**\n\n{history}\n\n* `options` {{Object}}\n"
        f"  * `recursive` {{boolean}} {words},\n    and says so.\n  * `tries` {{number}} How often.\n\n"
    )


API = snapshot_of(
    "# Files\n\n* [`fs.rm()`][]: removes anything.\n\n## Calls\n\n"
    + declaration("fs.rmdir", "Is deprecated")
    + declaration("fs.rm", "Descends")
    + "### `fs.seq(a)`\n\n### `fs.seq(a, b)`\n\nCounts.\n\n## Flags\n\n* `--max-size`\n* `--other`\n\n"
    + "### `--max-size=bytes`\n\nAt most this.\n\n| Flag | Use |\n|---|---|\n| append\\|QSA | Appends. |\n\n"
    + "[`fs.rm()`]: #fsrm\n[`recursive`]: #recursive\n[`zebra`]: zoo.md"
)


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("fs.rm", "### `fs.rm(", "How often."),
        ("rm(path, true)", "### `fs.rm(", "How often."),
        ("rm/2", "### `fs.rm(", "How often."),
        ("rm > recursive", "  * `recursive` {boolean} Descends", "says so."),
        ("Calls > rmdir > recursive", "  * `recursive` {boolean} Is deprecated", "says so."),
        ("--max-size", "### `--max-size=bytes`", "zoo.md"),
        ("--max-size 4096", "### `--max-size=bytes`", "zoo.md"),
        ("#fsseqa", "### `fs.seq(a)`", "Counts."),
        ("QSA", "| Flag | Use |", "Appends. |"),
        ("max-size > QSA", "| Flag | Use |", "Appends. |"),
    ],
)
def test_a_section_of_markdown_is_found_by_what_it_declares(name, opening, closing):
    body = body_of(show(API, 3000, section=name))
    assert body.startswith(opening)
    assert body.endswith(closing)


def test_a_focus_on_a_function_passes_over_one_that_only_begins_like_it():
    body = body_of(show(API, 12_000, focus="fs.rm recursive option"))
    assert "Descends" in body
    assert "rmdir" not in body
    assert not re.search(r"History\*\*(?!\n\n\|)", body)


def test_link_targets_are_no_passage_but_can_be_found():
    assert "Nothing matches" in ours(show(API, 3000, focus="zebra"))
    assert "zoo.md" in body_of(show(API, 3000, find="zebra"))


def test_a_description_comes_before_a_listing_of_the_same_name():
    snapshot = snapshot_of("- `solve`: see further down\n\n## solve\n\nFinds x.")
    assert body_of(show(snapshot, 3000, section="solve")).endswith("Finds x.")


def test_an_outline_shows_no_subtitle_without_its_entry_and_no_summary():
    lines = ["## All", *(["#### f", "##### Examples", "Short."] * 200), "## Long", FILLER * 99]
    parts = [Part("heading", 1, 2, 601, ("All",), level=2), Part("entry", 2, 3, 4, shown_as="f (summary)")]
    for at in range(5, 602, 3):
        parts += [Part("entry", at, at + 1, at + 2, (f"f{at}",), level=4)]
        parts += [Part("heading", at + 1, at + 2, at + 2, ("Examples",), level=5)]
    snapshot = snapshot_of(
        "\n".join(lines), parts=(*parts, Part("heading", 602, 603, 603, ("Long",), level=2))
    )
    assert "Examples" not in show(snapshot, 1500, focus="zebra")
    assert "summary" not in show(snapshot, 12_000, section="outline")


def test_a_label_of_restructuredtext_belongs_to_the_title_below_it():
    text = "".join(
        f".. setting:: {name}\n\n``{name}``\n~~~~~~~~~\n\nAbout {name}.\n\n" for name in ("one", "two")
    )
    document = forage.extract(text, url="https://docs.example/settings.rst")
    snapshot = snapshot_of(document.markdown, parts=document.parts)
    assert "two" not in body_of(show(snapshot, 3000, section="one"))
    assert re.fullmatch(r"(?s)\.\. setting:: two.*About two\.", body_of(show(snapshot, 3000, section="two")))


def test_entries_in_a_row_share_a_label_and_a_weaker_match_names_its_function():
    body = body_of(show(API, 12_000, focus="fs.rm recursive tries"))
    assert "says so.\n  * `tries`" in body
    assert "fs.rmdir > recursive" in body_of(show(API, 12_000, focus="recursive descends"))


def test_a_parameter_is_found_by_its_name_and_its_functions():
    examples = "".join(f"<p>Example {n} calls frame.merge. {FILLER * 6}</p>" for n in range(8))
    parameters = option("how", "The join.") + option("indicator", "Adds a column.")
    snapshot = page(f"<dl><dt>frame.merge(other)</dt><dd><dl>{parameters}</dl>{examples}</dd></dl>")
    body = body_of(show(snapshot, 12_000, focus="frame.merge indicator"))
    assert "Adds a column." in body
    assert len(body) < 1000


def test_a_route_that_is_not_there_is_not_answered_by_a_longer_one():
    snapshot = snapshot_of("# API\n\n## GET /pets/{id}\n\nOne pet.")
    assert 'No section "GET /pets"' in ours(show(snapshot, 3000, section="GET /pets"))


def test_a_function_of_a_source_file_comes_with_its_own_lines():
    document = forage.extract("import os\n\n\ndef walk():\n    return 1\n", url="https://docs.example/a.py")
    assert "L4-5]" in show(snapshot_of(document.markdown, parts=document.parts), 3000, section="walk")


def test_a_parameter_with_its_own_parameters_is_found_by_the_words_beside_it():
    text = "* `done` {Function} Runs when the zebra has ended.\n  * `error` {Error}\n\nA zebra. " + FILLER * 9
    assert "`done`" in body_of(show(snapshot_of(text), 3000, focus="zebra has ended"))


def member(owner, name):
    return f'<dt class="sig" id="jobs.{owner}.{name}">{name}()</dt><dd>The {name} of a {owner.lower()}.</dd>'


CLASSES = page(
    "".join(
        f'<dl><dt class="sig">class {owner}</dt>'
        f"<dd><dl>{member(owner, 'get')}{member(owner, 'get_all')}</dl></dl>"
        for owner in ("Queue", "Stack")
    )
)


@pytest.mark.parametrize("view", ["section", "focus"])
def test_a_member_is_that_of_the_class_that_was_asked_for(view):
    assert re.findall(r"The \w+ of a \w+", show(CLASSES, **{view: "Stack.get"})) == ["The get of a stack"]


FILTERS = page(
    f"<h2>1 Filters</h2><h3>1.1 blur</h3>"
    f"<dl>{option('scale', 'Of the blur.')}{option('width', 'Blurs.')}</dl>"
    "<p>See also</p><ul><li><code>MaxSize</code></li></ul>"
    f"<h3>1.2 scale</h3><p>Resizes.</p><dl>{option('width', 'In pixels.')}</dl>"
    f"<h2>Summary</h2><dl>{option('depth', 'bits a pixel')}</dl>"
    f"<h2>MaxSize Directive</h2><p>Caps it.</p><dl>{option('depth', 'Counts the bits.')}</dl>"
)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("scale", "Resizes."),
        ("scale > width", "In pixels."),
        ("MaxSize", "Caps it."),
        ("depth", "Counts the"),
    ],
)
def test_a_name_leads_to_its_description_and_not_to_a_mention(name, said):
    assert said in body_of(show(FILTERS, section=name))


def test_a_plain_word_names_an_entry_along_with_its_section():
    body = body_of(show(FILTERS, focus="scale width"))
    assert "In pixels." in body and "Blurs." not in body


def test_a_sentence_of_the_page_finds_its_own_entry_though_it_names_another():
    entries = option("-n", "Picks by a pattern and its rules.") + option("-N", "Has the same rules as -n.")
    assert "Has the same" in body_of(show(page(f"<dl>{entries}</dl>"), focus="has the same rules as -n"))


def test_a_member_under_a_heading_and_a_row_say_whose_they_are():
    snapshot = page(
        '<h2>Queue</h2><h3 id="jobs.Queue.limit">limit = 3 attribute</h3><p>The most.</p><h3>put(job)</h3>'
        "<table><tr><th>Name<th>Use<tr><td>job<td>What to run.</table>"
    )
    assert "[in Queue]\n\n### limit" in show(snapshot, section="Queue.limit")
    assert "[in Queue > put(job)]" in show(snapshot, section="job")
