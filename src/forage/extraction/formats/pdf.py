"""PDF files."""

from forage.core import Document
from forage.extraction import pdf
from forage.extraction.body import Body, Format


def convert(body: Body) -> Document:
    return pdf.pdf_document(body.binary, pages=body.pages)


FORMAT = Format("PDF", lambda body: pdf.is_pdf(body.binary), convert, binary=True, max_bytes=pdf.MAX_BYTES)
