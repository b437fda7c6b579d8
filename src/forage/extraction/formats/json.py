"""JSON and JSON Lines."""

import json
import re

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.data import json_text
from forage.extraction.data.keys import MAX_BYTES, Key, keyed_document

_SUFFIXES = (".json", ".jsonc", ".jsonl", ".ndjson", ".geojson", ".ipynb")


def is_named(body: Body) -> bool:
    return body.suffix in _SUFFIXES or "json" in body.media_type


def sniff(body: Body) -> bool:
    return not body.is_markdown and (is_named(body) or bool(re.match(r'\s*[\[{]\s*["\[{\d]', body.head)))


def convert(body: Body) -> Document | None:
    text = printable(body.text)
    if body.mode == "raw":
        return (
            keyed_document(body.text, (), body.mode) if is_named(body) or text.lstrip()[:1] == "{" else None
        )
    try:
        strict = json_text.checked(text)
    except json.JSONDecodeError as error:
        return _lines(body, text) or _damaged(body, text, error)
    if strict.lstrip()[0] not in "[{":
        return keyed_document(body.text, (), body.mode)
    if strict is text and json_text.is_minified(text):
        # As escapes, the characters that cannot be shown are not lost.
        whole = text if text == body.text else re.sub(r"[^\t\n\r -~]", _shown, body.text)
        text = printable(json_text.laid_out(whole))
        return keyed_document(text, json_text.keys_of(text), body.mode)
    return keyed_document(body.text, json_text.keys_of(strict), body.mode)


def _shown(found: re.Match[str]) -> str:
    return printable(found[0]) or json.dumps(found[0])[1:-1]


def _lines(body: Body, text: str) -> Document | None:
    keys: list[Key] = []
    faults = []
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            key = Key((len(keys),), number, number, ())
            try:
                key.label = json_text.label(json_text.checked(line).strip(), 0)
            except json.JSONDecodeError:
                faults.append(number)
            keys.append(key)
            if len(faults) > len(keys) // 2:
                return None
    notes = [f"Line {faults[0]} of these JSON Lines is damaged or cut off."] if faults else []
    return keyed_document(body.text, keys, body.mode, *notes) if keys else None


def _damaged(body: Body, text: str, error: json.JSONDecodeError) -> Document | None:
    if not text.strip() or not (is_named(body) or re.match(r'\s*\{\s*"', text)):
        return None
    is_cut = error.msg.startswith("Unterminated") or not text[error.pos + 5 :].strip()
    fault = "cut off" if is_cut and text.rstrip()[-1] not in "]}" else "not valid"
    note = f"The JSON is {fault} at line {error.lineno}, column {error.colno}, so it is shown as it is."
    return keyed_document(body.text, (), body.mode, note)


FORMAT = Format("JSON", sniff, convert, is_code=True, max_bytes=MAX_BYTES)
