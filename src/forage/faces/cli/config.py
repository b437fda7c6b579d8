"""`forage config`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from forage.core import ForageError, Secret, Setting, one_line
from forage.core.settings import Value
from forage.faces.cli import output
from forage.faces.cli.parts import Group, examples, json_flag, starting_with

if TYPE_CHECKING:
    from forage.config.layers import Entry

_LONGEST_VALUE = 16_384


def _complete_key(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    from forage.config.schema import dotted
    from forage.runtime import SCHEMA

    return starting_with(typed, (dotted(section, setting.name) for section, setting in SCHEMA))


@click.group(cls=Group)
def config() -> None:
    """Show and change settings.

    The environment wins, then .pi/forage.toml in a project that pi trusts, then your own config file.
    Secrets and proxy passwords are always masked.
    """


@config.command(epilog=examples("forage config show", "forage config show --all backends.brave"))
@click.argument("table", default="", shell_complete=_complete_key)
@click.option("-a", "--all", "everything", is_flag=True, help="Also the defaults, each with its meaning.")
@json_flag
def show(table: str, everything: bool, as_json: bool) -> None:
    """List what is set, and where; or all of one TABLE."""
    from forage.config.notation import written
    from forage.config.schema import suggestion
    from forage.faces.cli.running import offline_call

    settings = offline_call().config
    table = table.lower().strip(".")
    entries = [entry for entry in settings.entries() if not table or f"{entry.key}.".startswith(f"{table}.")]
    if not entries:
        hint = suggestion(table, list(filter(None, settings.schema.sections())))
        raise ForageError("config", f"There is no table called `{one_line(table, 80)}`.", hint)
    described = everything or bool(table)
    if as_json:
        output.show_json(
            {"path": str(settings.user_path), "settings": [_as_dict(entry) for entry in entries]}
        )
        return
    lines = []
    for entry in entries:
        if entry.origin or described:
            lines += [f"# {entry.setting.help}"] if described else []
            lines += [f"{entry.key} = {written(entry.value)}  # {entry.origin or 'default'}"]
            lines += [""] if described else []
    output.show("\n".join(lines), "settings")
    if not lines:
        output.note("Nothing is set. `forage config show --all` lists every setting with its default.")


@config.command(epilog=examples("forage config get fetch.timeout"))
@click.argument("key", shell_complete=_complete_key)
@json_flag
def get(key: str, as_json: bool) -> None:
    """Print the value of KEY that is in force."""
    from forage.config.layers import Entry
    from forage.config.notation import written
    from forage.faces.cli.running import offline_call

    key, setting = _find(key)
    known = (entry for entry in offline_call().config.entries() if entry.key == key)
    entry = next(known, Entry(key, setting.default, None, setting))
    if as_json:
        output.show_json(_as_dict(entry))
    else:
        output.show(entry.value if isinstance(entry.value, str) else written(entry.value))


@config.command(
    "set",
    context_settings={"ignore_unknown_options": True},
    epilog=examples(
        "forage config set search.order exa-free,duckduckgo",
        "forage config set backends.brave.api_key              # asks, without echo",
        "pass show brave | forage config set backends.brave.api_key",
        "forage config set backends.brave.api_key '!pass show brave'",
        "forage config set --unset network.proxy",
    ),
)
@click.argument("key", shell_complete=_complete_key)
@click.argument("values", metavar="[VALUE]...", nargs=-1)
@click.option("--unset", is_flag=True, help="Remove KEY, so that its default applies again.")
@json_flag
def set_(key: str, values: tuple[str, ...], unset: bool, as_json: bool) -> None:
    """Write KEY to your config file.

    Without VALUE (or with -), it is asked for or read from stdin, which keeps a secret out of the process
    list and your shell's history. A list is several values, or one with commas.
    """
    from forage.config.notation import written
    from forage.config.values import shown
    from forage.config.writing import set_values
    from forage.runtime import SCHEMA, Runtime

    key, setting = _find(key)
    if unset and values:
        raise click.UsageError("--unset takes no value.", click.get_current_context())
    path = Runtime().config_path
    value = set_values(path, SCHEMA, {key: None if unset else _given(key, setting, values)})[key]
    masked = None if value is None else shown(setting, value)
    if as_json:
        output.show_json({"key": key, "value": masked, "path": str(path)})
    else:
        output.show(f"{key} is unset in {path}" if masked is None else f"{key} = {written(masked)} in {path}")
    if variable := next((name for name in setting.env if os.environ.get(name, "").strip()), None):
        output.warn(f"The variable {variable} is set, and wins over the file.")


@config.command(epilog=examples('"$EDITOR" "$(forage config path)"'))
@json_flag
def path(as_json: bool) -> None:
    """Print where your config file is. It may not exist yet."""
    from forage.config.files import user_config_path

    file = user_config_path(os.environ)
    if as_json:
        output.show_json({"path": str(file), "exists": file.exists()})
    else:
        output.show(str(file))


@config.command(
    "import",
    epilog=examples("forage config import --dry-run", "forage config import --overwrite old/pi-glean.json"),
)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("-n", "--dry-run", is_flag=True, help="Show what would carry over, and write nothing.")
@click.option("--overwrite", is_flag=True, help="Replace values that you have already set.")
@json_flag
def import_(files: tuple[Path, ...], dry_run: bool, overwrite: bool, as_json: bool) -> None:
    """Carry settings over from another pi web extension.

    Finds the files of pi-glean, pi-web-search, pi-native-search and pi-webtrail, unless you name a FILE.
    They are left as they are.
    """
    from forage.config.importing import plan_import
    from forage.faces.cli.running import offline_call

    call = offline_call()
    plan = plan_import(
        call.config, call.caller.cwd, trusted=call.caller.trusted, overwrite=overwrite, files=files
    )
    errors = [source.error for source in plan.sources if source.error]
    if errors and len(errors) == len(plan.sources):
        raise ForageError(errors[0].kind, " ".join(error.message for error in errors), errors[0].hint)
    if not dry_run:
        plan.apply()
    if as_json:
        output.show_json(plan.as_dict() | {"applied": not dry_run})
    else:
        output.show(plan.text(applied=not dry_run), "report")


def _find(key: str) -> tuple[str, Setting[Value]]:
    from forage.config.schema import Mistake, dotted
    from forage.runtime import SCHEMA

    # In `KEY=VALUE`, the value may be a secret, which an error must not repeat.
    name, equals, _ = key.partition("=")
    if equals:
        raise click.UsageError("Put a space, not =, between key and value.", click.get_current_context())
    try:
        section, setting = SCHEMA.find(name)
    except Mistake as mistake:
        raise ForageError("config", f"`{one_line(name, 80)}` {mistake.problem}.", mistake.remedy) from None
    return dotted(section, setting.name), setting


def _given(key: str, setting: Setting[Value], values: Sequence[str]) -> object:
    context = click.get_current_context()
    is_list = isinstance(setting.default, tuple)
    # Only a list of a program's arguments has a use for a value that looks like a flag.
    if not is_list and any(value.startswith("--") for value in values):
        raise click.UsageError("No such option. The options are --unset and --json.", context)
    if len(values) > 1:
        if not is_list:
            raise click.UsageError(f"{key} takes one value; put it in quotes.", context)
        return [value.rstrip(",") for value in values]
    if values and values[0] != "-":
        return values[0]
    if sys.stdin.isatty():
        return click.prompt(key, hide_input=isinstance(setting, Secret) or key == "network.proxy", err=True)
    text = sys.stdin.buffer.read(_LONGEST_VALUE + 1).decode("utf-8-sig", errors="replace").strip()
    if not text or len(text) >= _LONGEST_VALUE or "\0" in text:
        raise click.UsageError(
            f"Give {key} a value, or one line of UTF-8 on stdin (16 KiB at most).", context
        )
    # Password managers print the secret first and notes after it.
    return text.splitlines() if is_list and "\n" in text else text.splitlines()[0]


def _as_dict(entry: "Entry") -> dict[str, Any]:
    return {"key": entry.key, "value": entry.value, "origin": entry.origin, "help": entry.setting.help}
