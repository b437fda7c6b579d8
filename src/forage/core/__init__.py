"""Types, errors and protocols. Standard library only, and no I/O."""

from typing import TYPE_CHECKING

from forage.core.context import Context
from forage.core.documents import Document, Image, Mode, Passage, Snapshot, Validators
from forage.core.errors import ForageError, Kind
from forage.core.host import Auth, Host, Model
from forage.core.http import Http, Reply
from forage.core.parts import Part
from forage.core.programs import Completed, Program
from forage.core.reading import NotModified, Reader, Reading, RemoteReader, Target
from forage.core.settings import Endpoint, Secret, Setting
from forage.core.text import one_line, printable

if TYPE_CHECKING:
    from forage.core.search import Availability, Backend, Citation, Findings, Hit, Pace, Query, Recency
else:

    def __getattr__(name: str) -> object:
        """Only a search pays for building its types."""
        if name not in __all__:
            raise AttributeError(f"module 'forage.core' has no attribute {name!r}")
        import forage.core.search

        return getattr(forage.core.search, name)


__all__ = [
    "Auth", "Availability", "Backend", "Citation", "Completed", "Context", "Document", "Endpoint", "Findings",
    "ForageError", "Hit", "Host", "Http", "Image", "Kind", "Mode", "Model", "NotModified", "Pace", "Part",
    "Passage", "Program", "Query", "Reader", "Reading", "Recency", "RemoteReader", "Reply", "Secret",
    "Setting", "Snapshot", "Target", "Validators", "one_line", "printable",
]  # fmt: skip
