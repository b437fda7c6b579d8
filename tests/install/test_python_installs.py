"""The main job after an ordinary install into a fresh environment, away from the checkout."""

import json
import os
import subprocess
import sys
import venv
import zipfile
from importlib.util import find_spec

import pytest

from tests.media import pdfs
from tests.support.command import brave
from tests.support.faces import Mcp
from tests.support.pi_lines import JsonLines
from tests.support.pi_services import GUIDE, GUIDE_CODE
from tests.support.release import BUILD_SECONDS, UV, commit_all, copy_of_project

pytestmark = pytest.mark.timeout(2 * BUILD_SECONDS)
# Taken before a test replaces it: the installers need this machine's index settings and caches.
INSTALLERS_ENV = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def programs(configure, tmp_path, monkeypatch):
    """The programs folder of an empty environment."""
    venv.create(tmp_path / "env", symlinks=os.name == "posix")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # Bytecode is left to the first run, which needs far less of it than an installer would compile.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return tmp_path / "env" / ("bin" if os.name == "posix" else "Scripts")


def main_job(programs, configure, web):
    page = web.reply("/guide", GUIDE)
    configure(brave(web, [(page, "Timeouts in asyncio")]))
    forage = programs / "forage"
    [hit] = json.loads(run(forage, "search", "asyncio timeout", "--json"))["sources"]
    fetched = json.loads(run(forage, "fetch", hit["url"], "--max-chars", 1000, "--json"))
    assert GUIDE_CODE in fetched["text"] and "part 12" not in fetched["text"]
    assert "A task in part 12" in run(forage, "read", fetched["id"], "--section", "Section 12 of the guide")
    # A PDF is read in a child process, which has to find the package too.
    paper = web.reply("/a.pdf", pdfs.pdf([pdfs.lines(72, 700, ["A timeout stops a task."])]), type=None)
    assert "A timeout stops a task." in run(forage, "fetch", paper)
    script = f"import forage; print(forage.__file__, forage.fetch({page!r}).title)"
    printed = run(programs / "python", "-c", script)
    assert printed.startswith(str(programs.parent)) and printed.endswith("Timeouts in asyncio\n")
    return page


@pytest.mark.skipif(UV is None, reason="needs uv")
def test_a_wheel_built_from_the_sdist_with_the_mcp_extra(programs, configure, web, tmp_path):
    project = copy_of_project(tmp_path)
    run(UV, "build", "--python", sys.executable, "--out-dir", "dist", project, env=INSTALLERS_ENV)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if name.startswith("forage/")}
    source = project / "src"
    assert packed == {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    assert {"model.npz", "definitions.json", "host.json", "py.typed"} <= {
        n.rpartition("/")[2] for n in packed
    }

    run(UV, "pip", "install", "--python", programs / "python", f"{wheel}[mcp]", env=INSTALLERS_ENV)

    page = main_job(programs, configure, web)
    with JsonLines([programs / "forage", "mcp"]) as server:
        assert GUIDE_CODE in Mcp(server).tool("web_fetch", url=page).text


@pytest.mark.skipif(find_spec("pip") is None, reason="needs pip")
def test_pip_from_a_git_url(programs, configure, web, tmp_path):
    project = copy_of_project(tmp_path)
    commit_all(project)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    run(*pip, "install", "--no-compile", f"git+{project.as_uri()}", env=INSTALLERS_ENV)

    main_job(programs, configure, web)
    without_extra = subprocess.run([programs / "forage", "mcp"], capture_output=True, text=True)
    assert without_extra.returncode == 1 and "optional extra" in without_extra.stderr
