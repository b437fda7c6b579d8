"""What a reader is asked, answers and declares."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from forage.core.context import Context
from forage.core.documents import Document, Image, Mode, Validators
from forage.core.programs import Program
from forage.core.settings import Setting, Value


@dataclass(frozen=True)
class Target:
    """What to read: a normalised http(s) `url` without its fragment, or a local file and its `file:` URL.

    `known` holds the validators of the stored copy, for a conditional request. `template` holds
    the fingerprints of the lines of the site's other stored pages.
    """

    url: str
    fragment: str = ""
    path: Path | None = None
    mode: Mode = "main"
    pages: str = ""
    timestamp: str = ""
    frames: int = 0
    question: str = ""
    refresh: bool = False
    known: Validators | None = None
    template: tuple[frozenset[int], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class Reading:
    """A reader's result, before it is stored.

    `url` is where it came from after redirects, and `fragment` the place that they pointed at.
    `via` names the route in the reply, such as "GitHub API".
    `original` is a source file to keep beside the snapshot, with `original_suffix` such as ".pdf".
    A reading that has images, or is not `reusable`, is stored but never served in place of a fetch.
    """

    document: Document
    url: str = ""
    via: str = ""
    images: tuple[Image, ...] = ()
    original: bytes | None = field(default=None, repr=False)
    original_suffix: str = ""
    validators: Validators | None = None
    reusable: bool = True
    fragment: str = ""


class NotModified(Exception):
    """The server says that the stored copy is current."""


@dataclass(frozen=True)
class Reader:
    """A reader for one kind of address. Its id is its file's or package's name; its config is
    `readers.<id>`, which always has `enabled`.

    When `read` fails with anything but `refused`, the ordinary page is tried, unless `fallback` is False.
    """

    label: str
    accepts: Callable[[Target], bool]
    read: Callable[[Target, Context], Awaitable[Reading]]
    settings: tuple[Setting[Value], ...] = ()
    programs: tuple[Program, ...] = ()
    fallback: bool = True
    # The fragment changes what is read (`#L10-L20`), rather than pointing into the result.
    reads_fragment: Callable[[Target], bool] | None = None
    # Clones, downloads and video models get `fetch.slow_timeout` in place of `fetch.timeout`.
    slow: bool = False
    # Only such a reader is given a target's `timestamp`, `frames` and `question`.
    watches_video: bool = False


@dataclass(frozen=True)
class RemoteReader:
    """A third party that fetches for us. It runs in the config section `section`, to share a key."""

    label: str
    section: str
    read: Callable[[Target, Context], Awaitable[Reading]]
    settings: tuple[Setting[Value], ...] = ()
