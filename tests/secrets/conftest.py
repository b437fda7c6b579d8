"""Every secret here holds "MARKED", which must turn up in nothing that forage prints, stores or passes on."""

import re

import pytest

from tests.support.backends import services  # noqa: F401


@pytest.fixture
def no_mark(home):
    def check(*outputs):
        assert re.findall(".{0,40}MARKED.{0,40}", repr(outputs)) == []
        stored = [path for path in (home / "store").rglob("*") if path.is_file()]
        assert not [path for path in stored if b"MARKED" in path.read_bytes()]

    return check
