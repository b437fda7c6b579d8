import runpy
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage import ForageError, focus
from forage.passages import words
from tests.support.documents import documents, questions

FILLER = "\n\n".join(f"Paragraph {n} tells of nothing in particular, at some length." for n in range(60))


def best(markdown, question, budget=2000):
    return "\n".join(passage.text for passage in focus(markdown, question, budget))


@given(documents, questions, st.integers(1, 4000))
@settings(max_examples=100)
def test_passages_are_the_lines_that_they_cite_in_order_and_within_the_budget(markdown, question, budget):
    lines, passages = markdown.split("\n"), focus(markdown, question, budget)

    assert sum(len(passage.text) for passage in passages) <= budget
    assert [p.start_line for p in passages] == sorted(p.start_line for p in passages)
    reached = 0
    for passage in passages:
        cited = "\n".join(lines[passage.start_line - 1 : passage.end_line])
        if len(cited) <= budget:
            assert passage.text == cited
            assert passage.start_line > reached
        else:
            assert passage.start_line == passage.end_line
            assert passage.text in cited
        reached = passage.end_line


@given(st.text(), st.text(max_size=30))
def test_any_text_and_any_question_are_accepted(markdown, question):
    assert all(passage.text in markdown for passage in focus(markdown, question, 50))


@pytest.mark.parametrize(
    ("question", "wanted", "rival"),
    [
        ("asyncio.wait_for", "Call `asyncio.wait_for` here.", "In asyncio, wait for asyncio to wait."),
        ("--max-old-space-size", "Pass --max-old-space-size=4096.", "The max size of old space."),
        ("element by id", "Use getElementById().", "An id is a name."),
        ("maxRetryCount", "Set `max_retry_count` to 3.", "Count the sheep."),
        ("usestate", "Import useState first.", "The state of the union."),
        ("C++", "It is written in C++ today.", "It is written in C today."),
        ("??=", "Write a ??= b.", "Write a = b."),
        ("WHERE clause", "A clause after WHERE.", "A clause, a clause."),
        ("số dân của Mỹ", "Nước Mỹ có số dân lớn.", "Dần cưa so mỳ."),
        ("retries", "It will retry twice.", "It tries to return."),
        ("cancelling tasks", "To cancel a task, call it.", "A tasty candle."),
        ("running", "You run it so.", "The morning."),
        ("cafe", "A café is near.", "A cave is near."),
        ("Zeitüberschreitung", "Die Verbindungszeitüberschreitungen häufen sich.", "Die Zeit vergeht."),
        ("如何设置超时", "可以用参数设置超时时间。", "可以用参数设置颜色。"),
        ("タイムアウトの設定", "接続のタイムアウトを設定します。", "色の設定を変えます。"),
        ("ﾃﾞｰﾀ", "データを送る。", "テーブルを拭く。"),
        ("연결을 종료하려면", "연결은 종료됩니다.", "파일을 저장합니다."),
        ("เมืองหลวงคืออะไร", "กรุงเทพเป็นเมืองหลวงของไทย", "อาหารไทยมีรสเผ็ด"),
        ("ما هي مكتبة الجامعة", "تفتح المَكْتَبَةُ بالجامعة صباحا.", "هي مدينة كبيرة."),
        ("राजधानी क्या है", "दिल्ली भारत की राजधानी है।", "यह रोज़ धान है।"),
        ("какие соединения закрываются", "Пул закрывает соединение.", "Какие бывают файлы."),
        ("ΣΥΝΔΕΣΗ", "Οι συνδέσεις κλείνουν.", "Τα αρχεία ανοίγουν."),
        ("ISPARTA İLİ", "Isparta'nın ili güzeldir.", "Ankara büyüktür."),
        ("벼는 언제 거두나요", "시월에 벼를 거둔다.", "그는 나요."),
        ("secerișul grâului", "Ei seceră în iulie.", "Ei cer un răspuns."),
        ("buğday ne zaman", "Buğdayı temmuzda biçer.", "Zaman zaman olur."),
        ("ใครปลูกข้าว", "ชาวนาปลูก", "ใครใครก็รู้"),
        ("bağlantı", "Bağlantılarımız kapandı.", "Dosyalar açıldı."),
        (unicodedata.normalize("NFD", "thủ đô"), "Hà Nội là thủ đô.", "Thu về, lá đỏ."),
    ],
)
def test_the_question_finds_its_passage(question, wanted, rival):
    markdown = f"{rival}\n\n{FILLER}\n\n{wanted}\n\n{FILLER}"
    assert best(markdown, question, max(len(wanted), len(rival))) == wanted


@pytest.mark.parametrize(
    "question", ["zebra xylophone", "how do I do the zebra", "", "  ?", "斑马", "qwzxparq"]
)
def test_an_unrelated_question_finds_nothing(question):
    assert focus(f"How do I know the way?\n\n{FILLER}", question) == []


def test_a_heading_speaks_for_its_section():
    markdown = f"# Guide\n\n{FILLER}\n\n## Proxies\n\n### [Socks](/s)\n\nSet it so.\n\n## End\n\nBye."
    passage = next(p for p in focus(markdown, "socks proxies", 100) if "Set it so." in p.text)
    assert passage.headings == ("Guide", "Proxies", "Socks")


def test_a_comment_in_code_is_no_heading():
    (passage,) = focus("# Top\n\n````md\n```\n# inner\n```\n````\n\nThe zebra.", "zebra", 12)
    assert passage.headings == ("Top",)


def test_code_comes_whole_with_the_sentence_that_introduces_it():
    wanted = "Do it like this:\n\n```py\n" + "step()\n\n" * 100 + "zebra()\n```"
    assert wanted in best(f"{FILLER}\n\n{wanted}\n\n{FILLER}", "zebra", 1000)


def test_oversized_code_keeps_its_fences():
    code = "\n".join("zebra()" if n == 400 else f"step({n})" for n in range(900))
    lines = best(f"```py\n{code}\n```", "zebra", 700).split("\n")
    assert (lines[0], lines[-1]) == ("```py", "```")
    assert "zebra()" in lines


def test_an_oversized_table_keeps_its_header():
    rows = "\n".join(f"| {'zebra' if n == 400 else n} | value |" for n in range(900))
    text = best(f"| Name | Value |\n|---|---|\n{rows}", "zebra", 700)
    assert text.startswith("| Name | Value |\n|---|---|\n")
    assert "\n| zebra | value |" in text


def test_a_match_in_a_line_too_long_to_fit_gives_part_of_that_line():
    line = "Filler words here. " * 500 + "The zebra is striped. " + "More filler. " * 500
    (passage,) = focus(f"Intro.\n\n{line}", "zebra", 600)
    assert "The zebra is striped." in passage.text
    assert (passage.start_line, passage.end_line) == (3, 3)


def test_passages_know_their_page_or_time():
    assert focus("<!-- page 1 -->\nOne.\n\n<!-- page 2 -->\nZebra.", "zebra", 8)[0].place == "page 2"
    assert focus("[0:00] Hello.\n\n[1:02:03] Zebra.", "zebra", 18)[0].place == "1:02:03"


def test_windows_line_ends_give_the_same_lines():
    markdown = f"# A\n\n{FILLER}\n\n## B\n\n```\n# zebra\n```\n\n## C\n\nEnd."
    unix, windows = (focus(text, "zebra") for text in (markdown, markdown.replace("\n", "\r\n")))
    assert [(p.start_line, p.end_line, p.headings) for p in windows] == [
        (p.start_line, p.end_line, p.headings) for p in unix
    ]


def test_a_budget_must_be_positive():
    with pytest.raises(ForageError) as raised:
        focus("text", "text", 0)
    assert raised.value.kind == "bad_request"


def test_xquad_answers_are_found(shared):
    score = runpy.run_path(str(shared / "score.py"))
    assert score["score_focus"](shared / "xquad", score["forage_focus"], step=16)["worst"] >= 0.93


def test_the_quick_way_of_folding_agrees_with_the_table():
    for code in range(0x80, 0x10000):
        char = unicodedata.normalize("NFC", chr(code))
        assert words.fold(char) == " ".join(char.translate(words._FOLDING).split())


def test_lists_nested_without_end_do_not_make_endless_paths():
    markdown = "".join(f"{' ' * depth}- `zebra`\n\n" for depth in range(200))
    assert max(len(passage.headings) for passage in focus(markdown, "zebra")) < 20
