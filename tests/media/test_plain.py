import pytest

import forage
from forage.extraction.plain import plain_document

SCRIPT = "# Helpers\n\ndef f():\n\f\n    return '```'\n"


def test_source_code_passes_through_exactly():
    document = forage.extract(SCRIPT, "https://a.test/lib/f.py", "text/plain")
    assert (document.markdown, document.notes) == (SCRIPT, ())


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
    [note] = plain_document(text, mode).notes
    assert says in note


def test_a_file_saved_on_windows_needs_no_note():
    assert plain_document("a\r\nb\r\n", "main") == plain_document("a\nb\n", "main")


@pytest.mark.parametrize(
    "text",
    [
        "--- \ntitle: Set-up\n---\t\n\nWords.",
        "---\r\nlayout: page\r\n\r\ntitle: 'Set-up'\r\n--- \r\n",
        "--- \nlayout: page\n--- \n# Set-up\n\ntitle: not this\n",
    ],
)
def test_front_matter_gives_the_title_however_it_was_typed(text):
    assert forage.extract(text.encode()).title == "Set-up"
