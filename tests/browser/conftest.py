import socket
import threading
from contextlib import suppress

import pytest
import pytest_asyncio

from forage.core.programs import CHROMIUM
from forage.runtime import Caller, Runtime
from forage.service import fetching
from forage.system import browser as driver
from tests.browser.pages import FRAMEWORKS, library_file
from tests.support.home import no_resolver


@pytest.fixture
def frameworks(web):
    """Serves the libraries under /lib/."""
    if not (FRAMEWORKS / "installed").exists():
        pytest.skip("needs the libraries from tests/browser/install-frameworks")

    web.route("/lib/*", library_file)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_runtime():
    """Starting a browser costs more than most tests do, so a file's tests share one."""
    runtime = Runtime(resolver=no_resolver)
    yield runtime
    await runtime.aclose()


@pytest.fixture
def fetch(shared_runtime, configure, tmp_path):
    """`await fetch(url)` gives the page as a model would get it, whole."""
    if shared_runtime.call().context("fetch").which(CHROMIUM) is None:
        pytest.skip("needs Chromium")
    return lambda url, **options: fetched(shared_runtime, tmp_path, url, **options)


@pytest.fixture
def fetch_without_browser(runtime, tmp_path, monkeypatch):
    """As `fetch`, but starting a browser fails the test."""
    monkeypatch.setattr(driver, "Process", lambda program: pytest.fail("a browser was started"))
    return lambda url, **options: fetched(runtime, tmp_path, url, **options)


async def fetched(runtime, folder, url, **options):
    call = runtime.call(Caller(cwd=folder))
    return await fetching.present(call, await fetching.obtain(call, url, **options), budget=None)


class Forbidden:
    """A TCP and UDP port on a loopback address that the tests' config does not allow. It counts callers."""

    def __init__(self):
        self.callers = 0
        self._stream = socket.create_server(("127.0.0.2", 0))
        self.host = "{}:{}".format(*self._stream.getsockname())
        self._datagrams = socket.socket(type=socket.SOCK_DGRAM)
        self._datagrams.bind(self._stream.getsockname())
        for wait in (lambda: self._stream.accept()[0].close(), lambda: self._datagrams.recv(2048)):
            threading.Thread(target=self._count, args=(wait,), daemon=True).start()

    def url(self, path="/"):
        return f"http://{self.host}{path}"

    def close(self):
        self._stream.close()
        self._datagrams.close()

    def _count(self, wait):
        with suppress(OSError):
            while True:
                wait()
                self.callers += 1


@pytest.fixture
def forbidden():
    try:
        server = Forbidden()
    except OSError:
        pytest.skip("this system has no second loopback address")
    yield server
    server.close()
