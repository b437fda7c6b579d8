"""Remote readers meet the same walls, and often return them as a success."""

import html
import re

from forage.core import Document, ForageError, Kind, one_line
from forage.core.patterns import regex

_LEAST_TEXT = 100
# No wall or error page says more than this; an article about one does.
_MOST_WALL_TEXT = 1500
_MOST_SHELL_TEXT = 400

_LINK_TARGET = regex(r"\]\([^)\s]*\)")
_SHELL = regex(
    r"^\W*loading\s*(?:\.\.\.|…)|(?:enable|turn on) (?:javascript|js)\b|javascript (?:is|must be) "
    r"(?:required|disabled|enabled|not available)|requires javascript",
    re.I,
)
_ERROR_TITLE = regex(
    r"(?:error:? ?)?(?:[45]\d\d\W*)?(?:error|forbidden|unauthorized|access denied|(?:page )?not found"
    r"|too many requests|bad gateway|service (?:temporarily )?unavailable|internal server error"
    r"|(?:sign|log) ?in)(?: ?[|·–—-] .*|\W*)",
    re.I,
)


def check_content(document: Document) -> None:
    """Raise `blocked` unless `document` is a page."""
    text = " ".join(_LINK_TARGET.sub("]", document.markdown).split())
    if len(text) > _MOST_WALL_TEXT:
        return
    from forage.extraction.html import is_bot_wall

    # The wall detector reads HTML, and believes a request for a human only beside a script.
    page = f"<meta charset=utf-8><title>{html.escape(document.title)}</title><script>;</script><p>"
    has_code = "```" in document.markdown
    if not has_code and is_bot_wall((page + html.escape(text)).encode(errors="replace")):
        raise ForageError("blocked", "It met a bot wall as well.")
    if not has_code and _ERROR_TITLE.fullmatch(document.title.strip()):
        raise ForageError("blocked", "It got an error or login page.")
    if len(text) < _LEAST_TEXT or (len(text) < _MOST_SHELL_TEXT and not has_code and _SHELL.search(text)):
        raise ForageError("blocked", "It got an empty page.")


def site_error(status: int) -> ForageError:
    """The reader worked, and the site answered it with `status`."""
    kind: Kind = "not_found" if status in (404, 410) else "transient" if status >= 500 else "blocked"
    return ForageError(kind, f"The site answered it with HTTP {status}.")


def field(value: object) -> str:
    """A metadata field as one line. Services send null, or a list when a page repeats a tag."""
    if isinstance(value, list) and value:
        value = value[0]
    return one_line(value) if isinstance(value, str) else ""
