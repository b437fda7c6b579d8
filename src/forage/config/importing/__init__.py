"""Carrying settings over from the pi extensions that forage replaces. Their files are only ever read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from forage.config import sections
from forage.config.files import read_layer
from forage.config.importing.plan import Item, Plan, Source
from forage.config.importing.predecessors import Found, Rule, To, find_files
from forage.config.layers import Config
from forage.config.notation import written
from forage.config.schema import Mistake, dotted
from forage.config.values import clean, shown
from forage.core import ForageError, Setting
from forage.core.settings import Value

__all__ = ["Found", "Plan", "find_files", "plan_import"]

_SLOW_WORK = {
    "fetch": (sections.FETCH_SLOW_TIMEOUT, "clones and video"),
    "search": (sections.SEARCH_SLOW_TIMEOUT, "written answers"),
}
_UNTRUSTED = ForageError(
    "config", "pi does not trust this project.", "Trust it in pi (`/trust`), then import again."
)


def plan_import(
    config: Config, cwd: Path, *, trusted: bool = False, overwrite: bool = False, files: Sequence[Path] = ()
) -> Plan:
    """Writes nothing. `files` replaces the usual places; `overwrite` lets their values replace the user's."""
    from forage.config.importing.reading import read_object, recognise, with_rules

    named = [Found(recognise(path, read_object(path)), path) for path in files]
    planner = _Planner(config, overwrite)
    for found in named or find_files(cwd, config.env):
        target = config.project_path if found.of_project else config.user_path
        source = Source(found.predecessor.name, found.path, target)
        planner.plan.sources.append(source)
        try:
            if found.of_project and not trusted:
                raise _UNTRUSTED
            for old_key, value, rule in with_rules(found.predecessor, read_object(found.path)):
                source.items += planner.items(source, old_key, value, rule)
        except ForageError as error:
            source.error = error
    return planner.plan


class _Planner:
    def __init__(self, config: Config, overwrite: bool) -> None:
        self.plan = Plan(config.schema)
        self._config = config
        self._overwrite = overwrite
        self._own: dict[Path, dict[str, Value]] = {}
        self._givers: dict[tuple[Path, str], str] = {}

    def items(self, source: Source, old_key: str, old: Any, rule: Rule | None) -> Iterator[Item]:
        if rule is None or isinstance(rule, str):
            yield Item(old_key, "dropped", note=rule or f"it is not a known setting of {source.name}")
            return
        for to in rule if isinstance(rule, tuple) else (rule,):
            if old == "" and to.key != "network.proxy":
                continue
            try:
                if (value := to.convert(old)) is not None:
                    yield from self._carried(source, old_key, value, to)
            except Mistake as mistake:
                yield Item(old_key, "dropped", note=f"it {mistake.problem}")

    def _carried(self, source: Source, old_key: str, typed: object, to: To) -> Iterator[Item]:
        try:
            section, setting = self._config.schema.find(to.key)
        except Mistake:
            raise Mistake("has no counterpart in forage", "") from None
        if source.target == self._config.project_path and not setting.project:
            raise Mistake("may not be set by a project", "")
        within = _within_limits(setting, typed)
        value = clean(self._config.schema, setting, within)
        note = to.note if within == typed else "the nearest value that forage allows"
        item = self._placed(source, old_key, dotted(section, setting.name), setting, value, note)
        yield item
        if setting in (sections.FETCH_TIMEOUT, sections.SEARCH_TIMEOUT) and item.fate == "set":
            yield from self._slow_timeout(source, old_key, section)

    def _placed(
        self, source: Source, old_key: str, key: str, setting: Setting[Value], value: Value, note: str
    ) -> Item:
        writes = self.plan.writes.setdefault(source.target, {})
        present = writes.get(key, self._own_values(source.target).get(key))
        masked = shown(setting, value)
        if value == present:
            return Item(old_key, "same", key, masked, "already set")
        if present is None and self._says_nothing(source.target, key, setting, value):
            return Item(old_key, "same", key, masked, "the default")
        if present is not None:
            giver = self._givers.get((source.target, key))
            other = written(shown(setting, present))
            if giver or not self._overwrite:
                return Item(
                    old_key,
                    "kept",
                    key,
                    masked,
                    f"not taken: {f'{giver} gives' if giver else 'you have'} {other}",
                )
            note = f"replaces your {other}"
        writes[key] = value
        self._givers[source.target, key] = source.name
        return Item(old_key, "set", key, masked, "" if value == setting.default and present is None else note)

    def _says_nothing(self, target: Path, key: str, setting: Setting[Value], value: Value) -> bool:
        """An empty proxy is not an unset one, and a project's value hides the user's."""
        user_path = self._config.user_path
        beneath = self._own_values(user_path) | self.plan.writes.get(user_path, {})
        hides = target != user_path and beneath.get(key, value) != value
        return value == setting.default and setting is not sections.PROXY and not hides

    def _slow_timeout(self, source: Source, old_key: str, section: str) -> Iterator[Item]:
        """Left unset, it would follow `timeout`, which the predecessors kept for ordinary requests."""
        slow, work = _SLOW_WORK[section]
        key, writes = dotted(section, slow.name), self.plan.writes[source.target]
        if key not in writes and not self._config.origin(section, slow):
            writes[key] = slow.default
            yield Item(old_key, "set", key, slow.default, f"so that {work} keep their longer limit")

    def _own_values(self, target: Path) -> dict[str, Value]:
        if target not in self._own:
            self._own[target] = read_layer(target, self._config.schema)[0]
        return self._own[target]


def _within_limits(setting: Setting[Value], value: object) -> object:
    if setting.limits and isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
        return min(max(value, setting.limits[0]), setting.limits[1])
    return value
