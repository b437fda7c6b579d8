"""The child process for a PDF, which comes on standard input."""

import sys

from forage.extraction.handover import hand_over
from forage.extraction.pdf import pdf_document


def main() -> None:
    max_pages, pages = sys.argv[-2:]
    hand_over(lambda: pdf_document(sys.stdin.buffer.read(), pages=pages, max_pages=int(max_pages)))
