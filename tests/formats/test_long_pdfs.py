"""Whole files, bookmarks and scans."""

import shutil

import pytest

from forage.extraction.pdf import assembling, jobs
from tests.formats.samples import read, sample
from tests.media.pdfs import pdf, text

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
