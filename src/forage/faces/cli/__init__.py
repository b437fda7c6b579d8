"""The `forage` command.

Its modules import only click at the top, so that `--help` and shell completion stay quick.
"""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from forage.core.errors import ForageError
from forage.core.version import VERSION
from forage.faces.cli import config, doctor, extract, mcp, output, site, store, web
from forage.faces.cli.parts import Group, examples
from forage.faces.tuning import tune_process

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130
# Windows reports a pipe whose reader has gone as an invalid argument.
_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


@click.group(
    cls=Group,
    commands=[
        *(web.search, web.fetch, web.read, web.x),
        *(extract.extract, doctor.doctor, mcp.mcp, config.config, store.store, site.site),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        'forage search "asyncio timeout" --read 2',
        "forage fetch https://peps.python.org/pep-0008/ > pep8.md",
        'forage read --focus "maximum line length"',
    )
    + '\n\n\b\nShell completion (or zsh_source; fish_source piped to `source`):\n  eval "$(_FORAGE_COMPLETE='
    'bash_source forage)"',
)
@click.version_option(VERSION, "-V", "--version", message="forage %(version)s")
def forage() -> None:
    """Search the web and read it as Markdown. No key needed.

    Every command takes --json. Results go to stdout, notes and progress to stderr. The exit code is 0 on
    success, 1 on failure and 2 on wrong usage.
    """


def main() -> NoReturn:
    tune_process()
    code = execute(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    # Everything is closed by now, and unloading the modules would take a tenth of a short command's time.
    os._exit(code)


def execute(args: Sequence[str]) -> int:
    output.use_utf8()
    try:
        code = _run(list(args))
        sys.stdout.flush()
    except (KeyboardInterrupt, click.Abort):
        code = INTERRUPTED
    except OSError as error:
        code = 0 if error.errno in _CLOSED_PIPE else FAILED
        if code:
            output.failure(
                ForageError(
                    "config", f"{error.strerror or error}.", "Check the disk and the working folder."
                ),
                False,
            )
    return code


def _run(args: list[str]) -> int:
    if args[:1] == ["help"]:
        args = [*args[1:], "--help"]
    options = args[: args.index("--")] if "--" in args else args
    as_json = "--json" in options
    if as_json and all(word in ("config", "store", "site") for word in args[: args.index("--json")]):
        # Typed before the command's name, it is meant for that command.
        args = [*(word for word in options if word != "--json"), "--json", *args[len(options) :]]
    if "_FORAGE_COMPLETE" in os.environ:
        forage.main(args, prog_name="forage")
    try:
        # Not `forage.main`, which has its own ideas about Ctrl+C and closed pipes.
        with forage.make_context("forage", args) as context:
            forage.invoke(context)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.UsageError as mistake:
        if as_json:
            path = mistake.ctx.command_path if mistake.ctx else "forage"
            output.failure(
                ForageError("bad_request", mistake.format_message(), f"See `{path} --help`."), True
            )
        else:
            mistake.show()
        return WRONG_USAGE
    except ForageError as error:
        output.failure(error, as_json)
        return FAILED
    return 0
