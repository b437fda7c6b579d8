"""Issues and pull requests."""

import asyncio
from collections import defaultdict
from typing import Any

from forage.core import Document, ForageError, Reading, Target
from forage.core.text import counted
from forage.markdown.posts import nested
from forage.markdown.spans import code_line, facts
from forage.markdown.writer import Writer
from forage.readers import _posts
from forage.readers.github.address import Address
from forage.readers.github.api import Api, page_range
from forage.readers.github.changes import add_diff
from forage.readers.github.posts import add_comment, day, login, reactions, writer

_HUNK_LINES = 4
_VERDICTS = {
    "APPROVED": "Approved",
    "CHANGES_REQUESTED": "Changes requested",
    "DISMISSED": "Dismissed review",
}


async def read_thread(address: Address, target: Target, api: Api) -> Reading:
    pages = page_range(target.pages)
    number = address.rest
    post, is_pull = await _opening_post(address, api)

    async def listing(wanted: bool, count: str, route: str, what: str) -> list[Any]:
        # Each request spends quota, so a list known to be empty is not asked for.
        return await api.listing(address.route(route), what, pages) if wanted and post.get(count) != 0 else []

    talk = address.kind != "diff"
    comments, reviews, remarks, files = await asyncio.gather(
        listing(talk, "comments", f"issues/{number}/comments", "comments"),
        listing(is_pull and talk, "", f"pulls/{number}/reviews", "reviews"),
        listing(is_pull, "review_comments", f"pulls/{number}/comments", "review comments"),
        listing(is_pull, "changed_files", f"pulls/{number}/files", "changed files"),
    )

    def build() -> Document:
        page = Writer()
        page.heading(1, post["title"], f"issue-{post.get('id')}")
        with _posts.opening(page, _summary(address, post, is_pull), login(post.get("user")), "Description"):
            page.add(nested(post.get("body") or "", 2) if talk else "")
        if talk:
            _add_conversation(page, comments, reviews)
            _add_remarks(page, remarks)
        add_diff(page, files)
        if not talk:
            _add_remarks(page, remarks)
        title = f"{post['title']} ({address.name}#{number})"
        return page.document(title, author=writer(post), date=day(post.get("created_at")))

    return await api.reading(build)


async def _opening_post(address: Address, api: Api) -> tuple[dict[str, Any], bool]:
    """Issues and pull requests share their numbers, and GitHub takes either address for either."""
    issue_route, pull_route = address.route("issues", address.rest), address.route("pulls", address.rest)
    if address.kind != "issue":
        try:
            return await api.record(pull_route), True
        except ForageError as error:
            if error.kind != "not_found" or address.kind == "diff":
                raise
    issue = await api.record(issue_route)
    if not issue.get("pull_request"):
        return issue, False
    try:
        return issue | await api.record(pull_route), True
    except ForageError as error:
        api.missed("This is a pull request, whose reviews and diff", error)
        return issue, False


def _summary(address: Address, post: Any, is_pull: bool) -> str:
    state = post["state"]
    if post.get("merged") or post.get("merged_at"):
        state = f"merged {day(post.get('merged_at'))}"
    elif state == "closed":
        reason = (post.get("state_reason") or "").replace("_", " ")
        state = f"closed {day(post.get('closed_at'))}{reason and f' as {reason}'}{' unmerged' * is_pull}"
    elif post.get("draft"):
        state = "draft"
    labels = ", ".join(label["name"] for label in post.get("labels") or ())
    return facts(
        f"{'Pull request' if is_pull else 'Issue'} {address.name}#{address.rest} by {writer(post)}",
        day(post.get("created_at")),
        state,
        is_pull and f"{code_line(post['head']['ref'])} into {code_line(post['base']['ref'])}",
        "additions" in post and f"+{post['additions']} -{post['deletions']}",
        labels and f"labels: {labels}",
        post.get("comments") and counted(post["comments"], "comment"),
        reactions(post),
    )


def _add_conversation(page: Writer, comments: list[Any], reviews: list[Any]) -> None:
    # Every remark on the diff comes wrapped in a review that says nothing itself.
    verdicts = [review for review in reviews if review.get("body") or review["state"] in _VERDICTS]
    for post in sorted(
        comments + verdicts, key=lambda post: post.get("submitted_at") or post.get("created_at") or ""
    ):
        if "state" not in post:
            add_comment(page, post, "issuecomment")
            continue
        heading = facts(
            f"{_VERDICTS.get(post['state'], 'Review')} by {writer(post)}", day(post.get("submitted_at"))
        )
        with _posts.post(page, heading, login(post.get("user")), f"pullrequestreview-{post.get('id')}"):
            page.add(nested(post.get("body") or "", 2))


def _add_remarks(page: Writer, remarks: list[Any]) -> None:
    threads: dict[int, list[Any]] = defaultdict(list)
    for remark in remarks:
        threads[remark.get("in_reply_to_id") or remark.get("id") or len(threads)].append(remark)
    if threads:
        page.heading(2, "Review comments")
    for thread in threads.values():
        first = thread[0]
        line = first.get("line") or first.get("original_line")
        outdated = line and not first.get("line")
        page.heading(3, facts(code_line(first["path"]), line and f"line {line}", outdated and "outdated"))
        if hunk := first.get("diff_hunk"):
            # A hunk ends at the last line remarked on.
            spanned = (first.get("original_line") or 0) - (first.get("original_start_line") or line or 0) + 1
            shown = max(_HUNK_LINES, spanned if first.get("original_start_line") else 0)
            page.code("\n".join(hunk.split("\n")[-shown:]), "diff")
        _add_remark(page, first, thread[1:])


def _add_remark(page: Writer, remark: Any, replies: list[Any]) -> None:
    byline = facts(f"**{writer(remark)}**", day(remark.get("created_at")), reactions(remark))
    anchors = f"discussion_r{remark.get('id')}", f"r{remark.get('id')}"
    with _posts.reply(page, byline, login(remark.get("user")), *anchors):
        page.add(nested(remark["body"] or "", 3))
        for reply in replies:
            _add_remark(page, reply, [])
