"""Code as a fenced block."""

import posixpath
import re

from forage.core import printable

# Where the ending is not itself a name that highlighters know.
_LANGUAGES = {
    "py": "python", "pyi": "python", "rs": "rust", "rb": "ruby", "js": "javascript", "mjs": "javascript",
    "cjs": "javascript", "ts": "typescript", "mts": "typescript", "h": "c", "cc": "cpp", "hpp": "cpp",
    "cs": "csharp", "kt": "kotlin", "yml": "yaml", "md": "markdown", "ipynb": "json", "patch": "diff",
    "txt": "", "lock": "", "dockerfile": "dockerfile", "makefile": "makefile",
}  # fmt: skip


def language(path: str) -> str:
    _, dot, ending = posixpath.basename(path).lower().lstrip(".").rpartition(".")
    return _LANGUAGES.get(ending, ending if dot else "")


def fence_for(code: str) -> str:
    """A fence that nothing inside `code` can close."""
    return "`" * (1 + max(map(len, re.findall("`{3,}", code)), default=2))


def fenced(code: str, language: str = "") -> str:
    """`code` exactly, as a block."""
    # Removing a control character can join two runs of backticks, so the fence is chosen after that.
    body = printable(code).removesuffix("\n")
    fence = fence_for(body)
    return f"{fence}{language if re.fullmatch(r'[A-Za-z0-9+#-]{1,20}', language) else ''}\n{body}\n{fence}"
