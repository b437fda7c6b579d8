"""The reference pages and the scorer, which live outside the repository."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType

SHARED = Path(__file__).resolve().parents[2] / "shared"


def load_scorer(shared: Path = SHARED) -> ModuleType:
    path = shared / "score.py"
    spec = importlib.util.spec_from_file_location("score", path)
    if not path.exists() or spec is None or spec.loader is None:
        sys.exit(f"{path} is missing: this needs score.py, wcxb/ and segments/ in {shared}.")
    scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer
