"""Setting web text apart from our own notes, and the size that no reply may pass."""

import hashlib

# pi's convention for tool output, which it leaves to the tool to enforce.
MAX_BYTES = 50_000
MAX_LINES = 2_000
FENCE_COST = len("<web 123456>\n\n</web 123456>")


def fence(text: str) -> str:
    """`text` between marks that carry a tag which does not occur in it, so it cannot close them."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    while digest[:6] in text:
        digest = hashlib.sha256(digest.encode()).hexdigest()
    return f"<web {digest[:6]}>\n{text}\n</web {digest[:6]}>"


def within_host_limits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= MAX_BYTES and text.count("\n") < MAX_LINES
