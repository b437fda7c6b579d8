"""What a live check asks of each reader: a small, old and well-known page, and a word that it must hold."""

from dataclasses import dataclass

from forage import readers
from forage.core import Program, Setting
from forage.core.programs import CLAUDE, GIT, YT_DLP
from forage.readers import remote
from forage.readers.github.settings import CLONE

_REPOSITORY = "https://github.com/octocat/Hello-World"
_PUBLIC_PAGE = "https://peps.python.org/pep-0020/"


@dataclass(frozen=True)
class Probe:
    """`reader` is a reader's id or, if `is_remote`, a remote reader's. It `needs` a program, or none.

    Beside `enabled`, any of `switches` can leave it out. `expected_to_fail` says why it is not worth a
    request unless everything is to be tried.
    """

    name: str
    reader: str
    url: str
    word: str
    is_remote: bool = False
    needs: Program | None = None
    switches: tuple[Setting[bool], ...] = ()
    expected_to_fail: str = ""

    @property
    def section(self) -> str:
        return remote.catalog()[self.reader].section if self.is_remote else f"readers.{self.reader}"

    @property
    def label(self) -> str:
        return remote.catalog()[self.reader].label if self.is_remote else readers.load(self.reader).label


_SITES = (
    Probe("github-api", "github", f"{_REPOSITORY}/commit/7fd1a60b01f91b314f59955a4e4d4e80d8edf11d", "README"),
    Probe("github-file", "github", f"{_REPOSITORY}/blob/master/README", "Hello World"),
    Probe("github-clone", "github", _REPOSITORY, "Hello World", needs=GIT, switches=(CLONE,)),
    Probe("hackernews", "hackernews", "https://news.ycombinator.com/item?id=8863", "Dropbox"),
    Probe("stackexchange", "stackexchange", "https://stackoverflow.com/q/231767", "generator"),
    Probe("arxiv", "arxiv", "https://arxiv.org/abs/1706.03762", "Transformer"),
    Probe("youtube", "youtube", "https://www.youtube.com/watch?v=jNQXAC9IVRw", "elephants", needs=YT_DLP),
    Probe(
        "reddit",
        "reddit",
        "https://www.reddit.com/r/Python/",
        "Python",
        expected_to_fail="Reddit is closed to programs without an account.",
    ),
)


def probes() -> dict[str, Probe]:
    third_parties = (
        Probe(f"remote-{id}", id, _PUBLIC_PAGE, "Beautiful", True, CLAUDE if id == "claude" else None)
        for id in remote.catalog()
    )
    return {probe.name: probe for probe in (*_SITES, *third_parties)}
