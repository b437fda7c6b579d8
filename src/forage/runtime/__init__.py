"""What lasts as long as the process."""

import asyncio
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from forage import backends, readers
from forage.config.files import user_config_path
from forage.config.layers import Config
from forage.config.schema import Group, Schema
from forage.core import Context
from forage.runtime.call import Call, Caller, Shared
from forage.system.guard import Resolver, system_resolver
from forage.system.transport import Transport

__all__ = ["SCHEMA", "Caller", "Runtime"]

SCHEMA = Schema(
    {"backends": Group(backends.ids, backends.settings), "readers": Group(readers.ids, readers.settings)}
)
# Parsing holds the interpreter's lock, and each busy thread makes the event loop wait longer for it.
_THREADS = 4


def _context(call: Call, section: str) -> Context:
    # A call that the store answers should not wait for the HTTP client to load.
    from forage.runtime.context import SectionContext

    return SectionContext(call, section)


class Runtime:
    """Belongs to one event loop. `resolver` replaces the system's name look-up."""

    def __init__(self, config_path: Path | None = None, resolver: Resolver | None = None) -> None:
        self._config_path = config_path
        memory: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self._shared = Shared(
            Transport(), resolver or system_resolver, asyncio.Semaphore(_THREADS), memory, _context
        )
        self.activity = self._shared.transport.activity

    @property
    def config_path(self) -> Path:
        return self._config_path or user_config_path(os.environ)

    def call(self, caller: Caller | None = None, reading: type[Config] = Config) -> Call:
        """Reads the config afresh, so that a change applies at once. Raises `config` on a mistake in it."""
        caller = caller or Caller()
        config = reading(SCHEMA, self.config_path, cwd=caller.cwd, trusted=caller.trusted, env=os.environ)
        return Call(self._shared, caller, config)

    async def aclose(self) -> None:
        await self._shared.close()
