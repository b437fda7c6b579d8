"""How a parser in a child process hands its document or error to its parent: as JSON on standard output."""

import gc
import json
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from forage.core.documents import Document
from forage.core.errors import ForageError
from forage.core.parts import from_rows


def hand_over(parse: Callable[[], Document]) -> NoReturn:
    # The process ends in a moment, and collecting or tidying up would take a tenth to a fifth of it.
    gc.disable()
    answer: dict[str, object]
    try:
        answer = vars(parse())
    except ForageError as error:
        answer = {"error": error.as_dict()}
    sys.stdout.write(json.dumps(answer))
    sys.stdout.flush()
    os._exit(0)


def receive(stdout: bytes) -> Document:
    """Raises the child's error, if it had one."""
    answer = json.loads(stdout)
    if "error" in answer:
        raise ForageError(**answer["error"])
    parts = None if answer["parts"] is None else from_rows(answer["parts"])
    return Document(**{**answer, "notes": tuple(answer["notes"]), "parts": parts})
