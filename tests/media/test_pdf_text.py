import re
from collections import Counter
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage.core import ForageError
from forage.extraction.pdf import MAX_BYTES, is_pdf, pdf_document
from tests.media.pdfs import column, lines, paper, pdf, prose, table, text


def markdown(*pages):
    return pdf_document(pdf(pages)).markdown


def failure(data, **options):
    with pytest.raises(ForageError) as caught:
        pdf_document(data, **options)
    assert caught.value.hint
    return caught.value


def sample(shared, name):
    return pdf_document((shared / "pdf" / f"{name}.pdf").read_bytes()).markdown


def numbered(count):
    return pdf([text(72, 300, f"This is sheet {number}.") for number in range(1, count + 1)])


def markers(document):
    return [int(number) for number in re.findall(r"(?m)^<!-- page (\d+) -->$", document.markdown)]


def test_two_columns_are_read_in_turn_between_a_heading_and_a_table():
    result = pdf_document(paper(1)).markdown
    parts = [
        "# Section 1\n",
        prose(1, 24),
        prose(-1, 24),
        "| Name | Count | Share |",
        "| Run 5 | 185 | 0.55 |",
    ]
    flat = " ".join(result.split())
    places = [flat.find(" ".join(part.split())) for part in parts]
    assert -1 not in places
    assert places[0] < places[1] < places[3] < places[4]


def test_three_columns_are_read_in_turn():
    texts = [prose(seed, 8) for seed in (1, 2, 3)]
    page = "".join(column(x, 100, words, 36) for x, words in zip((40, 225, 410), texts, strict=True))
    assert " ".join(texts) in " ".join(markdown(page).split())


def test_a_sentence_continues_into_the_next_column():
    words = prose(4, 12).replace(".", "").lower()
    middle = words.index(" ", len(words) // 2)
    assert words in markdown(column(54, 100, words[:middle]) + column(318, 100, words[middle + 1 :]))


def test_code_keeps_its_lines_indentation_and_symbols():
    code = [
        "def total(rows):",
        "    # a * b | c",
        "    for row in rows:",
        '        yield row["n_1"] * 2',
        "",
        "print(total([]))",
    ]
    placed = "".join(
        text(72 + 6 * (len(row) - len(row.lstrip())), 200 + 12 * index, row.strip(), "code")
        for index, row in enumerate(code)
        if row
    )
    result = markdown(column(72, 100, prose(1, 4), 100) + placed + column(72, 300, prose(2, 4), 100))
    assert "\n```\n" + "\n".join(code) + "\n```\n" in result


@pytest.mark.parametrize("others", [0, 12])
def test_code_keeps_runs_of_spaces(others):
    code = ["name = 'a  b' + 'c   d'  # two spaces", *(f"other_{n} = 'e f'" for n in range(others))]
    assert "\n".join(["```", *code, "```"]) in markdown(lines(72, 200, code, "code"))


def test_code_keeps_its_indentation_on_the_next_page():
    first = text(72, 600, "class Reader:", "code") + text(96, 612, "def open(self):", "code")
    second = lines(120, 200, ["self.file = open(path)", "return self"], "code")
    result = markdown(first, second, text(96, 200, "limit = 10", "code"))
    assert "```\n        self.file = open(path)\n        return self\n```" in result
    assert "```\n    limit = 10\n```" in result


def test_an_address_cut_at_a_dot_is_joined():
    rows = [
        "The whole of the reference for this parser is kept at https://docs.",
        "example.org/parser and its source is kept at https://example.org/src.",
        "Both are open to all.",
    ]
    result = markdown(lines(72, 200, rows))
    assert "https://docs.example.org/parser and" in result
    assert "/src. Both" in result


def test_a_cut_word_is_joined_and_a_compound_keeps_its_hyphen():
    rows = [
        "The parser reads a well-known header and then it con-",
        "tinues with the body, which is kept in another well-",
        "known place until the reader has finished its exami-",
        "nation of it.",
    ]
    result = markdown(lines(72, 100, rows))
    assert "it continues with" in result
    assert "another well-known place" in result
    assert "examination of it." in result


def test_headings_are_ranked_by_size_and_the_largest_is_the_title():
    page = text(72, 80, "A Manual", "bold", 20)
    for index, name in enumerate(("Install", "Usage")):
        page += text(72, 140 + 150 * index, name, "bold", 13) + column(
            72, 165 + 150 * index, prose(index, 4), 100
        )
    document = pdf_document(pdf([page]))
    assert re.findall(r"(?m)^#.*", document.markdown) == ["# A Manual", "## Install", "## Usage"]
    assert document.title == "A Manual"


def test_bullets_become_a_list():
    assert "- First thing\n- Second thing" in markdown(lines(72, 100, ["• First thing", "• Second thing"]))


def test_a_table_keeps_its_header_and_escapes_bars():
    rows = [
        ("Flag", "Type", "Default"),
        ("--mode", "a|b", "a"),
        ("--size", "int", "10"),
        ("--name", "str", "x"),
    ]
    expected = "| Flag | Type | Default |\n|---|---|---|\n| --mode | a\\|b | a |\n| --size | int | 10 |\n"
    assert expected in markdown(table((72, 220, 380), 100, rows))


def test_a_running_header_appears_once_and_page_numbers_go():
    result = pdf_document(paper(4)).markdown
    assert result.count("Proceedings of nothing") == 1
    assert not re.search(r"(?m)^\d$", result)


def test_the_text_cannot_forge_a_page_marker_or_a_heading():
    page = text(72, 100, "<!-- page 7 -->") + text(72, 200, "<!-- page 8 -->", "code") + text(72, 300, "# no")
    document = pdf_document(pdf([page]))
    assert markers(document) == [1]
    assert "\n# no" not in document.markdown


def test_a_page_set_sideways_is_still_read():
    turned = "q 0 1 -1 0 700 0 cm\n" + lines(100, 300, ["Sideways words stay readable."]) + "Q\n"
    assert "Sideways words stay readable." in markdown(turned)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([40, 46, 140, 240, 320, 440]),
            st.integers(10, 50),
            st.integers(1, 5),
            st.sampled_from(["body", "body", "bold", "code"]),
            st.sampled_from([8, 10, 10, 13]),
        ),
        min_size=1,
        max_size=60,
        unique_by=lambda piece: (piece[0] // 100, piece[1]),
    )
)
def test_no_layout_loses_or_repeats_a_word(pieces):
    words = [
        [f"W{index}x{n}" for n in range(min(piece[2], 1 + (piece[4] < 13)))]
        for index, piece in enumerate(pieces)
    ]
    page = "".join(
        text(x, 13 * row, " ".join(some), font, size)
        for (x, row, _, font, size), some in zip(pieces, words, strict=True)
    )
    assert Counter(re.findall(r"W\d+x\d", markdown(page))) == Counter(word for some in words for word in some)


def test_a_long_file_is_read_whole_or_names_the_rest():
    assert markers(pdf_document(numbered(130))) == list(range(1, 131))
    document = pdf_document(numbered(130), max_pages=100)
    assert markers(document) == list(range(1, 101))
    assert document.notes == ('This is pages 1-100 of 130. For more, fetch again with pages "101-130".',)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ("3", [3]),
        ("2-3, 5", [2, 3, 5]),
        ("5-", [5, 6]),
        ("-2", [1, 2]),
        ("4 – 900", [4, 5, 6]),
        ("3,1-3", [1, 2, 3]),
    ],
)
def test_pages_selects_by_number(pages, expected):
    document = pdf_document(numbered(6), pages=pages)
    assert markers(document) == expected
    assert re.findall(r"sheet (\d)", document.markdown) == list(map(str, expected))


@pytest.mark.parametrize("pages", ["0", "5-2", "two", "1-2-3", "-", "1.5", "9" * 30, "7"])
def test_bad_pages_are_a_bad_request(pages):
    assert failure(numbered(6), pages=pages).kind == "bad_request"


def test_a_page_without_text_is_named_while_the_others_are_read():
    document = pdf_document(pdf([text(72, 99, "Words here."), "0 0 99 99 re f"]))
    assert "Words here." in document.markdown
    assert "No text on page 2" in document.notes[0]


def test_truncated_damaged_blank_and_oversized_files_each_say_so():
    whole = paper(3)
    assert "truncated" in failure(whole[: len(whole) // 2]).message
    assert "damaged" in failure(b"%PDF-1.4\nnothing\n%%EOF\n").message
    assert "no text layer" in failure(pdf(["0 0 99 99 re f"])).message
    assert failure(whole + bytes(MAX_BYTES)).kind == "too_large"


def test_a_pdf_is_known_by_content():
    assert "sheet 1" in pdf_document(b"\xef\xbb\xbf\r\nWarning: stray output\n" + numbered(1)).markdown
    assert not is_pdf(b"Every such file begins with %PDF-1.7 and ends with a trailer.")


def test_encrypted_and_scanned_samples_each_say_so(shared):
    assert "password" in failure((shared / "pdf/encrypted.pdf").read_bytes()).message
    assert "scanned" in failure((shared / "pdf/scanned.pdf").read_bytes()).message


def test_real_papers_keep_97_percent_of_their_five_word_runs(shared):
    def runs(words):
        found = re.findall(r"\w+", words.lower())
        return set(zip(*(found[start:] for start in range(5)), strict=False))

    scores = []
    for path in (shared / "pdf").glob("*-column-*.md"):
        wanted = runs(path.read_text("utf-8"))
        scores.append(len(wanted & runs(sample(shared, path.stem))) / len(wanted))
    assert len(scores) == 5
    assert mean(scores) >= 0.97


@pytest.mark.parametrize("name", ["tables-us-005", "tables-us-032"])
def test_real_tables_have_the_reference_cells(shared, name):
    def cells(words):
        rows = [line for line in words.splitlines() if line.startswith("|") and "---" not in line]
        return [["".join(cell.split()) for cell in row.split("|")] for row in rows]

    expected = cells((shared / "pdf" / f"{name}.md").read_text("utf-8"))
    assert len(expected) > 4
    assert cells(sample(shared, name)) == expected


def test_japanese_phrases_are_intact(shared):
    result = "".join(sample(shared, "japanese-okuverb").split())
    phrases = (shared / "pdf/japanese-okuverb.md").read_text("utf-8").split()
    assert len(phrases) > 10
    assert [phrase for phrase in phrases if phrase not in result] == []


def test_an_exponent_that_ran_into_its_number_is_noted():
    raised = "BT /body 10 Tf 54 500 Td (The limit is 2) Tj 4 Ts /body 7 Tf (31) Tj 0 Ts ET\n"
    document = pdf_document(pdf([column(54, 100, prose(1, 6)), column(54, 100, prose(2, 6)) + raised]))
    assert [note[:9] for note in document.notes if "raised digits" in note] == ["On page 2"]
