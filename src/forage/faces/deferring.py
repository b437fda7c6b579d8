"""Putting off start-up work that most commands never need. Whatever is put off happens on first use."""

import dataclasses
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec, module_from_spec
from typing import Any


def defer_package(name: str) -> None:
    """Lets the package's modules be imported without running its `__init__`, which imports them all."""
    spec = None if name in sys.modules else find_spec(name)
    if spec is None or (loader := spec.loader) is None:
        return
    package = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> Any:
        if vars(package).pop("__getattr__", None):
            loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)


class _DeferredMethod:
    def __init__(self, make: Callable[[], Any], name: str) -> None:
        self._make, self.__name__ = cache(make), name

    def __call__(self, *args: Any) -> Any:
        return self._make()(*args)

    def __get__(self, instance: object, owner: type) -> Any:
        method = self._make()
        for holder in owner.__mro__:
            if vars(holder).get(self.__name__) is self:
                method.__qualname__ = f"{holder.__qualname__}.{self.__name__}"
                setattr(holder, self.__name__, method)
        return method.__get__(instance, owner)


def defer_dataclass_methods() -> None:
    """Before Python 3.13, each of a dataclass's six methods is compiled by itself as the class is made.

    A fetch makes a hundred such classes and calls few of the methods.
    """
    if sys.version_info < (3, 13):
        create = vars(dataclasses)["_create_fn"]
        vars(dataclasses)["_create_fn"] = lambda name, *args, **options: _DeferredMethod(
            partial(create, name, *args, **options), name
        )
