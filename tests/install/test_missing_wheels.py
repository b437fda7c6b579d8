"""The set-up goes without a parser that has no wheel, which must cost its own kind of file alone."""

import subprocess
import sys

from tests.media import pdfs
from tests.support.web import ARTICLE


def test_without_liteparse_a_pdf_is_refused_by_name_and_pages_are_read(configure, web, tmp_path):
    # Child processes inherit the path, and so this package in place of the real one.
    (tmp_path / "liteparse.py").write_text("raise ModuleNotFoundError(name='liteparse')")
    paper = web.reply("/a.pdf", pdfs.pdf([pdfs.lines(72, 700, ["A timeout stops a task."])]), type=None)
    command = [sys.executable, "-m", "forage", "fetch", paper, web.reply("/page", ARTICLE)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "liteparse, has no wheel" in done.stdout + done.stderr
    assert "async with timeout(10)" in done.stdout
