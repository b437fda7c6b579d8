import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from forage.config.files import read_layer
from forage.config.writing import set_values
from forage.core import Document, Reading
from forage.runtime import SCHEMA
from forage.store import Store


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks its writers")
def test_200_kills_among_8_writers_leave_the_store_and_config_whole(tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('# mine\n[search]\nbackend = "bing"\n')
    subprocess.run([sys.executable, Path(__file__).with_name("writer.py"), tmp_path], check=True)

    store = Store(tmp_path / "store")
    reported = dict(line.split() for line in (tmp_path / "log").read_text().splitlines())
    assert len(reported) > 20
    for id, digest in reported.items():
        assert hashlib.sha256(store.load(id).document.markdown.encode()).hexdigest() == digest
    for entry in store.entries():
        document = store.load(entry.id).document
        assert document.markdown.endswith("End.")
        assert document.anchors == {"size": len(document.markdown)}
    assert read_layer(config, SCHEMA)[0]["search.backend"] == "bing"
    assert "# mine" in config.read_text()
    set_values(config, SCHEMA, {"search.hedge": False})
    assert not list(tmp_path.glob("*.part")), "a killed writer's copy of the config may hold keys"

    for leftover in store.root.rglob("*.part"):
        os.utime(leftover, (0, 0))
    store.save("https://example.test/", "main", Reading(Document("The next call works.")))
    assert not list(store.root.rglob("*.part"))
