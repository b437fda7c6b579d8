"""What pi keeps on disk that matters when forage runs without it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from forage.config.files import expanded


def agent_dir(env: Mapping[str, str]) -> Path:
    return expanded(env.get("PI_CODING_AGENT_DIR", "").strip() or "~/.pi/agent")


def trusts(folder: Path, env: Mapping[str, str]) -> bool:
    """Whether pi's saved decision for this folder, or the nearest one above it, is to trust it."""
    try:
        saved = json.loads((agent_dir(env) / "trust.json").read_bytes())
    except (OSError, ValueError):
        return False
    if not isinstance(saved, dict):
        return False
    decisions = {os.path.normcase(path): said for path, said in saved.items() if isinstance(said, bool)}
    folder = folder.resolve()
    nearest_first = map(os.path.normcase, (folder, *folder.parents))
    return next((decisions[path] for path in nearest_first if path in decisions), False)
