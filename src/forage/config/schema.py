"""Which keys exist, found however the user spelled them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from forage.config import hosts
from forage.config.sections import SECTIONS
from forage.core import Setting
from forage.core.settings import Value

Settings = tuple[Setting[Value], ...]


class Mistake(Exception):
    """What is wrong with a key or value, and the remedy. The caller knows the file."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy


@dataclass(frozen=True)
class Group:
    """Discovered sections, such as `backends.*`. Asking for one's settings imports only that one."""

    ids: Callable[[], Sequence[str]]
    settings: Callable[[str], Settings]


def dotted(section: str, name: str) -> str:
    return f"{section}.{name}" if section else name


def spelled(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` means, ignoring case, width, `-` and `_`."""
    wanted = _plain(word)
    return next((name for name in names if _plain(name) == wanted), None)


def suggestion(word: str, names: Sequence[str], *, likeness: float = 0.6) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), names, n=1, cutoff=likeness)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(names)}."


def _plain(word: str) -> str:
    return re.sub(r"[-_\s]", "", normalize("NFKC", word).lower())


class Schema:
    def __init__(self, groups: Mapping[str, Group]) -> None:
        self._groups = groups

    def ids(self, group: str) -> Sequence[str]:
        return self._groups[group].ids()

    def sections(self) -> list[str]:
        return [*SECTIONS, *(f"{name}.{id}" for name, group in self._groups.items() for id in group.ids())]

    def settings(self, section: str) -> Settings:
        if section in SECTIONS:
            return SECTIONS[section]
        group, _, id = section.partition(".")
        return self._groups[group].settings(id)

    def __iter__(self) -> Iterator[tuple[str, Setting[Value]]]:
        return ((section, setting) for section in self.sections() for setting in self.settings(section))

    def find(self, key: str) -> tuple[str, Setting[Value]]:
        """The section and setting of a dotted key. Raises `Mistake`, naming the nearest valid key."""
        if key.lower().startswith("hosts."):
            if path := hosts.path_of(key):
                return hosts.declaration(path)
            raise Mistake("is not a host's cookie or header", hosts.EXAMPLE)
        typed_section, _, typed_name = key.rpartition(".")
        section = spelled(typed_section, self.sections())
        if section is not None:
            settings = {setting.name: setting for setting in self.settings(section)}
            if name := spelled(typed_name, settings):
                return section, settings[name]
        if table := spelled(key, self.sections()):
            names = ", ".join(setting.name for setting in self.settings(table))
            raise Mistake("is a table, not a setting", f"Its settings are: {names}.")
        from difflib import get_close_matches

        keys = [dotted(section, setting.name) for section, setting in self]
        # A key in the wrong table is as common as a misspelled one.
        elsewhere = [known for known in keys if spelled(typed_name, [known.rpartition(".")[2]])]
        nearest = get_close_matches(key.lower(), elsewhere or keys, n=1, cutoff=0)[0]
        raise Mistake("is not a setting", f"Did you mean `{nearest}`?")
