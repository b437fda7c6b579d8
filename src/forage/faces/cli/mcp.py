"""`forage mcp`."""

import sys
from importlib.util import find_spec

import click
from click.core import ParameterSource

from forage.core import ForageError
from forage.faces.cli import output
from forage.faces.cli.parts import Count, examples, json_flag


@click.command(
    epilog=examples(
        "claude mcp add forage -- forage mcp",
        "forage mcp --http",
        "forage config set mcp.token && forage mcp --http --host 0.0.0.0",
    )
)
@click.option("--http", is_flag=True, help="Serve stateless streamable HTTP at /mcp instead of stdio.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Any but a loopback one needs a bearer token: FORAGE_MCP_TOKEN or mcp.token.",
)
@click.option(
    "--port",
    type=Count(0, 65535),
    metavar="N",
    default=8765,
    help="Default 8765; 0 takes a free one.",
)
@json_flag
def mcp(http: bool, host: str, port: int, as_json: bool) -> None:
    """Serve the tools to an MCP client."""
    context = click.get_current_context()
    if not http and any(
        context.get_parameter_source(name) is not ParameterSource.DEFAULT for name in ("host", "port")
    ):
        raise click.UsageError("--host and --port need --http.", context)
    if find_spec("mcp") is None:
        raise ForageError(
            "missing_tool",
            "`forage mcp` needs the MCP SDK, which is an optional extra.",
            f'Run `"{sys.executable}" -m pip install "mcp>=2.4,<3"`, or install forage again with `[mcp]`.',
        )
    from dataclasses import replace

    from forage.faces.cli.running import caller, until_signalled

    def announce(url: str, guarded: bool) -> None:
        if as_json:
            output.show_json({"url": url, "token_required": guarded})
            sys.stdout.flush()
        else:
            output.note(
                f"Serving MCP at {url}, {'with a bearer token' if guarded else 'to this machine only'}."
            )

    model = replace(caller(), style="tool")
    if http:
        from forage.faces.mcp.http import serve_http

        until_signalled(serve_http(model, host, port, announce))
    else:
        from forage.faces.mcp.stdio import serve_stdio

        if sys.stdin.isatty():
            output.note("Waiting for an MCP client on stdin. Ctrl+C stops.")
        until_signalled(serve_stdio(model))
