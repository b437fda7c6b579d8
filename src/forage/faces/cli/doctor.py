"""`forage doctor`."""

import click

from forage.core import ForageError
from forage.faces.cli import output
from forage.faces.cli.parts import complete_backend, examples, json_flag


@click.command(
    epilog=examples("forage doctor", "forage doctor --live", "forage doctor --live --backend openai")
)
@click.option("--live", is_flag=True, help="Also try each usable backend once. Fails if none works.")
@click.option(
    "-b",
    "--backend",
    default="",
    metavar="IDS",
    shell_complete=complete_backend,
    help="With --live, try only these. A model vendor's key is spent only when you name it.",
)
@click.option("--backends", "all_backends", is_flag=True, help="List every backend, and how to set it up.")
@json_flag
def doctor(live: bool, backend: str, all_backends: bool, as_json: bool) -> None:
    """Show how forage is set up, and what is missing.

    Without --live, it uses no network and runs no secret's command.
    """
    if backend and not live:
        raise click.UsageError("--backend needs --live.", click.get_current_context())
    from forage.diagnosis.doctor import check_backends, checks_text
    from forage.diagnosis.status import status
    from forage.diagnosis.status_text import providers_text, status_text
    from forage.faces.cli.running import offline_call, run

    checks = run(lambda call: check_backends(call, backend), "Trying backends", warn=False) if live else []
    report = status(offline_call(warn=False))
    error = None
    if live and not any(check.state == "ok" for check in checks):
        kind = next((check.kind for check in checks if check.kind), None)
        error = ForageError(kind or "config", "No backend works.", "The report gives each one's remedy.")
    if as_json:
        tried = {"checks": [check.as_dict() for check in checks]} if live else {}
        output.show_json(report.as_dict() | tried | ({"error": error.as_dict()} if error else {}))
    else:
        blocks = [providers_text(report.backends) if all_backends else status_text(report)]
        output.show("\n\n".join([*blocks, checks_text(checks)] if live else blocks), "report")
        if error:
            output.failure(error, as_json)
    if error:
        click.get_current_context().exit(1)
