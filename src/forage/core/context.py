"""Everything a backend or reader may do to the outside world."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ParamSpec, Protocol, TypedDict, TypeVar, TypeVarTuple, Unpack

from forage.core.host import Host
from forage.core.http import Http, Reply
from forage.core.programs import Completed, Program
from forage.core.rendering import Rendered
from forage.core.settings import Secret, Setting, Value

A = TypeVarTuple("A")
P = ParamSpec("P")
R = TypeVar("R")
V = TypeVar("V", bound=Value)


class RunOptions(TypedDict, total=False):
    stdin: bytes
    env: Mapping[str, str | None]
    """Changes to the inherited environment; None removes a variable. Secrets go here, never in `args`."""
    cwd: Path
    reaches: str
    """The URL that the program will contact. It is checked first, and the child gets its proxy."""
    guarded: bool
    """For a program that obeys the proxy variables: each of its connections is checked and pinned."""
    timeout: float
    max_bytes: int
    """Cap on standard output. Default: 50 MiB."""


class Context(Protocol):
    """Made for one call and one config section, such as `backends.brave`."""

    @property
    def http(self) -> Http: ...

    @property
    def host(self) -> Host:
        """Credentials that it hands out are already concealed."""
        ...

    @property
    def memory(self) -> dict[str, Any]:
        """This section's scratch space for the life of the process, such as a discovered model."""
        ...

    @property
    def clones(self) -> Path:
        """The store's folder for repository clones. It may not exist yet."""
        ...

    @property
    def ca_file(self) -> str:
        """The user's own file of certificate authorities, or "". A program that `reaches` is told of it."""
        ...

    def section(self, name: str) -> "Context":
        """The same call seen from another config section, such as `backends.gemini`."""
        ...

    def on_behalf_of(self, page: Reply) -> "Context":
        """For the addresses that `page` names.

        A public page may not name a private one, and only the page's own origin is sent its credentials.
        """
        ...

    def setting(self, setting: Setting[V]) -> V: ...

    def origin(self, setting: Setting[Value]) -> str | None:
        """Where the user set it (a variable's or file's name), or None. Resolves no secret."""
        ...

    async def secret(self, secret: Secret) -> str:
        """Its value, concealed from all output. Raises `auth`, naming the remedy, when it is not set."""
        ...

    async def credentials(self, url: str) -> dict[str, str]:
        """The headers that the user's config gives to `url`'s origin. Not for requests that a page makes."""
        ...

    def conceal(self, value: str) -> None:
        """Keep `value` out of every error, record and reply."""
        ...

    def endpoint(self, url: str) -> str:
        """`url` after this section's endpoint overrides. `http` does this itself; programs need it."""
        ...

    async def route(self, url: str) -> str:
        """Check `url` as a request would be checked. Returns its proxy's URL, or "" for a direct route."""
        ...

    async def is_public(self, url: str) -> bool:
        """Whether its host is on the public internet, whatever `network.allow_private` says.

        One that the user gave credentials is not.
        """
        ...

    def which(self, program: Program) -> str | None: ...

    async def run(self, program: Program, args: Sequence[str], **options: Unpack[RunOptions]) -> Completed:
        """Run to the end, whatever the exit code. Cancellation or the deadline ends its process group."""
        ...

    async def render(self, page: Reply | str, *, seconds: float | None = None) -> Rendered:
        """Run the scripts of a fetched page, or of an address, in the installed browser.

        Its requests go through `http`. `seconds` is by default nearly all the time that remains.
        """
        ...

    def scratch(self) -> AbstractContextManager[Path]:
        """A private empty folder, removed afterwards."""
        ...

    async def offload(self, work: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run disk work, or a moment's work for the CPU, on a thread."""
        ...

    async def compute(
        self, work: Callable[[*A], R], *args: *A, light: bool = False, large: bool = False
    ) -> R:
        """Run a top-level function in a child process, which a cancel ends. All that crosses must pickle.

        `light` work takes well under a second, and stays in this process unless it would wait there.
        `large` work takes over 100 MB, and waits for other such work.
        """
        ...

    def remaining(self) -> float:
        """Seconds until the call's deadline."""
        ...

    def progress(self, text: str) -> None: ...
