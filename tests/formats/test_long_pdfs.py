"""Whole files, bookmarks and scans."""

import shutil
from types import SimpleNamespace

import pytest

from forage.extraction.pdf import assembling, jobs
from forage.extraction.pdf.pages import page_texts
from tests.formats.samples import read, sample
from tests.media.pdfs import pdf, prose, text

LONG = pdf([text(72, 300, "The quokka has the key." if n == 320 else f"Sheet {n}.") for n in range(1, 321)])


async def test_focus_find_and_section_reach_the_last_page(client, web):
    page = await client.fetch(web.reply("/long", LONG), focus="quokka")
    assert "page 320" in page.text and "has the key" in page.text
    assert [f"Sheet {n}." for n in range(1, 320)] == [x for x in page.markdown.split("\n") if "Sheet" in x]
    assert "Sheet 250." in (await client.read(page.id, section="page 250")).text


def test_when_time_runs_out_the_rest_is_named():
    spans = [(1, None)]
    pages = jobs.first_batch(LONG, spans, 5000)
    pages.take(jobs.read_batches(LONG, jobs.later_batches(spans, 5000, pages.total), until=0))
    assert 'pages "101-320"' in assembling.document_of(pages, spans, 5000).notes[0]


def test_the_outline_comes_from_the_bookmarks(section):
    document = read(sample("talk.pdf"))
    # Slide 3's bookmark names it, though no such words are on its page.
    assert [part.title for part in document.parts if part.level == 1] == [
        "Why queues",
        "Latency",
        "Slide 3",
        "Next steps",
    ]
    assert "no title" in section(document, "Slide 3") and "Measure" not in section(document, "Slide 3")


PICTURE = "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G ID az EI Q\n"


@pytest.mark.parametrize(
    ("pages", "scans"),
    [
        ([PICTURE + text(400, 780, "Scanned with Acme")], [1]),
        ([PICTURE + text(200, 400, f"Copy {n}") for n in (1, 2)], [1, 2]),
        ([PICTURE + text(200, 400, words) for words in ("One slide", "Another")], []),
        ([text(400, 780, "Left blank")], []),
    ],
)
def test_a_stamp_does_not_pass_for_a_scan_s_text(pages, scans):
    found = jobs.first_batch(pdf(pages), [(1, None)], 10)
    assert list(found.textless) == scans and found.has_text == (not scans)


def test_a_page_on_which_ocr_finds_nothing_is_named():
    pages = jobs.first_batch(pdf([text(72, 300, "Words."), ""]), [(1, None)], 10)
    pages.recognise(2, "")
    assert "No text on page 2" in assembling.document_of(pages, [(1, None)], 10).notes[0]


needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")


@needs_tesseract
async def test_a_scan_is_read_by_ocr_and_labelled(client, web):
    page = await client.fetch(web.reply("/scan", sample("scan.pdf")))
    assert "read by OCR" in page.markdown and "Workers restart safely" in page.markdown
    assert "OCR read page 1" in page.text and not page.images


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"programs.tesseract": "/no/such/tesseract"}, "Install it with"),
        ({"readers.pdf.ocr": False}, "switched off"),
        pytest.param({"readers.pdf.ocr_languages": "none"}, "ocr_languages", marks=needs_tesseract),
    ],
)
async def test_without_ocr_a_scan_comes_as_images_with_the_reason(client, web, configure, settings, says):
    configure(settings)
    page = await client.fetch(web.reply("/scan", sample("scan.pdf")))
    assert [image.mime_type for image in page.images] == ["image/png"] and says in page.text


def test_a_footer_in_a_tall_font_is_no_heading_where_it_opens_with_its_number():
    def item(words, y, size, height):
        place = {"x": 72, "y": y, "width": 4 * len(words), "height": height, "rotation": 0}
        return SimpleNamespace(text=words, font_name=f"F{size}", font_height=size, font_weight=400, **place)

    def page(n):
        items = [item(prose(n, 1), 300, 10, 11), item(f"{n} | Acme" if n % 2 else f"Acme | {n}", 760, 9, 15)]
        return SimpleNamespace(page_num=n, height=792, text_items=items, blocks=(), annotations=())

    texts, _ = page_texts([page(n) for n in range(1, 9)], lambda numbers: [])
    assert [n for n, own in texts.items() if "Acme" in own] == [1, 2] and "#" not in "".join(texts.values())


def test_a_named_destination_gives_its_page(section):
    names = "/Names<</Dests<</Names[(7)[4 0 R/Fit](sec.two words)[6 0 R/Fit]]>>>>/Dests<</old[8 0 R/Fit]>>"
    document = read(pdf([text(72, 300, f"Sheet {n}.") for n in (1, 2, 3)], names))
    for fragment in ("#sec.two%20words", "#nameddest=sec.two%20words&zoom=100"):
        assert section(document, fragment).split() == ["<!--", "page", "2", "-->", "Sheet", "2."]
    assert "Sheet 3." in section(document, "#old")
    assert section(document, "#nameddest=none") is None
