"""`forage doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from forage.core import ForageError
from forage.faces.cli import output
from forage.faces.cli.parts import complete_backend, examples, json_flag

if TYPE_CHECKING:
    from forage.diagnosis.checks import Check


@click.command(
    epilog=examples(
        "forage doctor",
        "forage doctor --live",
        "forage doctor --live --backend openai",
        "forage doctor --live --all --record report",
    )
)
@click.option(
    "--live",
    is_flag=True,
    help="Also try each backend and reader that your config uses. Fails if no backend works.",
)
@click.option(
    "--all", "everything", is_flag=True, help="With --live, also try those that your config leaves out."
)
@click.option(
    "--record",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="With --live, save each failing exchange there, without secrets, for a bug report.",
)
@click.option(
    "-b",
    "--backend",
    default="",
    metavar="IDS",
    shell_complete=complete_backend,
    help="With --live, try only these, and no reader. A model vendor's key is spent only when you name it.",
)
@click.option("--backends", "all_backends", is_flag=True, help="List every backend, and how to set it up.")
@json_flag
def doctor(
    live: bool, everything: bool, record: Path | None, backend: str, all_backends: bool, as_json: bool
) -> None:
    """Show how forage is set up, and what is missing.

    Without --live, it uses no network and runs no secret's command.
    """
    context = click.get_current_context()
    for flag, given in (("--backend", backend), ("--all", everything), ("--record", record)):
        if given and not live:
            raise click.UsageError(f"{flag} needs --live.", context)
    if backend and everything:
        raise click.UsageError("Give --all or --backend, not both.", context)
    from forage.diagnosis.checks import checks_text, recordings_text
    from forage.diagnosis.status import status
    from forage.diagnosis.status_text import providers_text, status_text
    from forage.faces.cli.running import offline_call, run

    searching: list[Check] = []
    reading: list[Check] = []
    if live:
        from forage.diagnosis.doctor import check_all

        folder = record and record.expanduser()
        searching, reading = run(
            lambda call: check_all(call, backend, everything=everything, record=folder),
            "Trying services",
            warn=False,
        )
    call = offline_call(warn=False)
    report, error = status(call), None
    noun, judged = ("backend", searching) if call.is_on("search") else ("reader", reading)
    if live and not any(check.state == "ok" for check in judged):
        kind = next((check.kind for check in judged if check.kind), None)
        error = ForageError(kind or "config", f"No {noun} works.", "The report gives each one's remedy.")
    if as_json:
        tried = {
            "checks": [check.as_dict() for check in searching],
            "reader_checks": [check.as_dict("reader") for check in reading],
        }
        output.show_json(
            report.as_dict() | (tried if live else {}) | ({"error": error.as_dict()} if error else {})
        )
    else:
        blocks = [
            providers_text(report.backends) if all_backends else status_text(report),
            checks_text("Live check", searching) if searching else "",
            checks_text("Live check of readers", reading) if reading else "",
            recordings_text([*searching, *reading]) if record else "",
        ]
        output.show("\n\n".join(filter(None, blocks)), "report")
        if error:
            output.failure(error, as_json)
    if error:
        context.exit(1)
