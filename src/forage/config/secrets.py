"""Resolving a secret written as a literal, `$VAR` or `!command`."""

import re
from collections.abc import Mapping

from forage.core import ForageError

COMMAND_SECONDS = 5


def variable_in(written: str) -> str | None:
    match = re.fullmatch(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}", written)
    return (match[1] or match[2]) if match else None


async def resolve(written: str, key: str, env: Mapping[str, str]) -> str:
    """The secret's value, or "" for an unset variable. Errors never quote the command or its output."""
    if name := variable_in(written):
        return env.get(name, "").strip()
    if not written.startswith("!"):
        return written
    from forage.system.processes import run

    what, hint = f"The command in `{key}`", "Run it yourself to see why, or set the key another way."
    try:
        done = await run(what, written[1:], timeout=COMMAND_SECONDS, max_bytes=64 << 10)
    except ForageError as error:
        raise ForageError("config", error.message, hint) from None
    # Password managers print the secret first and notes after it.
    value = done.stdout.decode("utf-8-sig", errors="replace").strip().partition("\n")[0].strip()
    if done.code or not value:
        fault = f"exited with status {done.code}" if done.code else "printed nothing"
        raise ForageError("config", f"{what} {fault}.", hint)
    return value
