import psutil
import pytest

from tests.support.faces import open_face
from tests.support.waiting import eventually


@pytest.fixture
def scratch(configure, tmp_path, monkeypatch):
    """The temporary folder of every process that a test starts. It also marks them as this test's."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def started_under(scratch):
    found = []
    for process in psutil.Process().children(recursive=True) + psutil.Process(1).children():
        try:
            if process.environ().get("TMPDIR") == str(scratch):
                found.append(process.cmdline())
        except psutil.Error:
            continue
    return found


@pytest.fixture
def nothing_left(scratch, home):
    def check():
        assert eventually(lambda: not started_under(scratch)), started_under(scratch)
        assert eventually(lambda: not list(scratch.iterdir())), list(scratch.iterdir())
        assert not list(home.rglob("*.part"))

    return check


@pytest.fixture(params=["cli", "worker", "mcp"])
def face(request, tmp_path, nothing_left):
    """Whatever the test did, no traceback was shown, and no process or temporary file remains."""
    with open_face(request.param, tmp_path) as face:
        yield face
        assert "Traceback" not in face.output
    nothing_left()
