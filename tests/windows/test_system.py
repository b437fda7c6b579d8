"""Processes, files and certificates."""

import asyncio
import ctypes
import os
import ssl
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from forage import ForageError
from forage.store.folders import Folders
from forage.system.files import write_atomic
from forage.system.processes import run
from tests.support.faces import open_face
from tests.support.tls import Authority
from tests.support.waiting import eventually, gone
from tests.support.web import ARTICLE, Web

COMMIT = 3
PARENT = """import pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
pathlib.Path(sys.argv[1]).write_text(str(child.pid))
if sys.argv[2] != "exit":
    child.wait()
"""


@pytest.mark.parametrize("ending", ["cancel", "exit"])
async def test_grandchildren_do_not_outlive_the_call(ending, tmp_path):
    file = tmp_path / "pid"
    task = asyncio.create_task(run("It", [sys.executable, "-c", PARENT, str(file), ending]))
    assert await asyncio.to_thread(eventually, lambda: file.exists() and file.read_text())
    if ending == "cancel":
        task.cancel()
    await asyncio.wait([task])
    assert eventually(lambda: gone(int(file.read_text())), 10)


async def test_a_shell_line_and_a_large_input():
    assert (await run("It", "echo secret")).stdout.strip() == b"secret"
    copy = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    data = bytes(range(256)) * 2000
    assert (await run("It", [sys.executable, "-c", copy], stdin=data)).stdout == data


@pytest.mark.parametrize("argument", ["https://a.example/?a=1&mkdir,made", '"&mkdir made', "%PATH%", "a\nb"])
async def test_a_batch_file_gets_no_argument_that_the_shell_would_read(tmp_path, argument):
    program = tmp_path / "tool.cmd"
    program.write_text("@echo %1\n")
    assert (await run("tool", [str(program), "plain"])).stdout.strip() == b"plain"
    with pytest.raises(ForageError, match="batch file"):
        await run("tool", [str(program), argument], cwd=tmp_path)
    assert not (tmp_path / "made").exists()


def test_a_file_that_somebody_is_reading_is_replaced_once_they_are_done(tmp_path):
    for write in (write_atomic, Folders(tmp_path).put):
        path = tmp_path / "record.json"
        write(path, b"old")
        threading.Timer(0.3, path.open("rb").close).start()
        write(path, b"new")
        assert path.read_bytes() == b"new"


@contextmanager
def in_the_users_store(pem_file):
    crypt = ctypes.WinDLL("crypt32")
    crypt.CertOpenSystemStoreW.restype = ctypes.c_void_p
    der, added = ssl.PEM_cert_to_DER_cert(Path(pem_file).read_text()), ctypes.c_void_p()
    store = ctypes.c_void_p(crypt.CertOpenSystemStoreW(None, "ROOT"))
    assert crypt.CertAddEncodedCertificateToStore(store, 1, der, len(der), 4, ctypes.byref(added))
    # Wine writes the store out only when told to.
    assert crypt.CertControlStore(store, 0, COMMIT, None)
    try:
        yield
    finally:
        crypt.CertDeleteCertificateFromStore(added)
        crypt.CertCloseStore(store, 0)


def fetched(face, url, folder):
    with open_face(face, folder) as opened:
        return opened.tool("web_fetch", url=url, refresh=True)


@pytest.mark.skipif("WINEPREFIX" not in os.environ, reason="changes the user's certificate store")
def test_a_companys_authority_is_trusted_unless_a_file_replaces_the_systems(configure, tmp_path, folder):
    company, other = Authority(tmp_path), Authority(folder)
    with Web(tls=company.server("127.0.0.1")) as site:
        url = site.reply("/", ARTICLE)
        assert "not trusted" in fetched("worker", url, folder).text
        with in_the_users_store(company.file):
            assert fetched("worker", url, folder).kind is None
            configure({"network.ca_file": other.file})
            assert "not trusted" in fetched("worker", url, folder).text


@pytest.mark.parametrize("face", ["cli", "worker"])
@pytest.mark.parametrize("name", ["Jörg", "王"])
def test_the_file_of_authorities_may_have_any_path(configure, tmp_path, face, name):
    (tmp_path / name).mkdir()
    authority = Authority(tmp_path / name)
    configure({"network.ca_file": authority.file})
    with Web(tls=authority.server("127.0.0.1")) as site:
        answer = fetched(face, site.reply("/", ARTICLE), tmp_path)
    assert answer.kind is None, answer.text
