import pytest

from forage.runtime import Runtime
from tests.support.tls import Authority


@pytest.fixture
def names():
    """What the injected resolver answers; `asked` logs its questions."""

    class Names(dict):
        def __init__(self):
            super().__init__({"origin.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
            self.asked = []

        async def __call__(self, host):
            self.asked.append(host)
            answer = self.get(host, [])
            return answer() if callable(answer) else answer

    return Names()


@pytest.fixture
async def http(configure, names):
    """`http()` is a page's client under the config as it is now; `http(section)` a backend's."""
    runtime = Runtime(resolver=names)
    yield lambda section="fetch": runtime.call().context(section).http
    await runtime.aclose()


@pytest.fixture
def authority(tmp_path, configure):
    authority = Authority(tmp_path)
    configure({"network.ca_file": authority.file})
    return authority
