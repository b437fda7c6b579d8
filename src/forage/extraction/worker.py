"""A line of JSON arguments and a body on standard input; its document or error as JSON on standard output."""

import gc
import json
import os
import sys

from forage.core.errors import ForageError
from forage.extraction.formats import extract


def main() -> None:
    # The process ends in a moment, and collecting or tidying up would take a fifth of it.
    gc.disable()
    arguments = json.loads(sys.stdin.buffer.readline())
    answer: dict[str, object]
    try:
        answer = vars(extract(sys.stdin.buffer.read(), **arguments))
    except ForageError as error:
        answer = {"error": error.as_dict()}
    sys.stdout.write(json.dumps(answer))
    sys.stdout.flush()
    os._exit(0)
