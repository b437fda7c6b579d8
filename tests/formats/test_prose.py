"""RFCs, reStructuredText, AsciiDoc, changelogs and notebooks."""

import json

import pytest

from tests.formats.samples import read, sample

BREAK = (
    "\n\n\nExample          Standards Track          [Page 1]\n\f\nRFC 9999       Relay       May 2026\n\n\n"
)
RFC = f"""

Network Working Group                        A. Example
Request for Comments: 9999                     May 2026

                  The Relay Protocol

Table of Contents

   1.  Framing . . . . . . . . . . . . . . . . . .   1
2.  Errors . . . . . . . . . . . . . . . . . . . .   2

1.  Framing

   A frame has a length and
{BREAK}   a body.

   1.  Read the length.

1.1.  Padding

   None.
{BREAK}2.  Errors

   2.1. Timeouts

      Close.

Appendix A.  Examples

   Some.
"""


def titles(document):
    return [(part.level, part.title) for part in document.parts if part.kind == "heading"]


def test_an_rfc_has_its_numbered_sections_and_no_page_furniture(section):
    document = read(RFC)
    assert document.title == "RFC 9999: The Relay Protocol"
    assert titles(document)[1:] == [
        (1, "1. Framing"),
        (2, "1.1. Padding"),
        (1, "2. Errors"),
        (2, "2.1. Timeouts"),
        (1, "Appendix A. Examples"),
    ]
    assert "a length and\n   a body." in document.markdown and "Page" not in document.markdown
    for name in ("1.1", "Padding", "Section 1.1", "#section-1.1"):
        assert section(document, name) == "1.1.  Padding\n\n   None."
    assert "[Page 1]" in read(RFC, mode="raw").markdown


def test_an_rfc_s_figures_tables_and_slips_do_not_upset_its_sections():
    text = (
        RFC.replace("Comments: 9999", "Comments: RFC 9999")
        .replace("\n\n                  The", f"\n\n{'B. Example':>72}\n\n{'The':>30}")
        .replace("1.1.  Padding", "3.  OPEN --> CLOSED\n\n1.1.  Padding\n\n   Is as it was.\n1.2.  404")
        .replace("   Some.", "   Some of them are here:\n\n" + "0041 ; VALID\n" * 50)
    )
    document = read(text)
    assert document.title == "RFC 9999: The Relay Protocol"
    expected = "1. Framing|1.1. Padding|1.2. 404|2. Errors|2.1. Timeouts|Appendix A. Examples"
    assert [title for _, title in titles(document)[1:]] == expected.split("|")


def test_restructured_text_has_levels_by_first_use_and_entries(section):
    function = ".. function:: take(count)\n\n   Takes some::\n\n      # One\n      take(1)"
    document = read(f"=====\nRelay\n=====\n\n.. _the_api:\n\nAPI\n~~~\n\n{function}\n\nOld\n===\n", "a.rst")
    assert titles(document) == [(1, "Relay"), (2, "API"), (3, "Old")]
    assert section(document, "take") == function
    assert section(document, "#the-api").startswith("API\n~~~")


def test_asciidoc_has_sections_and_options_but_none_from_a_listing(section):
    option = "-n::\n--dry-run::\n\tDo nothing.\n+\nNot even this:\n+\n----\n== no\n----"
    document = read(
        f"= Relay\n\n[[opts]]\n== Options\n\n{option}\n\nAfter.\n\nOld style\n~~~~~~~~~\n", "a.adoc"
    )
    assert titles(document) == [(1, "Relay"), (2, "Options"), (3, "Old style")]
    assert section(document, "--dry-run") == option


def test_asciidoc_in_a_txt_file_may_show_only_after_some_pages(section):
    text = "Relay\n=====\n\n" + "Words.\n\n" * 400 + "-n::\n\tDo nothing.\n\nBugs\n----\n"
    assert section(read(text, "relay.txt"), "-n") == "-n::\n\tDo nothing."


@pytest.mark.parametrize(
    "line",
    [
        "relay ({}) unstable; urgency=low",
        "Version {} (2026-05-01)",
        "v{}",
        "{} / 2026-05-01\n==================",
        "Changes with relay {}        01 May 2026",
        "## [{}] - 2026-05-01",
        "What's new in relay {}:",
        "relay ({})",
        "What's New in Relay {} final?\n=======",
        "NEWS for the Relay {} release",
        "May 01, 2026: relay {} released",
    ],
)
def test_a_changelog_has_a_section_for_each_release(section, line):
    releases = [
        f"{line.format(version)}\n\n  * Needs Python 3.11\n  * Fix {version}"
        for version in ("1.20", "1.2", "1.1")
    ]
    assert section(read("\n\n".join(releases), "CHANGES"), "1.2") == releases[1]


@pytest.mark.parametrize(
    ("name", "line"), [("CHANGELOG.md", "## [{}](x) (2026)"), ("HISTORY.rst", "{} (2026)\n~~~~~~~~~~~~~~~~~")]
)
def test_a_release_answers_to_its_exact_version_in_any_markup(section, name, line):
    releases = [f"{line.format(version)}\n\nFixes." for version in ("2.0.0-rc.1", "2.0.0", "1.9")]
    document = read("\n\n".join(releases), name)
    assert {section(document, wanted) for wanted in ("2.0.0", "v2.0.0", "#2.0.0")} == {releases[1]}


def test_a_notebook_is_its_cells_with_bounded_text_output(section):
    document = read(sample("notebook.json"))
    assert titles(document) == [(1, "Fitting a line"), (2, "Result")]
    assert "iVBOR" not in document.markdown and len(document.markdown) < 2400
    training = section(document, "cell 2")
    assert training.startswith(
        "```python\n# Not a heading\nmodel = fit(rows, steps=300)\n```\n\nOutput:\n\n```\n100%\n"
    )
    assert "characters left out" in training and training.endswith("step 299: loss 0.0033\n```")
    assert "[image]" in section(document, "cell 4") and "ZeroDivisionError: by zero" in document.markdown


def test_a_notebook_that_was_cut_off_says_so():
    document = read(sample("notebook.json")[:-3000], "fit.ipynb")
    assert "cut off" in document.notes[0]


def test_a_notebook_loses_base64_but_neither_words_nor_rich_output():
    table = {
        "text/plain": "<pandas.Styler at 0x7f>",
        "text/html": "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
    }
    outputs = [{"data": table}, {"data": {"application/json": {"k": 1}}}]
    cells = [
        {
            "cell_type": "markdown",
            "source": f"data:a/b;base64,SGk=\nNext ![p](data:a/b;base64,{'Q' * 76}\nQQ==)",
        },
        {"cell_type": "code", "source": f"x = 'data:a/b;base64,{'Q' * 300}'", "outputs": outputs},
    ]
    markdown = read(json.dumps({"cells": cells, "nbformat": 4}), "a.ipynb").markdown
    assert "QQ" not in markdown and "Next ![p](embedded)" in markdown
    assert "| 1 | 2 |" in markdown and '{"k": 1}' in markdown
