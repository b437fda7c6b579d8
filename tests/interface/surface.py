"""The public interface as lines. `python -m tests.interface.surface` adds new ones to surface.txt."""

import dataclasses
import inspect
import json
from pathlib import Path

import click

import forage
from forage import backends
from forage.config.schema import dotted
from forage.core import Hit, Image
from forage.core.errors import KINDS
from forage.faces import cli, pi_worker
from forage.runtime import SCHEMA
from forage.tools import definitions

PINNED = Path(__file__).with_name("surface.txt")


def tools():
    for name, tool in definitions().items():
        for argument, schema in tool["parameters"]["properties"].items():
            yield f"tool {name} takes {argument}: {schema['type']}"
            yield from (f"tool {name} takes {argument}={choice}" for choice in schema.get("enum", ()))
        for schema in (schema for key, schema in tool.items() if "output" in key.lower()):
            yield from (f"tool {name} gives {field}" for field in schema.get("properties", ()))


def commands(command=cli.forage, path="forage"):
    yield f"command {path}"
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"command {path} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
        else:
            yield f"command {path} {parameter.name.upper()}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def settings():
    for section, setting in SCHEMA:
        key = dotted(section, setting.name)
        yield f"config {key}: {type(setting.default).__name__}"
        yield from (f"config {key} from ${variable}" for variable in setting.env)


def parameters(name, function):
    yield f"python {name}"
    named = (p for p in inspect.signature(function, eval_str=False).parameters.values() if p.name != "self")
    for position, parameter in enumerate(named):
        place = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"position {position}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name} takes {parameter.name}{default} ({place})"


def python():
    yield from (f"python {name}" for name in forage.__all__)
    yield from parameters("extract", forage.extract)
    yield from parameters("focus", forage.focus)
    yield from parameters("Client", forage.Client.__init__)
    for name, method in vars(forage.Client).items():
        if not name.startswith("_"):
            yield from parameters(f"Client.{name}", method)
    for kind in (*(getattr(forage, name) for name in forage.__all__), Hit, Image):
        if dataclasses.is_dataclass(kind):
            yield from (f"python {kind.__name__}.{field.name}" for field in dataclasses.fields(kind))


def surface():
    host = json.loads(Path(pi_worker.__file__).with_name("host.json").read_text(encoding="utf-8"))
    return {
        *tools(),
        *commands(),
        *settings(),
        *python(),
        *(f"backend {id}" for id in backends.ids()),
        *(f"error {kind}" for kind in KINDS),
        *(f"pi /web {command}" for command in host["commands"]),
        *(f"pi /login {login}" for login in host["logins"]),
    }


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())), encoding="utf-8")
