"""Each site's API, with any one part of a reply missing or of another type."""

import json

import pytest

from forage.core import ForageError
from tests.support.damage import reshaped, some

REPO, API = "https://github.com/o/r", "/api/repos/o/r"
WALLED = "http://app.example.com/docs"
TEXT = "Widgets spin when they are told to. " * 5
POST = {"id": 1, "user": {"login": "ann"}, "body": "Text", "created_at": "2026-03-01", "reactions": {"+1": 1}}
FILE = {"filename": "a.py", "status": "modified", "additions": 1, "patch": "+a"}
COMMIT = {"sha": "abc1234", "commit": {"message": "Fix\nIt", "author": {"name": "Ann", "date": "2026-03-01"}}}
RELEASE = {"tag_name": "v1", "name": "One", "body": "B", "assets": [{"browser_download_url": "u", "size": 1}]}
ASKED = {"owner": {"display_name": "Ann"}, "score": 1, "body": "<p>Text</p>", "creation_date": 1700000000}
COMMENT = {"id": 2, "author": "bob", "text": "<p>Yes", "children": []}
SITES = {
    f"{REPO}/pull/7": {
        f"{API}/pulls/7": POST
        | {
            "title": "T",
            "state": "open",
            "head": {"ref": "a"},
            "base": {"ref": "b"},
            "labels": [{"name": "x"}],
        },
        f"{API}/issues/7/comments": [POST],
        f"{API}/pulls/7/reviews": [POST | {"state": "APPROVED"}],
        f"{API}/pulls/7/comments": [POST | {"path": "a.py", "line": 2, "diff_hunk": "@@\n+a"}],
        f"{API}/pulls/7/files": [FILE],
    },
    f"{REPO}/commit/abc1234": {f"{API}/commits/abc1234": COMMIT | {"files": [FILE], "parents": [COMMIT]}},
    f"{REPO}/compare/a...b": {f"{API}/compare/a...b": {"total_commits": 1, "commits": [COMMIT]}},
    f"{REPO}/releases/latest": {f"{API}/releases/latest": RELEASE},
    f"{REPO}/tree/feat/x": {
        API: {"default_branch": "main", "description": "D"},
        f"{API}/git/matching-refs/heads/feat": [{"ref": "refs/heads/feat/x"}],
        f"{API}/git/trees/feat/x": {"tree": [{"path": "a.py", "type": "blob"}]},
        f"{API}/contents": [{"path": "a.py", "type": "file"}],
    },
    "https://gist.github.com/12": {
        "/api/gists/12": {
            "description": "D",
            "comments": 0,
            "files": {"a": {"filename": "a", "content": "c"}},
        }
    },
    "https://stackoverflow.com/a/6": {
        "/se/2.3/answers/6": {"items": [{"question_id": 5}]},
        "/se/2.3/questions/5": {"items": [ASKED | {"title": "T", "tags": ["c"]}], "backoff": 0},
        "/se/2.3/questions/5/answers": {"items": [ASKED | {"answer_id": 6}], "has_more": False},
        "/se/2.3/posts/5;6/comments": {"items": [ASKED | {"post_id": 6}]},
    },
    "https://news.ycombinator.com/item?id=1": {
        "/hn/api/v1/items/1": COMMENT | {"id": 1, "title": "T", "points": 3, "children": [COMMENT]},
        "/ranks/v0/item/1.json": {"kids": [2]},
    },
    WALLED: {
        "/jina/": {
            "code": 200,
            "data": {"title": "T", "url": WALLED, "content": TEXT, "warning": ""},
        }
    },
    f"{WALLED}?firecrawl": {
        "/firecrawl/v2/scrape": {
            "success": True,
            "data": {"markdown": TEXT, "metadata": {"title": "T", "statusCode": 200, "url": WALLED}},
        }
    },
}


@pytest.mark.parametrize("url", SITES)
async def test_a_reply_of_another_shape_gives_a_page_or_an_error(sites, url):
    sites.set({"readers.github.clone": False, "fetch.remote_readers": ["jina", "firecrawl"]})
    # Without a key, Jina Reader would soon be left alone.
    sites.set({"backends.jina.api_key": "jina-key-0123456789"})
    sites.reply(WALLED, '<title>App</title><div id="root"></div><script src="/app.js"></script>')

    async def fetch(replies):
        for path in SITES[url]:
            sites.reply(path, json.dumps(replies.get(path)), headers={"Content-Type": "application/json"})
        return await sites.fetch(url, refresh=True)

    assert "could not be read" not in (await fetch(SITES[url])).text
    for changed in some(reshaped(SITES[url]), 15):
        try:
            page = await fetch(changed)
        except ForageError as error:
            assert error.hint, changed
            str(error).encode()
        else:
            assert page.markdown.strip(), changed
            page.text.encode()
