"""A PDF on standard input, its document or error as JSON on standard output."""

import gc
import json
import os
import sys

from forage.core.errors import ForageError
from forage.extraction.pdf import pdf_document


def main() -> None:
    # The process ends in a moment, and collecting or tidying up would take a tenth of it.
    gc.disable()
    max_pages, pages = sys.argv[-2:]
    answer: dict[str, object]
    try:
        document = pdf_document(sys.stdin.buffer.read(), pages=pages, max_pages=int(max_pages))
        answer = {"markdown": document.markdown, "title": document.title, "notes": document.notes}
    except ForageError as error:
        answer = {"error": error.as_dict()}
    sys.stdout.write(json.dumps(answer))
    sys.stdout.flush()
    os._exit(0)
