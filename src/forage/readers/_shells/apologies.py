"""Telling from its text that a page which came with status 200 is only an apology."""

import re

from forage.core import ForageError
from forage.core.patterns import regex

SHORT = 400
_NO_SUCH_PAGE = regex(
    r"(?i)\W*(?:oops\W*)?(?:404\W*(?:not found\W*)?$"
    r"|(?:404\W*)?(?:page not found|this page could not be found))"
)
_BREAKDOWN = regex(
    r"(?i)\W*(?:oops\W*)?(?:(?:unexpected )?application error|something(?: has|.s)? (?:went|gone) wrong"
    r"|an (?:unexpected )?error (?:has )?occurred|this page (?:has )?crashed"
    r"|(?:site )?(?:down for|under) maintenance)"
)
_TROUBLE = regex(r"\b(?:error|failed|could ?n.?t|could not|unable|went wrong|try again)\b", re.I)


def apology(markdown: str, *, has_failed_requests: bool = False) -> ForageError | None:
    """Beside a failed request, any word of trouble is enough."""
    if len(markdown) >= SHORT or "```" in markdown:
        return None
    if _NO_SUCH_PAGE.match(markdown):
        return ForageError("not_found", "The site says that it has no such page.", "Check the address.")
    if _BREAKDOWN.match(markdown) or (has_failed_requests and _TROUBLE.search(markdown)):
        return ForageError("blocked", "It showed only an error message.", "Try again later.")
    return None
