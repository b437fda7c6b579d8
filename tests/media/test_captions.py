import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import forage
from forage.core import ForageError
from forage.extraction.captions import (
    Chapter,
    Cue,
    is_json3,
    is_vtt,
    json3_document,
    transcript,
    vtt_document,
)

# So few words that whole lines often repeat.
SPEECH = st.lists(
    st.lists(st.sampled_from(["no", "not", "yes", "go"]), min_size=1, max_size=3).map(" ".join),
    min_size=1,
    max_size=12,
)


def spoken(document):
    return re.sub(r"(?m)^\[[\d:]+\] ", "", document.markdown).split()


def at(seconds):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"


def vtt(cues):
    return "WEBVTT\n\n" + "".join(f"{at(start)} --> {at(end)}\n{body}\n\n" for start, end, body in cues)


def rolling(speech):
    """As YouTube writes automatic captions."""
    cues, above = [], " "
    for index, line in enumerate(speech):
        first, *rest = line.split()
        timed = first + "".join(f"<{at(3 * index + 1)}><c> {word}</c>" for word in rest)
        cues += [
            (3 * index, 3 * index + 2.99, f"{above}\n{timed}"),
            (3 * index + 2.99, 3 * index + 3, f"{line}\n "),
        ]
        above = line
    return vtt(cues)


@given(SPEECH)
def test_rolling_repeats_collapse_and_spoken_repeats_stay(speech):
    assert spoken(vtt_document(rolling(speech))) == " ".join(speech).split()


@given(SPEECH)
def test_a_human_track_keeps_every_repeat(speech):
    cues = [(2 * index, 2 * index + 2, line) for index, line in enumerate(speech)]
    assert spoken(vtt_document(vtt(cues))) == " ".join(speech).split()


@given(SPEECH)
def test_json3_keeps_every_word(speech):
    events = [{"tStartMs": 0, "id": 1}]
    for index, line in enumerate(speech):
        events.append(
            {"tStartMs": 9000 * index, "segs": [{"utf8": part} for part in re.split("(?= )", line)]}
        )
        events.append({"tStartMs": 9000 * index + 5, "aAppend": 1, "segs": [{"utf8": "\n"}]})
    assert spoken(json3_document(json.dumps({"events": events}))) == " ".join(speech).split()


@given(
    SPEECH,
    st.sampled_from(
        [
            lambda file: "\ufeff" + file,
            lambda file: file.replace("\n", "\r\n"),
            lambda file: file.replace("\n", "\r"),
            lambda file: file.replace("\n", "  \n"),
            lambda file: re.sub(r" +\n", "\n", file),
            lambda file: file.rstrip(),
        ]
    ),
)
def test_how_an_editor_saved_the_file_changes_nothing(speech, save):
    saved = save(rolling(speech))
    assert is_vtt(saved)
    assert vtt_document(saved) == vtt_document(rolling(speech))


@given(st.text("WEBVT0123:.-> \n<c/&;NOTE", max_size=200))
def test_any_text_gives_a_document_or_our_error(body):
    try:
        assert vtt_document(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{body}").markdown.startswith("[")
    except ForageError as error:
        assert error.kind == "unsupported"


def test_broadcast_captions_roll_over_three_lines_and_grow():
    screens = [
        "ONE",
        "ONE\nTW",
        "ONE\nTWO",
        "ONE\nTWO\nTH<00:00:03.500><c>REE</c>",
        "TWO\nTHREE\nFOUR",
        "THREE\nFOUR\nFOUR",
    ]
    document = vtt_document(vtt([(index, index + 1, body) for index, body in enumerate(screens)]))
    assert spoken(document) == ["ONE", "TWO", "THREE", "FOUR", "FOUR"]


def test_identifiers_comments_and_tags_are_not_speech():
    file = (
        "WEBVTT\nLanguage: de\n\nSTYLE\n::cue { color: red }\n\nintro\n01:05.000 --> 01:06.000 line:0\n"
        "<v Ann><i>Vec&lt;T&gt;</i> &amp; a < b\n\nNOTE for the editor\nonly\n\n"
        "2\n1:00:07.000 --> 1:00:08.000\nBye\n"
    )
    document = vtt_document(file)
    assert document.markdown == "[1:05] Ann: Vec<T> & a < b\n\n[1:00:07] Bye\n"
    assert document.language == "de"


def test_chapters_head_their_speech():
    result = transcript([Cue(0, "Hello."), Cue(5, "Now this.")], [Chapter(0, "Intro"), Chapter(4, "Main")])
    assert result == "## Intro (0:00)\n\n[0:00] Hello.\n\n## Main (0:04)\n\n[0:05] Now this.\n"


def test_other_json_is_not_taken_for_captions():
    assert not is_json3('{"events": [{"name": "tStartMs", "segs": 3}]}')
    assert not is_json3('{"doc": ["tStartMs", "segs"]}')


@pytest.mark.parametrize(
    ("name", "convert", "count", "opening", "ending"),
    [
        ("auto.en.vtt", vtt_document, 280, "So what is the latest", "But what is the price"),
        ("auto.en.json3", json3_document, 266, "Dashboards are a staple", "We're using this"),
        ("manual.en.vtt", vtt_document, 102, "(upbeat music)", "new to Upwork."),
    ],
)
def test_recorded_captions_have_their_known_words(shared, name, convert, count, opening, ending):
    words = spoken(convert((shared / "captures" / f"youtube_{name}").read_text("utf-8")))
    assert len(words) == count
    assert " ".join(words).startswith(opening)
    assert " ".join(words).endswith(ending)


@pytest.mark.parametrize("text", ["WEBVTT", "WEBVTT\nKind: captions\n\nNOTE nothing was said\n"])
def test_a_file_without_cues_says_so(text):
    with pytest.raises(ForageError, match="no timed text"):
        vtt_document(text)


def test_a_json3_segment_without_text_is_skipped():
    body = '{"events": [{"tStartMs": 0, "segs": [{"utf8": null}, {}, {"utf8": "Hi."}]}]}'
    assert is_json3(body)
    assert json3_document(body).markdown == "[0:00] Hi.\n"


@pytest.mark.parametrize(
    ("save", "where"),
    [
        (lambda file: f"// English\n{file}", "line 1, column 1"),
        (lambda file: f"/* a\nb */ {file}", "line 1, column 1"),
        (lambda file: f"```json\n{file}\n```\n", "line 1, column 1"),
        (lambda file: file.replace("}]}]}", "}]},]}"), "line 2"),
        (lambda file: file[:-9], "line 2"),
    ],
)
def test_a_json3_file_that_is_not_valid_json_is_shown_with_the_reason(save, where):
    saved = save('{"events": [\n{"tStartMs": 0, "segs": [{"utf8": "Hello there."}]}]}')
    document = forage.extract(saved.encode())
    assert document.markdown == saved
    assert f"not valid JSON ({where}" in document.notes[0]
