"""Finding the declarations in a package, so that adding one is adding a file."""

import importlib
import pkgutil
from collections.abc import Collection
from typing import Any


def ids_in(package: str, skip: Collection[str] = ()) -> tuple[str, ...]:
    """Module names with `-` for `_`, found without importing them. A leading `_` marks a helper."""
    names = (module.name for module in pkgutil.iter_modules(importlib.import_module(package).__path__))
    return tuple(sorted(name.replace("_", "-") for name in names if name[0] != "_" and name not in skip))


def declared(package: str, id: str, attribute: str) -> Any:
    return getattr(importlib.import_module(f"{package}.{id.replace('-', '_')}"), attribute)
