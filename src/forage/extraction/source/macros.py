"""C and C++ without the macros that annotate declarations, which no grammar knows.

Each becomes spaces, so that lines stay where they are.
"""

import re

_MACRO = r"\b_*[A-Z][A-Z0-9_]{2,}\b"
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_CALL = rf"{_MACRO}(?:[ \t]*{_ARGUMENTS})?+"
_QUALIFIER = r"(?:static|extern|inline|const|struct|enum|union|return|else|define|typedef|virtual)\b"
# Each group is what goes.
_ANNOTATIONS = (
    r"\w +(OF ?\()\([^()]*\)(\));",
    rf"\b(?:class|struct)\s+((?:{_CALL}\s+){{1,3}})\w+\s*(?:final\s*)?[:{{]",
    rf"\bnamespace +\w+ +({_CALL})",
    rf"\)\s*(?:const\s+)?((?:(?:{_CALL}|__\w++(?: ?{_ARGUMENTS})?+)\s*+){{1,8}})(?=[;{{]|:\s)",
    rf"^[ \t]*((?=\w*_){_CALL})[ \t]*$(?<!\\)",
    rf"^[ \t]*(?:{_QUALIFIER} +)*({_MACRO}) +(?=[\w:]+[ *&]+\w)",
    rf"\b(?!{_QUALIFIER})\w+[ *]+({_MACRO})\s+(?=\w+\s*\()",
)


def without_annotations(text: str) -> str:
    for pattern in _ANNOTATIONS:
        text = re.sub(pattern, _blanked, text, flags=re.MULTILINE)
    return text


def _blanked(found: re.Match[str]) -> str:
    text = found[0]
    for group in range(1, len(found.groups()) + 1):
        start, end = (at - found.start() for at in found.span(group))
        text = text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
    return text
