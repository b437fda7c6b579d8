"""Whether an address is itself a secret. A false alarm costs one fallback; a miss leaks a key."""

import re
from itertools import pairwise
from urllib.parse import unquote

from forage.core.patterns import regex

_PARAMETER = regex(r"[?&;#]([^=?&;#/]+)=([^?&;#]+)")
_WORD = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_WORDS = frozenset(
    {
        "auth", "authorization", "bearer", "cookie", "hash", "invitation", "invite", "key", "login", "mac",
        "nonce", "oauth", "otp", "pass", "pin", "pw", "pwd", "sas", "se", "sid", "sig", "sign", "sk", "sso",
        "ticket", "tok",
    }
)  # fmt: skip
_SECRET_NAME = regex(
    r"token|secret|signature|credential|passw|passcode|passphrase|sess(?:ion|id)|hmac|jwt|saml|hdnt"
    r"|(?:api|app|access|auth|license|private|resource|rl|share|sub)key|^x-(?:amz|goog|oss)-|^code$|^policy$"
    r"|(?:access|auth|confirm|confirmation|reset|verification|verify|oob)[-_]?code",
    re.I,
)
# Click identifiers look random and open nothing.
_TRACKING = regex(r"utm_\w+|\w{1,6}clid|[gw]braid|srsltid|_ga|_gl", re.I)
_USERINFO = regex(r"://[^/?#&]*@")
_KNOWN_TOKEN = regex(
    r"(?<![A-Za-z0-9])(?:eyJ[\w-]{8,}\.[\w-]{8,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
    r"|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|bot\d{6,}:[\w-]{30,})"
)
_ONE_TIME_PATH = regex(
    r"/(?:[\w-]*(?:token|secret|reset|invit|verif|confirm|unsubscribe|magic|activat|webhook)[\w-]*|share|auth)"
    r"/(?:[^/?#]+/){0,2}(?=[\w=-]*\d)(?:[A-Za-z0-9_=]{12,}|[0-9a-f-]{36})",
    re.I,
)
_RUN = regex(r"[A-Za-z0-9_-]{20,}")
_LONG_HEX = regex(r"[0-9a-f]{32,}", re.I)


def carries_credential(url: str) -> bool:
    # An address inside a parameter (`?next=...`) is encoded once more for each level.
    once = unquote(url)
    return any(_shows_credential(text) for text in {url, once, unquote(once)})


def _shows_credential(url: str) -> bool:
    if _USERINFO.search(url) or _KNOWN_TOKEN.search(url) or _ONE_TIME_PATH.search(url):
        return True
    for name, value in _PARAMETER.findall(url):
        if _SECRET_NAME.search(name) or _SECRET_WORDS.intersection(map(str.lower, _WORD.findall(name))):
            return True
        if _LONG_HEX.fullmatch(value):
            return True
    untracked = _PARAMETER.sub(lambda found: "&" if _TRACKING.fullmatch(found[1]) else found[0], url)
    return any(_looks_random(run) for run in _RUN.findall(untracked))


def _looks_random(run: str) -> bool:
    """Share links hold their key in the path. Words and camelCase change character class far less often."""
    classes = [(char.isdigit(), char.isupper()) for char in run if char.isalnum()]
    words = sum(len(word) for word in re.findall(r"[A-Z]?[a-z]{3,}", run))
    changes = sum(before != after for before, after in pairwise(classes))
    mixed = {(False, False), (False, True)} <= set(classes)
    return mixed and changes >= 0.35 * len(run) and words < 0.6 * len(classes)
