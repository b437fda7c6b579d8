import pytest

PAPER = (
    "<title>Spin</title><article><h1>Spin</h1>"
    + "<p>We show that widgets spin, and measure how fast.</p>" * 60
)
TEXT = b"BT /F1 12 Tf 72 700 Td (The printed edition of the paper about widgets that spin.) Tj ET"


def pdf():
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        b"<</Length %d>>stream\n%s\nendstream" % (len(TEXT), TEXT),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = b"%PDF-1.4\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return body + table + b"trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(body)


@pytest.mark.parametrize(
    ("path", "paper"),
    [
        ("abs/2401.12345", "2401.12345"),
        ("pdf/2401.12345v2.pdf", "2401.12345v2"),
        ("abs/hep-th/9901001", "hep-th/9901001"),
    ],
)
async def test_any_address_of_a_paper_gives_its_html(sites, path, paper):
    sites.reply(f"/arxiv/html/{paper}", PAPER)
    page = await sites.fetch(f"https://arxiv.org/{path}")
    assert "widgets spin" in page.markdown
    assert "arXiv HTML" in page.text


@pytest.mark.parametrize("answer", [("", 404), ("<p>Conversion to HTML had a Fatal error.</p>",)])
async def test_pdf_stands_in_for_missing_or_broken_html(sites, answer):
    sites.reply("/arxiv/html/2401.12345", *answer)
    sites.reply("/arxiv/pdf/2401.12345", pdf())
    page = await sites.fetch("https://arxiv.org/abs/2401.12345")
    assert "printed edition" in page.markdown
    assert "so this is the paper's PDF" in page.text


async def test_pages_asks_for_the_pdf(sites):
    sites.reply("/arxiv/html/2401.12345", PAPER)
    sites.reply("/arxiv/pdf/2401.12345", pdf())
    assert "printed edition" in (await sites.fetch("https://arxiv.org/pdf/2401.12345", pages="1")).markdown


async def test_abstract_page_is_the_last_resort(sites):
    sites.reply("http://arxiv.org/abs/2401.12345", "<title>Spin</title><p>Only the abstract.</p>")
    assert "Only the abstract." in (await sites.fetch("http://arxiv.org/abs/2401.12345")).markdown


async def test_withdrawn_paper_gives_its_abstract_page_and_no_notice_is_called_a_pdf(sites):
    for edition in ("html", "pdf"):
        sites.reply(f"/arxiv/{edition}/2401.12345", "<h1>Withdrawn</h1><p>This version has no full text.</p>")
    sites.reply("http://arxiv.org/abs/2401.12345", "<title>Spin</title><p>Withdrawn: Lemma 2 is wrong.</p>")
    page = await sites.fetch("http://arxiv.org/abs/2401.12345")
    assert "Lemma 2" in page.markdown
    assert "notice in place of the PDF" in page.text and "paper's PDF" not in page.text


async def test_paper_kept_on_github_is_read_as_a_pdf(sites):
    sites.reply("/raw/acme/widget/main/paper.pdf", pdf())
    assert (
        "printed edition"
        in (await sites.fetch("https://github.com/acme/widget/blob/main/paper.pdf")).markdown
    )
