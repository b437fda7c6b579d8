"""Which clients get text alone.

Given a structured result, Claude Code, Codex and others hand the model its JSON in place of the text: far
longer, and with code escaped. Programs depend on that result, so only known hosts go without. pi is not
among them: it gives the model the text, and its scripts the structure.
"""

import re

from forage.core.patterns import regex

_MODEL_HOSTS = regex(
    r"claude-code|claude-ai|local-agent-mode-.*|codex-mcp-client|visual studio code.*|copilot-cli"
    r"|github-copilot-developer|cursor-vscode|gemini-cli-mcp-client|opencode",
    re.IGNORECASE,
)
TEXT_MARK = "text-"
"""Starts a model host's session id: over stateless HTTP, no request after the handshake names the client."""


def is_model_host(name: object) -> bool:
    """`name` is the one in the client's `clientInfo`."""
    return isinstance(name, str) and bool(_MODEL_HOSTS.fullmatch(name))
