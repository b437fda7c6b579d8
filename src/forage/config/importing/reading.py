"""Reading a predecessor's JSON file and pairing its keys with rules."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import json5

from forage.config.files import read_text
from forage.config.importing.predecessors import PREDECESSORS, Predecessor, Rule, To
from forage.config.schema import spelled
from forage.core import ForageError, one_line

# The parser that takes comments is slow, and real files are a hundredth of this.
LONGEST_FILE = 100_000


def read_object(path: Path) -> dict[str, Any]:
    """Comments and trailing commas are allowed."""
    if not path.is_file():
        raise ForageError("not_found", f"{path} is not a file.", "Name a predecessor's JSON config file.")
    text = read_text(path)
    if len(text) > LONGEST_FILE:
        raise ForageError(
            "too_large", f"{path} is over {LONGEST_FILE:,} characters.", "Check that it is the config."
        )
    try:
        # json5 leaves an escaped surrogate pair as two halves, which the round trip joins.
        tables = json.loads(json.dumps(json5.loads(text))) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        where = one_line(str(error).replace("<string>:", "line ").replace(" Unexpected", ": unexpected"), 80)
        raise ForageError(
            "config", f"{path} is not valid JSON: {where}.", "Correct it and import again."
        ) from None
    if not isinstance(tables, dict):
        raise ForageError("config", f"{path} does not hold a JSON object.", "Check that it is the config.")
    return tables


def recognise(path: Path, tables: Mapping[str, Any]) -> Predecessor:
    """The predecessor that knows most of the keys; the file's name breaks a tie."""

    def fit(predecessor: Predecessor) -> tuple[int, bool]:
        known = sum(rule is not None for _, _, rule in with_rules(predecessor, tables))
        return known, path.name == predecessor.file_name

    best = max(PREDECESSORS, key=fit)
    if not any(fit(best)):
        names = ", ".join(predecessor.name for predecessor in PREDECESSORS)
        raise ForageError("config", f"{path} holds no setting of {names}.", "Check that it is the config.")
    return best


def with_rules(
    predecessor: Predecessor, tables: Mapping[str, Any], prefix: str = ""
) -> Iterator[tuple[str, Any, Rule | None]]:
    """Each key that is set, with its value and its rule if it has one."""
    rules = predecessor.rules
    parents = {key.rsplit(".", depth)[0] for key in rules for depth in range(1, key.count(".") + 1)}
    for name, value in tables.items():
        key = prefix + name
        if value is None or value == {} or name == "$schema":
            continue
        if known := spelled(key, rules):
            yield key, value, rules[known]
        elif known := spelled(prefix + "*", rules):
            rule = rules[known]
            yield key, value, replace(rule, key=rule.key.format(name)) if isinstance(rule, To) else rule
        elif isinstance(value, dict) and spelled(key, parents):
            yield from with_rules(predecessor, value, f"{key}.")
        else:
            yield key, value, None
