"""Showing a value as it would stand in the config file."""

import json

from forage.core.settings import Value


def written(value: Value | None) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, ensure_ascii=False)
