"""Keeping secrets out of what we print and store."""

import json
from urllib.parse import quote, quote_plus

from forage.core.errors import ForageError

MASK = "[redacted]"
_SHORTEST = 4
# A short secret can be an everyday word or number, and masking that would damage content.
SHORTEST_IN_CONTENT = 12


class Redactor:
    def __init__(self) -> None:
        self._forms: list[str] = []

    def conceal(self, secret: str) -> None:
        if len(secret) >= _SHORTEST and secret not in self._forms:
            escaped = json.dumps(secret)[1:-1]
            forms = {secret, quote(secret, safe=""), quote_plus(secret), escaped, escaped.replace("/", "\\/")}
            self._forms = sorted(forms.union(self._forms), key=len, reverse=True)

    def text(self, text: str, shortest: int = 0) -> str:
        for form in self._forms:
            if len(form) >= shortest:
                text = text.replace(form, MASK)
        if shortest:
            return text
        *shortened, rest = text.split("…")
        return "…".join([*map(self._masked_at_end, shortened), rest])

    def _masked_at_end(self, text: str) -> str:
        """A message that was shortened before it was masked can end in the beginning of a secret."""
        starts = (form[:end] for form in self._forms for end in range(_SHORTEST, len(form)))
        found = max(filter(text.endswith, starts), key=len, default="")
        return text.removesuffix(found) + MASK if found else text

    def body(self, body: bytes, shortest: int = 0) -> bytes:
        for form in self._forms:
            if len(form) >= shortest:
                body = body.replace(form.encode(errors="replace"), MASK.encode())
        return body

    def error(self, error: ForageError) -> ForageError:
        return ForageError(error.kind, self.text(error.message), self.text(error.hint), error.retry_after)
