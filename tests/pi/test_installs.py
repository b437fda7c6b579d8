"""`pi install`, and the environment that builds itself. Building reaches the machine's package index."""

import hashlib
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.pi import BIN, ROOT
from tests.support.pi_services import GUIDE_CODE
from tests.support.release import BUILD_SECONDS, UV, commit_all, copy_of_project, git
from tests.support.waiting import wait_for

# What an installer needs in order to reach the index from this machine.
INDEX_SETTINGS = ("PIP_", "UV_", "SSL_CERT", "REQUESTS_CA", "HTTPS_PROXY", "https_proxy")
PYTHON = Path(sys.executable).resolve()
BACKEND_WITH_AN_EXTRA = """
from forage.core import Backend, Endpoint, Findings, Hit
from forage.core.extras import Extra

def load():
    import iniconfig
    return f"Read in a child by {iniconfig.__name__}"

async def search(query, ctx):
    await ctx.compute(int)  # Starts the child before the extra is there.
    await Extra("ini", "this test", ("iniconfig",)).require(ctx.host)
    return Findings((Hit("https://acme.example/", await ctx.compute(load), "ini"),))

BACKEND = Backend("Acme", "free", Endpoint("https://acme.example"), search)
"""


@pytest.fixture
def package(tmp_path):
    return copy_of_project(tmp_path)


def machine_with(pi, **programs):
    """Leave only Node and these programs on PATH, and let `pi install` decide what is loaded."""
    folder = pi.home / "bin"
    folder.mkdir(exist_ok=True)
    for name, path in {"node": BIN / "node", **programs}.items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(path)
    pi.env.pop("FORAGE_PYTHON", None)
    pi.env |= {name: value for name, value in os.environ.items() if name.startswith(INDEX_SETTINGS)}
    pi.env |= {"PATH": str(folder), "NO_PROXY": "127.0.0.1"}
    pi.extensions = []


def install(pi, source):
    env, pi.env = pi.env, {**pi.env, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    del pi.env["PI_OFFLINE"]
    pi.execute([BIN / "pi", "install", str(source)])
    pi.env = env


def main_job(pi, services):
    run = pi.run(
        ("web_search", {"query": "asyncio timeout"}),
        ("web_fetch", {"url": services.guide}),
        timeout=BUILD_SECONDS,
    )
    search, page = run.results
    assert services.guide in search.text
    assert GUIDE_CODE in page.text
    return run


@contextmanager
def served_by_git(package):
    commit_all(package)
    git(package, "clone", "--bare", ".", "../served/owner/forage")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Not `git daemon`, which would leave its child running when it is ended.
    program = Path(subprocess.check_output(["git", "--exec-path"], text=True).strip(), "git-daemon")
    options = [
        "--export-all",
        "--listen=127.0.0.1",
        f"--port={port}",
        f"--base-path={package.parent / 'served'}",
    ]
    with subprocess.Popen([program, *options]) as daemon:
        try:
            url = f"git://127.0.0.1:{port}/owner/forage"
            wait_for(lambda: subprocess.run(["git", "ls-remote", url], capture_output=True).returncode == 0)
            yield url
        finally:
            daemon.terminate()


@pytest.mark.skipif(UV is None or not shutil.which("npm"), reason="needs uv and npm")
def test_from_a_git_url_with_uv_two_processes_share_one_build(pi, services, package):
    with served_by_git(package) as url:
        install(pi, f"git:{url}")
    [clone] = pi.agent_dir.glob("git/**/extension")
    assert list(clone.parent.glob("node_modules/*/*")) == []
    machine_with(pi, uv=UV, python3=PYTHON)

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: main_job(pi, services), range(2)))

    progress = [text for run in runs for text in run.progress]
    assert sum("installing packages with uv" in text for text in progress) == 1
    assert len(list((pi.agent_dir / "forage/envs").iterdir())) == 1


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
@pytest.mark.timeout(2 * BUILD_SECONDS)
def test_from_a_git_url_with_only_python_after_a_killed_build(pi, services, package):
    with served_by_git(package) as url:
        install(pi, f"git:{url}")
    machine_with(pi, python3=PYTHON)
    envs = pi.agent_dir / "forage/envs"
    digest = hashlib.sha256((package / "requirements.txt").read_bytes()).hexdigest()[:16]
    for name in (f"{digest}.lock", f"{digest}.part-killed"):
        (envs / name).mkdir(parents=True)
        os.utime(envs / name, (time.time() - 3600,) * 2)

    assert any("installing packages with pip" in text for text in main_job(pi, services).progress)
    assert [path.name for path in envs.iterdir()] == [digest]


@pytest.mark.skipif(UV is None, reason="needs uv")
def test_from_a_path_with_no_python_and_then_with_uv(pi, services, package):
    install(pi, package)
    machine_with(pi)

    [result] = pi.run(("web_search", {"query": "asyncio"})).results
    assert result.failed
    assert "needs uv or Python 3.11 or newer" in result.text and "Install uv with `" in result.text
    assert list((pi.agent_dir / "forage/envs").iterdir()) == []

    machine_with(pi, uv=UV, python3=PYTHON)
    assert any("installing packages with uv" in text for text in main_job(pi, services).progress)


@pytest.mark.skipif(UV is None, reason="needs uv")
def test_an_extra_arrives_during_the_call_that_needs_it(pi, services, package):
    (package / "src/forage/backends/acme.py").write_text(BACKEND_WITH_AN_EXTRA)
    locked = (ROOT / "requirements-dev.txt").read_text()
    (package / "extras/ini.txt").write_text(re.search(r"(?m)^iniconfig==.*\n(?: .*\n)+", locked)[0])
    install(pi, package)
    machine_with(pi, uv=UV, python3=PYTHON)
    # The deadline passes during the download.
    slow_uv = pi.home / "bin/uv"
    slow_uv.unlink()
    slow_uv.write_text(
        f'#!/bin/sh\ncase "$*" in *--target*) {shutil.which("sleep")} 6;; esac\nexec {UV} "$@"\n'
    )
    slow_uv.chmod(0o755)
    pi.configure("[search]\ntimeout = 5")

    run = pi.run(("web_search", {"query": "ini", "backend": "acme"}), timeout=BUILD_SECONDS)

    assert "Read in a child by iniconfig" in run.results[0].text
    assert any("Adding forage's ini extra" in text for text in run.progress)
