"""The child process for a large page. Standard input has a line of JSON arguments, then the body."""

import json
import sys

from forage.extraction.formats import extract
from forage.extraction.handover import hand_over


def main() -> None:
    arguments = json.loads(sys.stdin.buffer.readline())
    hand_over(lambda: extract(sys.stdin.buffer.read(), **arguments))
