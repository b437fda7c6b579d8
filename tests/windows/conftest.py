"""What only Windows can show. `scripts/wine` runs these on Linux."""

import sys

import pytest

from tests.support.faces import open_face

collect_ignore_glob = [] if sys.platform == "win32" else ["*"]


@pytest.fixture
def folder(tmp_path, configure):
    """A project and a store whose path has a space, and letters both inside and outside code page 1252."""
    folder = tmp_path / "Jörg 王"
    folder.mkdir()
    configure({"store.dir": str(folder / "store")})
    return folder


@pytest.fixture(params=["cli", "worker", "mcp"])
def face(request, folder):
    with open_face(request.param, folder) as face:
        yield face
