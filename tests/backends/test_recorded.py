"""Replays what `forage doctor --live --record` wrote. fixtures/README.md says how to add a file."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("recorded").glob("*.toml")), ids=lambda path: path.stem
)
async def test_recording_replays(replay, path):
    await replay.recording(path)
