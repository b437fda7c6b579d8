"""Where a registry is: at the address that the user gave, or else the one that their package manager uses."""

import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from forage.config.sections import NPM_URL, PYPI_URL
from forage.core import Context, Endpoint, ForageError, remedies
from forage.core.programs import NPM, PIP, Program
from forage.runtime.call import Call
from forage.sitesearch.packages._releases import SECTION


async def python_index(call: Call) -> str:
    return await _registry(call.context(SECTION), PYPI_URL, PIP, _ask_pip)


async def npm_registry(call: Call) -> str:
    return await _registry(call.context(SECTION), NPM_URL, NPM, _ask_npm)


def how_to_set(setting: Endpoint) -> str:
    return f"name the registry with {remedies.command('set', f'{SECTION}.{setting.name}', 'URL')}"


async def _registry(
    ctx: Context, setting: Endpoint, program: Program, ask: Callable[[Context], Awaitable[str]]
) -> str:
    if given := ctx.setting(setting):
        return given.rstrip("/")
    if setting.name not in ctx.memory:
        if not ctx.which(program):
            missing = program.missing()
            raise ForageError(missing.kind, missing.message, f"{missing.hint} Or {how_to_set(setting)}.")
        # A login in the address is the package manager's, and must not reach a reply.
        found = re.fullmatch(r"(https?://)(?:[^/]*@)?(\S+?)/*", await ask(ctx))
        if not found:
            message = f"{program.name} names no registry on the web."
            raise ForageError("config", message, f"Give the docs' address, or {how_to_set(setting)}.")
        ctx.memory[setting.name] = found[1] + found[2]
    return str(ctx.memory[setting.name])


async def _ask_pip(ctx: Context) -> str:
    """Only the help gives the index in use when no config file does."""
    prefix = ["pip"] if Path(ctx.which(PIP) or "").stem == "uv" else []
    # The width keeps the address on one line.
    said = await _output(ctx, PIP, [*prefix, "install", "--help"], {"COLUMNS": "2000"})
    found = re.search(r"(?i)package index \((?:by )?default:?\s+<?([^\s>)]+)", said)
    return re.sub(r"/\+?simple/?$", "", found[1]) if found else ""


async def _ask_npm(ctx: Context) -> str:
    return await _output(ctx, NPM, ["config", "get", "registry", "--no-update-notifier"], {})


async def _output(ctx: Context, program: Program, arguments: list[str], env: dict[str, str]) -> str:
    # Outside the project, whose files may not choose where a request goes.
    done = await ctx.run(program, arguments, env={**env, "NO_COLOR": "1"}, cwd=Path(Path.home().anchor))
    return done.stdout.decode(errors="replace").strip()
