"""What can still be read of a config that has mistakes, so that they can be shown and mended.

It is never the basis of a request: a misspelled `proxy` must not mean a direct one.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from forage.config.files import (
    FileMistake,
    check_tool_names,
    mistake_error,
    parse_toml,
    read_text,
    sorted_out,
)
from forage.config.layers import Config
from forage.config.schema import Mistake, dotted
from forage.config.values import clean
from forage.core import ForageError, Setting
from forage.core.settings import Value

SET_ASIDE = "#\u2060"
"""Put before a line that does not parse. No comment that a person types starts so."""
_MOST_BROKEN = 20


def parsable(path: Path, text: str) -> tuple[str, list[FileMistake]]:
    """`text` with what does not parse set aside, and why."""
    lines, mistakes = text.split("\n"), list[FileMistake]()
    while True:
        try:
            parse_toml(path, text := "\n".join(lines))
        except FileMistake as mistake:
            mistakes.append(mistake)
            if len(mistakes) > _MOST_BROKEN:
                raise mistakes[0] from None
            for number in mistake.lines:
                lines[number - 1] = SET_ASIDE + lines[number - 1]
        else:
            return text, mistakes


class Salvaged(Config):
    @cached_property
    def _in_files(self) -> list[ForageError]:
        return []

    @cached_property
    def mistakes(self) -> list[ForageError]:
        given = super()._from_environment
        in_variables = [
            mistake_error(f"The variable {name}", dotted(section, setting.name), mistake)
            for section, setting in self.schema
            for typed, name in given(setting)
            if (mistake := self._mistake_in(setting, typed))
        ]
        return [*self._in_files, *in_variables]

    def _read(self, path: Path, *, project: bool = False) -> tuple[dict[str, Value], list[str]]:
        try:
            text, unparsed = parsable(path, read_text(path))
        except ForageError as error:
            self._in_files.append(error)
            return {}, []
        values, barred, wrong = sorted_out(path, text, self.schema, project=project)
        self._in_files.extend(sorted([*unparsed, *wrong], key=lambda mistake: mistake.lines.start))
        try:
            check_tool_names(path, self._user | values if project else values)
        except ForageError as error:
            self._in_files.append(error)
            values = {key: value for key, value in values.items() if not key.startswith("tools.names.")}
        return values, barred

    def _from_environment(self, setting: Setting[Value]) -> Iterator[tuple[str, str]]:
        given = super()._from_environment(setting)
        return ((typed, name) for typed, name in given if not self._mistake_in(setting, typed))

    def _mistake_in(self, setting: Setting[Value], typed: str) -> Mistake | None:
        try:
            clean(self.schema, setting, typed)
        except Mistake as mistake:
            return mistake
        return None


def mistakes_in(config: Config) -> list[ForageError]:
    return config.mistakes if isinstance(config, Salvaged) else []
