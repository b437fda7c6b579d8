"""Reading the pages of search engines that have no API. The modules here load the HTML parser."""

from forage.core import ForageError, Reply
from forage.vendors.api import Classify


def challenged(engine: str, how: str = "a bot challenge") -> ForageError:
    return ForageError("blocked", f"{engine} answered with {how}.", hint="Try later, or another backend.")


def blocked_statuses(*statuses: int) -> Classify:
    def classify(reply: Reply) -> ForageError | None:
        if reply.status in statuses:
            return challenged(reply.service, f"a bot challenge (HTTP {reply.status})")
        return None

    return classify
