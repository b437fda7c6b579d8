import pytest

from forage.passages.partmap import PartMap
from forage.passages.sections import find_section


@pytest.fixture
def section():
    """`section(document, name)`: the text that the name finds, or None."""

    def find(document, name):
        partmap = PartMap(document)
        found = find_section(partmap, name)
        return found and partmap.text(found.start, found.end).strip("\n")

    return find
