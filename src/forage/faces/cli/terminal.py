"""Colour and the spinner. Text is only ever styled here: never reflowed, and never read as markup."""

import re
import sys
from collections.abc import Iterator

from rich.console import Console, Group
from rich.progress_bar import ProgressBar
from rich.status import Status
from rich.table import Table
from rich.text import Text

from forage.core.patterns import regex

# Past this, styling costs seconds, for text that scrolls by unread.
_MAX_PAINTED = 300_000
_BAR_WIDTH = 30
_URL = (r"https?://[^\s)>\]`]+", "cyan")
_COMMAND = (r"`[^`\n]+`", "green")
_STYLES = {
    "markdown": ((r"(?m)^#{1,6} .*", "bold magenta"), (r"(?m)^\[?\d+[.\]] ", "bold"), _COMMAND, _URL),
    "report": (
        (r"(?m)^\S[^:\n]*$", "bold"),
        (r"(?m)^  (?:ok|\+) ", "green"),
        (r"(?m)^  (?:failed|missing|resting|skipped|[!-]) ", "yellow"),
        _COMMAND,
    ),
    "settings": ((r"(?m)^[\w.-]+(?= = )", "bold"), (r"(?m)^# .*|  # [^#\n]*$", "dim")),
    "diff": ((r"(?m)^\+.*", "green"), (r"(?m)^-.*", "red"), (r"(?m)^@@.*", "cyan")),
}
_CODE_BLOCK = regex(r"(?ms)^(?P<fence>`{3,})(?P<language>[\w+#-]*)\n(?P<code>.*?\n)(?P=fence)$")


def paint(text: str, look: str) -> None:
    if len(text) > _MAX_PAINTED:
        sys.stdout.write(f"{text}\n")
        return
    console = Console(highlight=False)
    for piece in _markdown(text) if look == "markdown" else [_styled(text, look)]:
        # `Console.print` would turn tabs into spaces, which breaks a copied Makefile.
        for segment in piece.render(console):
            sys.stdout.write(segment.style.render(segment.text) if segment.style else segment.text)
    sys.stdout.write("\n")


def spinner(text: str) -> Status:
    status = Status(Text(text, "dim"), console=Console(stderr=True))
    status.start()
    return status


def relabel(status: Status, text: str) -> None:
    """Work that counts, as in "12 of 40 pages", gets a bar."""
    if not (count := re.search(r": ([\d,]+) of ([\d,]+) \w+$", text)):
        status.update(Text(text, "dim"))
        return
    done, total = (int(number.replace(",", "")) for number in count.groups())
    row = Table.grid(padding=(0, 1))
    row.add_row(ProgressBar(total, done, width=_BAR_WIDTH), Text(count[0][2:], "dim"))
    status.update(Group(Text(text[: count.start()], "dim"), row))


def _styled(text: str, look: str) -> Text:
    styled = Text(text)
    for pattern, style in _STYLES[look]:
        styled.highlight_regex(pattern, style)
    return styled


def _markdown(text: str) -> Iterator[Text]:
    position = 0
    for block in _CODE_BLOCK.finditer(text):
        yield _styled(text[position : block.start()], "markdown")
        yield Text.assemble((text[block.start() : block.start("code")], "dim"))
        yield _code(block["code"], block["language"])
        yield Text.assemble((block["fence"], "dim"))
        position = block.end()
    yield _styled(text[position:], "markdown")


def _code(code: str, language: str) -> Text:
    from rich.syntax import Syntax

    painted = Syntax(code, language or "text", theme="ansi_dark", tab_size=0).highlight(code)
    return painted if painted.plain == code else Text(code)
