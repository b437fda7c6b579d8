"""A folder's files as a short indented tree."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from forage.core import one_line
from forage.core.patterns import regex
from forage.core.text import counted

_MAX_LINES = 80
_MAX_TOP_LINES = 200
# Folders that say little about a project are opened only if room is left.
_DULL = regex(
    r"\..*|_*(?:tests?|specs?|fixtures|testdata|snapshots)_*|node_modules|vendor|third[_-]?party|dist|build"
    r"|assets|static|images?|img|locales?|i18n",
    re.I,
)


@dataclass
class _Folder:
    folders: "dict[str, _Folder]" = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    count: int = 0
    opened: bool = False

    @property
    def entries(self) -> int:
        return len(self.folders) + len(self.files)


def draw(paths: Iterable[str]) -> str:
    """Shallow folders open first, while they fit. A path that ends in `/` is a folder of unknown content."""
    root = _Folder()
    for path in sorted(paths):
        *parents, name = path.split("/")
        folder = root
        for parent in parents:
            folder = folder.folders.setdefault(parent, _Folder())
            folder.count += bool(name)
        if name:
            folder.files.append(name)

    room = _MAX_LINES - root.entries
    first, last = deque(root.folders.items()), deque[tuple[str, _Folder]]()
    while first or last:
        putting_off = bool(first)
        name, folder = (first or last).popleft()
        if putting_off and _DULL.fullmatch(name):
            last.append((name, folder))
            continue
        _, folder = _through_only_children(name, folder)
        if 0 < folder.entries <= room:
            room -= folder.entries
            folder.opened = True
            (first if putting_off else last).extend(folder.folders.items())

    lines = _lines(root, "")
    if root.entries > _MAX_TOP_LINES:
        lines[_MAX_TOP_LINES:] = [f"… and {root.entries - _MAX_TOP_LINES:,} more"]
    return "\n".join(lines)


def _through_only_children(name: str, folder: _Folder) -> tuple[str, _Folder]:
    """`src/main/java` is one line."""
    while len(folder.folders) == 1 and not folder.files:
        [(child, folder)] = folder.folders.items()
        name = f"{name}/{child}"
    return name, folder


def _lines(parent: _Folder, indent: str) -> list[str]:
    lines = []
    for entry in parent.folders.items():
        name, folder = _through_only_children(*entry)
        size = f" ({counted(folder.count, 'file')})" if folder.count and not folder.opened else ""
        lines.append(f"{indent}{one_line(name)}/{size}")
        if folder.opened:
            lines += _lines(folder, indent + "  ")
    return lines + [indent + one_line(name) for name in parent.files]
