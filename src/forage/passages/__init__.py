"""Finding the parts of a Markdown text that a reader needs. Pure: no I/O, no model."""

from forage.core import Document, ForageError, Passage

__all__ = ["focus"]


def focus(markdown: str | Document, query: str, max_chars: int = 2000) -> list[Passage]:
    """The best passages for `query`, word for word and in document order; none when nothing matches.

    Their texts total at most `max_chars`. Each is the lines that it cites, joined by "\\n", with one
    exception: when the best match lies in a line that cannot fit, passages may be exact parts of a line.
    A cut entry, code block or table brings its terms, fences or header rows as passages of their own.
    A `Document` is read by the map that extraction gave it; bare Markdown is parsed.
    """
    # Paging imports this package too, and should not wait for the ranking's patterns to compile.
    from forage.passages.focusing import best_passages

    if max_chars < 1:
        raise ForageError("bad_request", f"`max_chars` is {max_chars}.", "Give a positive number.")
    return best_passages(Document(markdown) if isinstance(markdown, str) else markdown, query, max_chars)
