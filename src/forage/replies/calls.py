"""Spelling the next call in the caller's own idiom."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Style = Literal["tool", "cli", "python"]
# By tool: the command, the Python method, and the argument that both take by position.
_FORMS = {
    "web_search": ("search", "search", "query"),
    "web_fetch": ("fetch", "fetch", "url"),
    "web_read": ("read", "read", "id"),
    "x_search": ("x", "x_search", "query"),
}


@dataclass(frozen=True)
class Calls:
    """`names` holds the tools that go by another name."""

    style: Style = "tool"
    names: Mapping[str, str] = field(default_factory=dict)

    def spell(self, tool: str, **arguments: str | int | bool) -> str:
        if self.style == "tool":
            spelled = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
            return f"{self.names.get(tool, tool)}({spelled})"
        command, method, positional = _FORMS[tool]
        first = [str(arguments.pop(positional))] if positional in arguments else []
        if self.style == "python":
            parts = [*map(repr, first), *(f"{name}={value!r}" for name, value in arguments.items())]
            return f"client.{method}({', '.join(parts)})"
        words = ["forage", command, *first]
        for name, value in arguments.items():
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        return shlex.join(words)
