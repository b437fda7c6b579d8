"""OpenAPI 2, 3.0 and 3.1, as JSON or YAML."""

import re
from contextlib import suppress
from typing import Any

from forage.core import Document, printable
from forage.extraction.body import Body, Format
from forage.extraction.data.keys import MAX_BYTES, too_deep
from forage.extraction.data.values import json_value
from forage.extraction.formats import yaml
from forage.extraction.plain import in_fence, verbatim_document

_IN_JSON = r'"(?:openapi|swagger)"\s*:\s*"?[23]\.'
_IN_YAML = r"""(?m)^["']?(?:openapi|swagger)["']?[ \t]*:[ \t]*["']?[23]\."""


def sniff(body: Body) -> bool:
    """Where keys are sorted, the version comes megabytes into the file."""
    if body.is_markdown or not (body.holds("openapi") or body.holds("swagger")):
        return False
    if body.head.lstrip().startswith("{"):
        return bool(re.search(_IN_JSON, body.text))
    return bool(re.search(_IN_YAML, body.text if yaml.sniff(body) else body.head))


def convert(body: Body) -> Document | None:
    from forage.extraction.openapi.reference import reference

    is_json = body.head.lstrip().startswith("{")
    if body.mode == "raw":
        source = verbatim_document(body.text, body.mode)
        return in_fence(source, body.file_name) if body.fenced else source
    try:
        spec = _from_json(body) if is_json else _from_yaml(body)
        is_spec = isinstance(spec, dict) and (spec.get("openapi") or spec.get("swagger"))
        return reference(spec, body.url, len(body.text)) if is_spec else None
    except RecursionError:
        raise too_deep("OpenAPI file") from None


def _from_json(body: Body) -> Any:
    from forage.extraction.data.json_text import checked

    with suppress(ValueError):
        return json_value(body.text)
    with suppress(ValueError):
        return json_value(checked(body.text))
    return None  # As plain JSON it is shown, with its fault.


def _from_yaml(body: Body) -> Any:
    from forage.extraction.data import yaml_text

    try:
        return next((value for value, _ in yaml_text.documents(printable(body.text)) if value), None)
    except yaml_text.Invalid:
        return None


FORMAT = Format("OpenAPI file", sniff, convert, rank=30, max_bytes=MAX_BYTES)
