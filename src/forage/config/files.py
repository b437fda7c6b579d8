"""Finding and reading config files."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from forage.config.schema import Mistake, Schema, dotted
from forage.config.sections import FORMAT_VERSION, TOOL_NAMES
from forage.config.values import QUOTING, clean
from forage.core import ForageError, one_line
from forage.core.settings import Value

PROJECT_FILE = Path(".pi", "forage.toml")
SIZE_LIMIT = 1 << 20


class FileMistake(ForageError):
    """A mistake in those `lines` of `path`, which count from 1."""

    def __init__(self, path: Path, lines: range, problem: str, hint: str) -> None:
        place = f"{path}, line {lines.start}" if lines else path
        super().__init__("config", f"{place}: {problem}", hint)
        self.path = path
        self.lines = lines
        self.problem = problem


def expanded(typed: str | Path) -> Path:
    """As in a shell, `~name` stays as it is when there is no such user. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def user_config_path(env: Mapping[str, str]) -> Path:
    if named := env.get("FORAGE_CONFIG"):
        return expanded(named)
    from platformdirs import user_config_path as config_folder

    return config_folder("forage", appauthor=False) / "config.toml"


def read_text(path: Path) -> str:
    """A missing file is an empty one."""
    try:
        if not path.exists():
            return ""
        if not path.is_file() and not path.is_char_device():
            raise ForageError("config", f"{path} is not a file.", "Name a TOML file.")
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            raise ForageError("config", f"{path} is over 1 MiB.", "Check that it is forage's config file.")
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ForageError(
            "config", f"{path} is not UTF-8 text.", "Save it with the UTF-8 encoding."
        ) from None
    except OSError as error:
        raise ForageError(
            "config", f"{path} cannot be read: {error.strerror}.", "Check its permissions."
        ) from None


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        from forage.config.lines import broken, statement

        lines = broken(text, error)
        is_value = "=" in statement(text, lines[:1])
        raise FileMistake(
            path,
            lines,
            f"This is not valid TOML: {one_line(str(error))}.",
            f"Correct that line. {QUOTING}" if is_value else "Correct that line.",
        ) from None
    version = tables.pop("version", FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise ForageError(
            "config",
            f"{path} has format version {one_line(str(version), 20)}; this release reads {FORMAT_VERSION}.",
            "Update forage.",
        )
    return tables


def flatten(tables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in tables.items():
        if isinstance(value, dict) and prefix.count(".") < (16 if prefix.startswith("hosts.") else 3):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def mistake_error(source: object, key: str, mistake: Mistake) -> ForageError:
    return ForageError("config", f"{source}: `{one_line(key, 80)}` {mistake.problem}.", mistake.remedy)


def read_layer(path: Path, schema: Schema, *, project: bool = False) -> tuple[dict[str, Value], list[str]]:
    """The file's values by dotted key, and the keys that a project may not set."""
    values, barred, mistakes = sorted_out(path, read_text(path), schema, project=project, most=1)
    if mistakes:
        raise mistakes[0]
    return values, barred


def sorted_out(
    path: Path, text: str, schema: Schema, *, project: bool, most: int = 20
) -> tuple[dict[str, Value], list[str], list[FileMistake]]:
    """As `read_layer`, which stops at the first mistake; this stops at the `most`th."""
    values: dict[str, Value] = {}
    barred, mistakes = [], []
    for typed_key, typed in flatten(parse_toml(path, text)):
        try:
            section, setting = schema.find(typed_key)
            key = dotted(section, setting.name)
            if key in values:
                raise Mistake(f"sets `{key}` a second time", "Keep one of the two.")
            if project and not setting.project:
                barred.append(key)
            else:
                values[key] = clean(schema, setting, typed)
        except Mistake as mistake:
            from forage.config.lines import lines_of

            problem = f"`{one_line(typed_key, 80)}` {mistake.problem}."
            mistakes.append(FileMistake(path, lines_of(typed_key, text), problem, mistake.remedy))
            if len(mistakes) == most:
                break
    return values, barred, mistakes


def check_tool_names(source: object, values: Mapping[str, object]) -> None:
    owners: dict[object, str] = {}
    for tool in TOOL_NAMES:
        name = values.get(f"tools.names.{tool}", tool)
        if owners.setdefault(name, tool) != tool:
            raise ForageError(
                "config",
                f"{source}: `tools.names` gives both {owners[name]} and {tool} the name `{name}`.",
                "Give each tool its own name.",
            )
