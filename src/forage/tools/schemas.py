"""The tools' definitions. They are JSON so that pi can register them without starting Python."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def definitions() -> dict[str, dict[str, Any]]:
    text = Path(__file__).with_name("definitions.json").read_text(encoding="utf-8")
    return {tool["name"]: tool for tool in json.loads(text)}
