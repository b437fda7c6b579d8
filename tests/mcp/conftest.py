import json
import os
from contextlib import contextmanager

import pytest

from tests.support.command import forage, spawn

__all__ = ["forage"]

pytest.importorskip("mcp", reason="needs the extra [mcp]")


@pytest.fixture
def serve(tmp_path):
    """`with serve() as url` runs `forage mcp --http`, which must then stop quietly when asked to."""

    @contextmanager
    def serving(env=None):
        with spawn("mcp", "--http", "--port", 0, "--json", env=env or os.environ, cwd=tmp_path) as server:
            try:
                yield json.loads(b"".join(server.stdout.readline() for _ in range(4)))["url"]
            finally:
                server.terminate()
                errors = server.communicate()[1].decode()
        assert "Traceback" not in errors, errors

    return serving
