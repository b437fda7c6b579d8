"""The child process for a heavy conversion. Standard input has a line of JSON arguments, then the body."""

import json
import sys

from forage.extraction.body import Body
from forage.extraction.formats import convert
from forage.extraction.handover import hand_over


def main() -> None:
    arguments = json.loads(sys.stdin.buffer.readline())
    hand_over(lambda: convert(Body(sys.stdin.buffer.read(), **arguments)))
