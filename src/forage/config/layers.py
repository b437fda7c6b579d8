"""The three layers as one view: environment, then trusted project, then user."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

from forage.config import hosts, sections
from forage.config.files import PROJECT_FILE, check_tool_names, mistake_error, read_layer
from forage.config.schema import Mistake, Schema, dotted
from forage.config.values import clean, shown
from forage.core import Secret, Setting
from forage.core.settings import Value

V = TypeVar("V", bound=Value)


@dataclass(frozen=True)
class Entry:
    """A key for display: `value` has secrets masked, and `origin` is None for a default."""

    key: str
    value: Value
    origin: str | None
    setting: Setting[Value]


class Config:
    def __init__(
        self, schema: Schema, user_path: Path, *, cwd: Path, trusted: bool, env: Mapping[str, str]
    ) -> None:
        self.schema = schema
        self.env = env
        self.user_path = user_path
        self.project_path = cwd / PROJECT_FILE
        self.warnings: list[str] = []
        self._user = self._read(user_path)[0]
        self._project: dict[str, Value] = {}
        check_tool_names(user_path, self._user)
        if trusted:
            self._project, barred = self._read(self.project_path, project=True)
            check_tool_names(self.project_path, self._user | self._project)
            if barred:
                self.warnings.append(f"{self.project_path} may not set {', '.join(barred)}; ignored.")

    def get(self, section: str, setting: Setting[V]) -> V:
        values = [value for value, _ in self.layers(section, setting)]
        if not values:
            return setting.default
        if setting is sections.DENY_DOMAINS:
            return cast(V, tuple(domain for value in values for domain in cast(sections.Names, value)))
        return values[0]

    def origin(self, section: str, setting: Setting[Value]) -> str | None:
        """The variable or file that sets it."""
        return next((origin for _, origin in self.layers(section, setting)), None)

    def layers(self, section: str, setting: Setting[V]) -> Iterator[tuple[V, str]]:
        """Each value that was set, with its origin, the highest layer first."""
        key = dotted(section, setting.name)
        for typed, name in self._from_environment(setting):
            try:
                yield cast(V, clean(self.schema, setting, typed)), name
            except Mistake as mistake:
                raise mistake_error(f"The variable {name}", key, mistake) from None
        if key in self._project:
            yield cast(V, self._no_wider(key, setting)), str(self.project_path)
        if key in self._user:
            yield cast(V, self._user[key]), str(self.user_path)

    def entries(self) -> list[Entry]:
        private = map(hosts.declaration, filter(None, map(hosts.path_of, self._user)))
        return [self._entry(section, setting) for section, setting in (*self.schema, *private)]

    def credentials(self, origin: str) -> list[tuple[str, Secret]]:
        """The section and setting of each header that the user's own file gives to `origin`."""
        paths = filter(None, map(hosts.path_of, self._user))
        given = (hosts.declaration(path) for path in paths if origin in hosts.origins(path[1]))
        return [(section, secret) for section, secret in given if self.get(section, secret)]

    def _read(self, path: Path, *, project: bool = False) -> tuple[dict[str, Value], list[str]]:
        return read_layer(path, self.schema, project=project)

    def _entry(self, section: str, setting: Setting[Value]) -> Entry:
        origin = self.origin(section, setting)
        masked = shown(setting, self.get(section, setting), origin)
        return Entry(dotted(section, setting.name), masked, origin, setting)

    def _from_environment(self, setting: Setting[Value]) -> Iterator[tuple[str, str]]:
        for name in setting.env:
            typed = self.env.get(name)
            # An empty proxy means direct; any other empty variable is as good as unset.
            if typed is not None and (typed.strip() or setting is sections.PROXY):
                # pi-webtrail's "exa" is the keyless one.
                yield "exa-free" if (name, typed) == ("PI_WEBTRAIL_ENGINE", "exa") else typed, name
        if setting is sections.PROXY and self.env.get("BYTE_PI_WEB_NO_PROXY", "").strip() not in ("", "0"):
            yield "", "BYTE_PI_WEB_NO_PROXY"

    def _no_wider(self, key: str, setting: Setting[Value]) -> Value:
        """A project cannot switch on what the user switched off, or add a third party."""
        asked, granted = self._project[key], self._user.get(key, setting.default)
        if setting.name == "enabled":
            return bool(asked and granted)
        if setting is sections.REMOTE_READERS:
            return tuple(
                name for name in cast(sections.Names, asked) if name in cast(sections.Names, granted)
            )
        return asked
