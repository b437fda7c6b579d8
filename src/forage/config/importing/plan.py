"""What an import would do, key by key, and doing it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from forage.config.notation import written
from forage.config.schema import Schema
from forage.core import ForageError, one_line, remedies
from forage.core.settings import Value
from forage.core.text import counted

# "set" is written; "same" already holds; "kept" yields to another value; "dropped" has no place here.
Fate = Literal["set", "same", "kept", "dropped"]
_MARKS = {"set": "+", "same": "=", "kept": "!", "dropped": "-"}


@dataclass(frozen=True)
class Item:
    """`shown` is the new value with secrets masked."""

    old_key: str
    fate: Fate
    key: str = ""
    shown: Value | None = None
    note: str = ""

    def line(self) -> str:
        note = f"  ({self.note})" if self.note else ""
        if self.fate == "dropped":
            return f"  - {one_line(self.old_key, 80)} does not carry over: {self.note}"
        return f"  {_MARKS[self.fate]} {self.old_key} -> {self.key} = {written(self.shown)}{note}"


@dataclass
class Source:
    """One predecessor's file. `error` says why it could not be read."""

    name: str
    path: Path
    target: Path
    items: list[Item] = field(default_factory=list)
    error: ForageError | None = None


@dataclass
class Plan:
    schema: Schema = field(repr=False)
    sources: list[Source] = field(default_factory=list)
    writes: dict[Path, dict[str, Value]] = field(default_factory=dict, repr=False)

    @property
    def changes(self) -> bool:
        return any(self.writes.values())

    def apply(self) -> None:
        from forage.config.writing import set_values

        for target, values in self.writes.items():
            if values:
                set_values(target, self.schema, values)

    def text(self, *, applied: bool = False) -> str:
        if not self.sources:
            return "No config file of pi-glean, pi-web-search, pi-native-search or pi-webtrail was found."
        lines = []
        for source in self.sources:
            lines.append(f"{source.name} ({source.path})")
            lines += [f"  ! Not imported: {source.error}"] if source.error else []
            lines += [item.line() for item in sorted(source.items, key=lambda i: list(_MARKS).index(i.fate))]
            lines += [""] if source.items or source.error else ["  It sets nothing.", ""]
        for target, values in self.writes.items():
            if count := len(values):
                verb = "Wrote" if applied else "Would write"
                lines.append(f"{verb} {counted(count, 'setting')} to {target}.")
        lines.append("The originals are left as they are." if self.changes else "Nothing to change.")
        if any(item.fate == "kept" for source in self.sources for item in source.items):
            lines.append(f"For one file's values marked !: {remedies.command('import', '--overwrite FILE')}.")
        return "\n".join(lines)

    def as_dict(self) -> dict[str, Any]:
        return {"sources": [_described(source) for source in self.sources]}


def _described(source: Source) -> dict[str, Any]:
    settings = [
        {"from": item.old_key, "state": item.fate, "key": item.key, "value": item.shown, "note": item.note}
        for item in source.items
    ]
    error = {"error": source.error.as_dict()} if source.error else {}
    return {
        "name": source.name,
        "path": str(source.path),
        "target": str(source.target),
        "settings": settings,
    } | error
