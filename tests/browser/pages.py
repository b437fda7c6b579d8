"""What the test sites are made of."""

import json
import mimetypes
from pathlib import Path

from tests.support.pages import AFTER, BEFORE
from tests.support.web import Response

FRAMEWORKS = Path(__file__).resolve().parents[2] / ".cache" / "frameworks"
CODE = 'def retry(job):\n\tif job.tries < 3 and "<b>" in job.name:\n\n        return  job & 1  # é'
MANUAL = {
    "title": "Retries",
    "intro": BEFORE,
    "code": CODE,
    "tabs": [["npm", "npm install lark"], ["pnpm", "pnpm add lark"], ["Yarn", "yarn add lark"]],
    "questions": [
        ["Is a job ever lost?", AFTER],
        ["Can it wait?", "Yes, for as long as the queue's limit allows."],
    ],
}
API = {
    "openapi": "3.0.3",
    "info": {"title": "Lark API", "version": "1.0", "description": BEFORE},
    "paths": {
        "/jobs/{id}": {
            "delete": {
                "summary": "Cancel a job",
                "parameters": [{"name": "grace_ms", "in": "query", "schema": {"type": "integer"}}],
                "responses": {"204": {"description": "The job is gone"}},
            }
        }
    },
}
PROSE = f"<h1>Retries</h1><p>{BEFORE}</p><p>{AFTER}</p>"


def app(script, body='<div id="root"></div>'):
    """A shell. In `script`, `PROSE` is an article's markup."""
    script = script.replace("PROSE", json.dumps(PROSE))
    return f"<!doctype html><meta charset=utf-8><title>Lark</title>{body}<script>{script}</script>"


def library_file(request):
    """A route for /lib/*."""
    file = FRAMEWORKS / request.path.removeprefix("/lib/")
    if not file.is_file():
        return Response(status=404)
    return Response(file.read_bytes(), type=f"{mimetypes.guess_type(file)[0]}; charset=utf-8")
