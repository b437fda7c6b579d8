import pytest

from forage.extraction.plain import plain_document
from forage.passages.layout import Layout

SCRIPT = "# Author: Ann\n\ndef f():\n\f\n    return '```'\n"


def test_source_code_is_fenced_so_that_comments_are_no_headings():
    document = plain_document(SCRIPT, "https://a.test/lib/f.py?raw=1", "main")
    assert (document.markdown, document.title, document.notes) == (f"````python\n{SCRIPT}````", "", ())
    assert Layout(document.markdown).headings == []


@pytest.mark.parametrize(
    ("url", "mode"),
    [
        ("https://a.test/f.py", "raw"),
        ("https://a.test/f.md", "main"),
        ("https://site.rs", "main"),
        (None, "main"),
    ],
)
def test_other_text_is_left_as_it_is(url, mode):
    assert plain_document(SCRIPT, url, mode).markdown == SCRIPT


@pytest.mark.parametrize(
    ("text", "mode", "says"),
    [
        ("-a\r\n+a\n", "main", "Carriage returns"),
        ("a\r\nb\r\n", "raw", "Carriage returns"),
        ("a\x1b[0m", "main", "invisible"),
        ("a\U000e0067", "raw", "invisible"),
    ],
)
def test_what_cannot_be_shown_is_noted(text, mode, says):
    [note] = plain_document(text, None, mode).notes
    assert says in note


def test_a_file_saved_on_windows_needs_no_note():
    assert plain_document("a\r\nb\r\n", None, "main") == plain_document("a\nb\n", None, "main")
