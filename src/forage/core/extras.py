"""Python packages that are too large to install for everyone."""

import sys
from dataclasses import dataclass
from importlib.util import find_spec

from forage.core.errors import ForageError
from forage.core.host import Host


@dataclass(frozen=True)
class Extra:
    """`name` is the extra's in pyproject.toml, and `modules` the top-level modules that it brings."""

    name: str
    needed_for: str
    modules: tuple[str, ...]

    @property
    def present(self) -> bool:
        """Imports nothing."""
        return all(find_spec(module) for module in self.modules)

    async def require(self, host: Host) -> None:
        """Has the host install it, if need be. Raises `missing_tool`, with the remedy, where it cannot."""
        if not self.present:
            await host.install(self.name)
            if not self.present:
                raise self.missing()

    def missing(self) -> ForageError:
        return ForageError(
            "missing_tool",
            f"forage's optional extra `{self.name}` is not installed; it is needed for {self.needed_for}.",
            f'In forage\'s clone, run `"{sys.executable}" -m pip install -r extras/{self.name}.txt`, '
            f"or install forage again with `[{self.name}]`.",
        )
