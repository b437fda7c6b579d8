"""Regular expressions that are compiled on first use: a fetch imports hundreds, and uses few."""

import re
from typing import AnyStr, cast


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, but the result cannot be passed to the functions of `re`: use its methods."""
    return cast("re.Pattern[AnyStr]", _Deferred(source, flags))
