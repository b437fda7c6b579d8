import sys
import time

import pytest

from forage.core import ForageError

REPO = "https://github.com/acme/widget"
API = "/api/repos/acme/widget"
RAW = "/raw/acme/widget"
TOKEN = "ghp_" + "t0ken" * 7
USED_UP = ({"message": "API rate limit exceeded"}, 403, {"x-ratelimit-remaining": "0"})
CODE = 'DOC = """\n```sh\nls\n```\n"""\n\n\f\ndef größe():  \n\treturn "<b>&amp;</b>"\n'
PATCH = "@@ -1,2 +1,2 @@\n-old\n+```\n "
CHANGED = {"filename": "a.py", "status": "modified", "additions": 1, "deletions": 1, "patch": PATCH}


def post(id, login, body, day=1, **more):
    return {
        "id": id,
        "user": login and {"login": login},
        "body": body,
        "created_at": f"2026-03-0{day}T00:00Z",
    } | more


ISSUE = post(1, "ann", "# Steps\r\n```py\r\nspin()", title="It stops", state="open", comments=2)
PULL = ISSUE | {
    "state": "closed",
    "merged_at": "2026-03-09T00:00Z",
    "head": {"ref": "fix"},
    "base": {"ref": "main"},
}


async def test_file_arrives_exactly_without_api_or_token(sites, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    sites.reply(f"{RAW}/feat/x/src/a b.py", CODE)

    page = await sites.fetch(f"{REPO}/blob/feat/x/src/a%20b.py")

    assert page.markdown == f"````python\n{CODE}````"
    assert [request.headers["Authorization"] for request in sites.requests] == [None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_lines_are_the_same_however_the_file_was_saved(sites, encoding):
    sites.reply(f"{RAW}/main/a.py", ("\a" + CODE).replace("\n", "\r\n").encode(encoding))

    page = await sites.fetch(f"{REPO}/blob/main/a.py#L8-L99")

    assert page.markdown == '```python\ndef größe():  \n\treturn "<b>&amp;</b>"\n```'
    assert "Lines 8-9 of 9" in page.text
    assert "control or invisible" in page.text


async def test_each_line_range_is_its_own_snapshot(sites):
    sites.reply(f"{RAW}/main/a.txt", "one\ntwo\n")
    pages = [await sites.fetch(f"{REPO}/blob/main/a.txt{fragment}") for fragment in ("#L1", "#L2", "#L3", "")]
    assert [page.markdown[4:-4] for page in pages] == ["one", "two", "one\ntwo", "one\ntwo"]
    assert "only 2 lines" in pages[2].text


async def test_markdown_and_notebooks_are_rendered_unless_plain(sites):
    cells = [
        {"cell_type": "markdown", "source": ["# Fit\n", "Text"]},
        {
            "cell_type": "code",
            "source": ["x = 1\n", "x"],
            "outputs": [{"data": {"text/plain": "1", "image/png": "A"}}],
        },
    ]
    sites.reply(f"{RAW}/main/a.ipynb", {"metadata": {"language_info": {"name": "python"}}, "cells": cells})
    sites.reply(f"{RAW}/main/a.md", "# Title\n")

    book = await sites.fetch(f"{REPO}/blob/main/a.ipynb")

    assert book.markdown == "# Fit\nText\n\n```python\nx = 1\nx\n```\n\nOutput:\n\n```\n1\n```"
    assert (await sites.fetch(f"{REPO}/blob/main/a.md")).markdown == "# Title"
    assert (await sites.fetch(f"{REPO}/blob/main/a.md?plain=1")).markdown == "```markdown\n# Title\n```"


async def test_binary_file_and_lfs_pointer_are_named(sites):
    sites.reply(f"{RAW}/main/a.so", b"\x7fELF\0\0\0")
    sites.reply(f"{RAW}/main/a.bin", "version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ForageError, match="binary file"):
        await sites.fetch(f"{REPO}/blob/main/a.so")
    assert "LFS pointer" in (await sites.fetch(f"{REPO}/blob/main/a.bin")).text


async def test_private_file_on_a_slashed_branch_comes_through_the_api(sites, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    sites.reply(
        f"{API}/git/matching-refs/heads/feat", [{"ref": "refs/heads/feat/x"}, {"ref": "refs/heads/feat/xy"}]
    )
    sites.reply(f"{API}/contents/src/a.json", "[1]", headers={"Content-Type": "application/vnd.github.raw"})

    assert (await sites.fetch(f"{REPO}/blob/feat/xy/src/a.json")).markdown == "```json\n[1]\n```"
    assert sites.requests[-1].query == {"ref": "feat/xy"}
    assert sites.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"


async def test_issue_shows_who_said_what(sites):
    sites.reply(f"{API}/issues/7", ISSUE | {"labels": [{"name": "bug"}]})
    comments = [
        post(2, "bob", "Fixed.", 2, author_association="MEMBER", reactions={"+1": 4}),
        post(3, None, None, 3),
    ]
    sites.reply(f"{API}/issues/7/comments", comments)

    assert (await sites.fetch(f"{REPO}/issues/7")).markdown == (
        "# It stops\n\nIssue acme/widget#7 by ann · 2026-03-01 · open · labels: bug · 2 comments\n\n"
        "### Steps\n```py\nspin()\n```\n\n"
        "## Comment by bob (member) · 2026-03-02 · 👍 4\n\nFixed.\n\n## Comment by ghost · 2026-03-03"
    )


async def test_each_comment_review_and_remark_is_a_post_with_its_anchor(sites):
    remarks = [post(8, "cy", "Why?") | {"path": "a.py"}, post(9, "ann", "Speed.", in_reply_to_id=8)]
    verdict = {"id": 5, "user": {"login": "cy"}, "body": "Fine.", "state": "APPROVED"}
    sites.reply(f"{API}/pulls/7", PULL)
    sites.reply(f"{API}/issues/7/comments", [post(2, "bob", "# Result\nDone.", 3)])
    sites.reply(f"{API}/pulls/7/reviews", [verdict])
    sites.reply(f"{API}/pulls/7/comments", remarks)
    sites.reply(f"{API}/pulls/7/files", [CHANGED])

    assert await sites.posts(f"{REPO}/pull/7") == [
        ("Description by ann", (), "```"),
        ("Approved by cy", ("pullrequestreview-5",), "Fine."),
        ("Comment by bob · 2026-03-03", ("issuecomment-2",), "Done."),
        ("cy · 2026-03-01", ("discussion_r8", "r8"), "Speed."),
        ("ann · 2026-03-01", ("discussion_r9", "r9"), "Speed."),
    ]


@pytest.mark.parametrize("kind", ["pull", "issues"])
async def test_pull_request_has_reviews_threads_and_diff(sites, kind):
    remark = {"path": "a.py", "line": None, "original_line": 2, "diff_hunk": "@@\n 1\n 2\n 3\n-4\n+5"}
    verdict = {"id": 5, "user": {"login": "cy"}, "body": "", "submitted_at": "2026-03-02T00:00Z"}
    sites.reply(f"{API}/issues/7", ISSUE | {"pull_request": {"url": ""}})
    sites.reply(f"{API}/pulls/7", PULL)
    sites.reply(f"{API}/issues/7/comments", [post(2, "ann", "Done.", 3)])
    sites.reply(
        f"{API}/pulls/7/reviews", [verdict | {"state": "CHANGES_REQUESTED"}, verdict | {"state": "COMMENTED"}]
    )
    sites.reply(
        f"{API}/pulls/7/comments",
        [post(8, "cy", "Why?") | remark, post(9, "ann", "Speed.", in_reply_to_id=8)],
    )
    sites.reply(f"{API}/pulls/7/files", [CHANGED, {"filename": "a.png", "status": "added"}])

    markdown = (await sites.fetch(f"{REPO}/{kind}/7")).markdown

    assert "merged 2026-03-09 · `fix` into `main`" in markdown
    assert markdown.partition("spin()\n```\n\n")[2] == (
        "## Changes requested by cy · 2026-03-02\n\n## Comment by ann · 2026-03-03\n\nDone.\n\n"
        "## Review comments\n\n### `a.py` · line 2 · outdated\n\n```diff\n 2\n 3\n-4\n+5\n```\n\n"
        "**cy** · 2026-03-01\n\nWhy?\n\n**ann** · 2026-03-01\n\nSpeed.\n\n"
        f"## Diff of 2 files\n\n### `a.py` · modified · +1 -1\n\n````diff\n{PATCH}\n````\n\n"
        "### `a.png` · added · +0 -0\n\nGitHub gives no diff for this file: it is binary, empty or too large."
    )


def serve_pages(sites, last, failing=0):
    def comments(request):
        number = int(request.query["page"])
        link = {"Link": f'<{sites.url}/elsewhere>; rel="next"'} if number < last else {}
        body = f"From page {number}. " + "Words. " * 200
        return USED_UP if number == failing else ([post(number, "bob", body)], 200, link)

    sites.reply(f"{API}/issues/7", ISSUE)
    sites.reply(f"{API}/issues/7/comments", comments)


async def test_long_thread_is_paged_and_says_how_to_get_the_rest(sites):
    serve_pages(sites, last=12)

    first, rest = await sites.fetch(f"{REPO}/issues/7"), await sites.fetch(f"{REPO}/issues/7", pages="11-20")

    assert first.markdown.count("From page") == 10
    assert 'pages "11-20"' in first.text
    assert rest.markdown.count("From page") == 2
    assert sites.asked("/elsewhere") == []


async def test_link_to_a_comment_opens_there(sites):
    serve_pages(sites, last=9)
    text = (await sites.fetch(f"{REPO}/issues/7#issuecomment-8", budget=2500)).text
    assert "From page 8" in text
    assert "From page 1" not in text


async def test_quota_in_the_middle_keeps_what_was_read_and_is_tried_again(sites):
    serve_pages(sites, last=3, failing=2)
    page = await sites.fetch(f"{REPO}/issues/7")
    assert "From page 1" in page.markdown
    assert "rate limit" in page.text

    serve_pages(sites, last=3)
    assert "From page 3" in (await sites.fetch(f"{REPO}/issues/7")).markdown


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (403, {"x-ratelimit-remaining": "0"}),
        (429, {"x-ratelimit-remaining": "0"}),
        (403, {"retry-after": "600"}),
    ],
)
async def test_rate_limit_is_quota(sites, status, headers):
    sites.reply(f"{API}/issues/7", {}, status, headers | {"x-ratelimit-reset": int(time.time()) + 600})
    with pytest.raises(ForageError, match="GITHUB_TOKEN") as caught:
        await sites.fetch(f"{REPO}/issues/7")
    assert caught.value.kind == "quota"
    assert 500 < caught.value.retry_after <= 600


@pytest.mark.parametrize(("answer", "kind"), [(USED_UP, "quota"), (({"comments": 0},), "bad_reply")])
async def test_failing_api_gives_the_ordinary_page_and_says_so(sites, answer, kind):
    sites.reply(f"{API}/issues/7", *answer)
    sites.reply("http://github.com/acme/widget/issues/7", "<title>It stops</title><p>The page itself.</p>")

    page = await sites.fetch("http://github.com/acme/widget/issues/7")

    assert "The page itself." in page.markdown
    assert kind in page.text


async def test_expired_token_does_not_close_public_pages(sites, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    rejected = ({"message": f"Bad credentials {TOKEN}"}, 401, None)
    issue = (ISSUE | {"comments": 0}, 200, None)
    sites.reply(f"{API}/issues/7", lambda request: rejected if request.headers["Authorization"] else issue)
    sites.reply(
        f"{API}/issues/8", lambda request: rejected if request.headers["Authorization"] else ({}, 404, None)
    )

    page = await sites.fetch(f"{REPO}/issues/7")
    with pytest.raises(ForageError) as caught:
        await sites.fetch(f"{REPO}/issues/8")

    assert "rejected the token" in page.text
    assert caught.value.kind == "auth"
    assert TOKEN not in page.text + str(caught.value)


@pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")
@pytest.mark.parametrize(
    ("says", "sent"), [(f"echo {TOKEN}", f"Bearer {TOKEN}"), ("echo log in; exit 1", None)]
)
async def test_login_of_gh_is_used(sites, says, sent):
    gh = sites.folder / "gh"
    gh.write_text(f'#!/bin/sh\n[ "$1 $2" = "auth token" ] && {says}\n')
    gh.chmod(0o755)
    sites.set({"programs.gh": str(gh), "readers.github.use_gh": True})
    sites.reply(f"{API}/issues/7", ISSUE | {"comments": 0})

    await sites.fetch(f"{REPO}/issues/7")

    assert [request.headers["Authorization"] for request in sites.requests] == [sent]


COMMIT = {
    "sha": "abc1234" + "0" * 33,
    "commit": {
        "message": "Spin faster\n\n# why\nIt was slow.",
        "author": {"name": "Ann", "date": "2026-03-01T"},
    },
    "files": [CHANGED],
}


async def test_commit_and_comparison_show_their_diff(sites):
    sites.reply(f"{API}/commits/abc1234", COMMIT)
    sites.reply(f"{API}/compare/v1...feat/x", {"total_commits": 300, "commits": [COMMIT], "files": [CHANGED]})

    commit, compared = (
        await sites.fetch(f"{REPO}/commit/abc1234"),
        await sites.fetch(f"{REPO}/compare/v1...feat/x"),
    )

    assert commit.title == "Spin faster"
    assert "```\n# why\nIt was slow.\n```" in commit.markdown
    assert "- abc123400000 · Spin faster" in compared.markdown
    assert "compare a shorter range" in compared.text
    assert PATCH in commit.markdown and PATCH in compared.markdown


async def test_releases_and_tags(sites):
    asset = {"browser_download_url": f"{REPO}/releases/download/v2/w.zip", "size": 2_500_000}
    release = {
        "tag_name": "pkg/v2",
        "name": None,
        "body": "## Fixes\n- One",
        "prerelease": True,
        "assets": [asset],
    }
    sites.reply(f"{API}/releases", [release], headers={"Link": '<x>; rel="next"'})
    sites.reply(f"{API}/releases/tags/pkg/v2", release)
    sites.reply(f"{API}/commits/v1", COMMIT)
    sites.reply(f"{API}/tags", [{"name": "v1", "commit": COMMIT}])

    listing = await sites.fetch(f"{REPO}/releases?page=2")

    assert sites.requests[0].query["page"] == "2"
    assert "## pkg/v2\n\nTag `pkg/v2` · pre-release · 1 asset\n\n### Fixes" in listing.markdown
    assert f"{REPO}/releases?page=3" in listing.text
    assert "w.zip · 2.5 MB" in (await sites.fetch(f"{REPO}/releases/tag/pkg/v2")).markdown
    assert "no release notes" in (await sites.fetch(f"{REPO}/releases/tag/v1")).text
    assert "- `v1` · abc123400000" in (await sites.fetch(f"{REPO}/tags")).markdown


async def test_gist_has_whole_files_and_comments(sites, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    id = "a1" * 16
    file = {
        "filename": "a.sh",
        "content": "ec",
        "truncated": True,
        "raw_url": "https://gist.githubusercontent.com/a",
    }
    sites.reply(f"/api/gists/{id}", {"description": "", "owner": {"login": "ann"}, "files": {"a.sh": file}})
    sites.reply(f"/api/gists/{id}/comments", [post(2, "bob", "Thanks")])
    sites.reply("/raw/a", "echo whole\n")

    page = await sites.fetch(f"https://gist.github.com/ann/{id}")

    assert page.markdown.endswith(
        "## `a.sh`\n\n```sh\necho whole\n```\n\n## Comment by bob · 2026-03-01\n\nThanks"
    )
    assert sites.asked("/raw")[0].headers["Authorization"] is None
