"""What a browser makes of a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from forage.core.errors import ForageError
from forage.core.http import Reply


@dataclass(frozen=True)
class Rendered:
    """`page` holds the markup after the scripts have run, or else the error or file that they led to.

    `gaps` say what is known to be missing, `failures` why each request that failed did so, and `data`
    holds the opening of each reply that a script asked for.
    """

    page: Reply
    gaps: tuple[str, ...] = ()
    failures: Mapping[str, ForageError] = field(default_factory=dict)
    data: tuple[Reply, ...] = ()
    is_loading: bool = False
