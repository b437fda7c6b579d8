"""Running the user's Claude Code with one tool, and nothing else that a prompt could reach."""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

from forage.core import Completed, Context, Endpoint, ForageError, Kind, Setting, one_line
from forage.core.patterns import regex
from forage.core.programs import CLAUDE
from forage.system.recording import Exchange, record
from forage.vendors.faults import TRY_AGAIN

LABEL = "Claude Code"
ORIGIN = "https://api.anthropic.com"
MODEL = Setting("model", "haiku", help="The model that Claude Code searches and fetches with.", project=True)
ENDPOINT = Endpoint(ORIGIN, help="Given to Claude Code as ANTHROPIC_BASE_URL.")
# Anthropic reports these as invalid requests.
SPENT = ("extra usage", "credit balance", "usage limit", "spend limit")

_KINDS: dict[str, Kind] = {
    "authentication_failed": "auth",
    "rate_limit": "quota",
    "billing_error": "quota",
    "invalid_request": "bad_request",
}
_HINTS: dict[Kind, str] = {
    "auth": "Run `claude` and sign in with `/login`.",
    "quota": "Wait for the plan's limit to reset, or use another backend.",
    "bad_request": "Check `backends.claude-bridge.model`.",
}
_ACCOUNT_VARIABLE = regex(r"ANTHROPIC_.*|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY)")
_UPDATE = "Update it with `claude update`."


@dataclass(frozen=True)
class Run:
    """`outputs` holds what each tool call gave: an object, or a string when it was denied or failed."""

    outputs: list[Any]
    answer: str
    failure: ForageError | None


async def run(ctx: Context, tool: str, system_prompt: str, prompt: str, *, turns: int, page: str = "") -> Run:
    """`prompt` goes on standard input only. `system_prompt` is an argument, so it must be our own text."""
    model = ctx.setting(MODEL)
    # On Windows `claude` is a batch file, whose arguments a shell reads.
    if not re.fullmatch(r"\w[\w.:/@\[\]-]*", model):
        raise ForageError("config", f"{one_line(model)!r} is not a model's name.", hint=_HINTS["bad_request"])
    args = [
        *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
        # --tools confines and --allowedTools permits: either is useless alone.
        *(f"--tools={tool}", f"--allowedTools={tool}", "--permission-mode", "dontAsk"),
        *("--strict-mcp-config", "--setting-sources=", "--disable-slash-commands"),
        *("--no-session-persistence", "--max-turns", str(turns), "--model", model),
        f"--system-prompt={system_prompt}",
    ]
    env: dict[str, str | None] = {
        "ENABLE_CLAUDEAI_MCP_SERVERS": "0",
        # This and `client_composed` each stop `@/some/path` in a prompt from attaching that file.
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDECODE": None,
        **dict.fromkeys(_other_accounts()),
    }
    if base_url := ctx.setting(ENDPOINT):
        env["ANTHROPIC_BASE_URL"] = base_url
    reaches = await _proxied(ctx, page, base_url or ORIGIN)
    message = {"type": "user", "client_composed": True, "message": {"role": "user", "content": prompt}}
    # A program that is killed leaves its temporary files behind, so they go where we remove them.
    with ctx.scratch() as empty, ctx.scratch() as temporary:
        done = await ctx.run(
            CLAUDE,
            args,
            stdin=json.dumps(message).encode() + b"\n",
            env=env | {"TMPDIR": str(temporary)},
            cwd=empty,
            reaches=reaches,
        )
    record(Exchange(program=CLAUDE.name, status=done.code, body=done.stdout))
    return _read(done, tool)


def _other_accounts() -> list[str]:
    """The variables by which a key, a gateway or a cloud account would be billed in place of the plan."""
    # A gateway that came with its own credential must not be sent the subscription's instead.
    has_credential = os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")
    kept = () if has_credential else ("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS")
    return [name for name in os.environ if _ACCOUNT_VARIABLE.fullmatch(name) and name not in kept]


async def _proxied(ctx: Context, page: str, api: str) -> str:
    """The address whose route the program is given. It gets only one, so a proxy wins over none."""
    for url in filter(None, (page, api)):
        proxy = await ctx.route(url)
        if proxy.startswith("socks"):
            raise ForageError("unsupported", f"{LABEL} cannot use a SOCKS proxy.", hint="Set an HTTP proxy.")
        if proxy:
            return url
    return api


def _read(done: Completed, tool: str) -> Run:
    outputs: list[Any] = []
    code = ""
    for line in done.stdout.split(b"\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        match event:
            case {"type": "system", "subtype": "init", "tools": list(tools)}:
                if any(name != tool for name in tools) or event.get("mcp_servers"):
                    message = f"{LABEL} was not confined to {tool}, so its reply was dropped."
                    raise ForageError("unsupported", message, hint=_UPDATE)
            case {"type": "user", "tool_use_result": output}:
                outputs.append(output)
            case {"type": "assistant", "error": str(code)}:
                pass
            case {"type": "result"}:
                said = str(event.get("result") or "")
                if not event.get("is_error"):
                    return Run(outputs, said, None)
                is_spent = any(phrase in said.lower() for phrase in SPENT)
                kind = "quota" if is_spent else _KINDS.get(code, "transient")
                reason = one_line(said or code or str(event.get("subtype"))).rstrip(".")
                return Run(
                    outputs, "", ForageError(kind, f"{LABEL} failed: {reason}.", _HINTS.get(kind, TRY_AGAIN))
                )
    reason = one_line(done.stderr).rstrip(".") or "no message"
    outdated = "unknown option" in reason
    message = f"{LABEL} ended without a result (exit code {done.code}): {reason}."
    raise ForageError("unsupported" if outdated else "transient", message, _UPDATE if outdated else TRY_AGAIN)
