"""Stack Overflow and its sister sites, through the API: their pages often meet a challenge."""

import html
import re
import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

from forage.core import (
    Context,
    Document,
    Endpoint,
    ForageError,
    Reader,
    Reading,
    Reply,
    Secret,
    Target,
    one_line,
    remedies,
)
from forage.core.patterns import regex
from forage.core.text import counted
from forage.markdown.posts import nested
from forage.markdown.spans import facts
from forage.markdown.writer import Writer
from forage.readers import _posts
from forage.readers._replies import compose

API = "https://api.stackexchange.com"
KEY = Secret("api_key", env="STACKEXCHANGE_KEY", help="Optional app key: 10,000 requests a day, not 300.")

_LABEL = "Stack Exchange"
_SITE = regex(
    r"(?:www\.)?(?!(?:api|chat|data|area51|blog)\.)((?:[a-z0-9-]+\.)+stackexchange\.com"
    r"|(?:[a-z]+\.)*(?:(?:stackoverflow|serverfault|superuser|askubuntu|stackapps)\.com|mathoverflow\.net))"
)
_POST = regex(
    r"/(?:(?:questions|q)/(?P<question>[0-9]{1,12})(?:/[^/]*/(?P<linked>[0-9]{1,12}))?"
    r"|(?:a|answers)/(?P<answer>[0-9]{1,12}))(?:/|$)"
)
_ALL_METHODS = "*"
_PAGE_SIZE = 100
_MAX_PAGES = 3
_COMMENTS_PER_POST = 5
_KEY_HINT = f"Wait, or set an app key with {remedies.command('set', 'readers.stackexchange.api_key')}."


def accepts(target: Target) -> bool:
    parts = urlsplit(target.url)
    return bool(_SITE.fullmatch(parts.netloc) and _POST.match(parts.path))


async def read(target: Target, ctx: Context) -> Reading:
    parts = urlsplit(target.url)
    site = parts.netloc.removeprefix("www.")
    post = _POST.match(parts.path)
    assert post
    api = _Api(ctx, site)
    number = post["question"] or await api.question_of(post["answer"])
    question = await api.post(f"questions/{number}", "question")

    answers: list[Any] = []
    comments: list[Any] = []
    notes: list[str] = []
    missing = "answers"
    try:
        more = question.get("answer_count") != 0
        for page in range(1, _MAX_PAGES + 1):
            if more:
                found, more = await api.best(f"questions/{number}/answers", page)
                answers += found
        if more:
            notes.append(f"Only the {len(answers)} answers with the highest scores were read.")
        missing = "comments"
        ids = (answer.get("answer_id") for answer in answers)
        posts = [number, *(id for id in ids if isinstance(id, int))][:_PAGE_SIZE]
        comments, _ = await api.best(f"posts/{';'.join(map(str, posts))}/comments", 1)
        missing = ""
    except ForageError as error:
        if missing == "answers" and not answers:
            notes.append(f"The answers could not be read, so this is the question alone. {error}")
        else:
            notes.append(f"Some {missing} could not be read. {error}")

    linked = int(post["answer"] or post["linked"] or 0)
    document = await compose(
        ctx, _LABEL, lambda: _document(site, int(number), question, answers, comments, linked, notes)
    )
    return Reading(document, via="Stack Exchange API", reusable=not missing)


class _Api:
    def __init__(self, ctx: Context, site: str) -> None:
        self._ctx = ctx
        self._site = site

    async def post(self, path: str, noun: str) -> Any:
        items, _ = await self._get(path, {})
        if not items:
            message = f"{self._site} has no such {noun}; it may have been deleted."
            raise ForageError("not_found", message, hint="Search for its title.")
        return items[0]

    async def question_of(self, answer: str) -> int:
        found = await self.post(f"answers/{answer}", "answer")
        return await compose(self._ctx, _LABEL, lambda: int(found["question_id"]))

    async def best(self, path: str, page: int) -> tuple[list[Any], bool]:
        return await self._get(path, {"sort": "votes", "order": "desc", "pagesize": _PAGE_SIZE, "page": page})

    async def _get(self, path: str, params: dict[str, str | int]) -> tuple[list[Any], bool]:
        import asyncio

        ctx = self._ctx
        # Memory holds when each method may be used again. Whoever ignores a `backoff` is banned for a while.
        method = re.sub("[0-9;]+", "{ids}", path)
        wait = max(ctx.memory.get(method, 0.0), ctx.memory.get(_ALL_METHODS, 0.0)) - time.monotonic()
        if wait > ctx.remaining() / 2:
            raise ForageError("quota", f"Stack Exchange asked for a pause of {wait:.0f} s.", _KEY_HINT, wait)
        if wait > 0:
            await asyncio.sleep(wait)
        params = {"site": self._site, "filter": "withbody", **params}
        if ctx.origin(KEY):
            params["key"] = await ctx.secret(KEY)
        reply = await ctx.http.get(
            f"{API}/2.3/{path}", params=params, unlabelled_gzip=True, classify=self._classify
        )
        return reply.parse_json(lambda body: self._unwrap(body, method))

    def _unwrap(self, body: Any, method: str) -> tuple[list[Any], bool]:
        if backoff := body.get("backoff"):
            self._ctx.memory[method] = time.monotonic() + backoff
        return [{**item} for item in body["items"]], bool(body.get("has_more"))

    def _classify(self, reply: Reply) -> ForageError | None:
        body = reply.json_or_none() if reply.status != 200 else None
        if not isinstance(body, dict) or "error_name" not in body:
            return None
        said = one_line(str(body.get("error_message", "")), 200)
        if body["error_name"] != "throttle_violation":
            return ForageError(
                "bad_request", f"The Stack Exchange API refused the request: {said}.", "Check the address."
            )
        seconds = re.search(r"in ([0-9]{1,6}) seconds", said)
        wait = float(seconds[1]) if seconds else 60.0
        self._ctx.memory[_ALL_METHODS] = time.monotonic() + wait
        return ForageError("quota", f"The Stack Exchange API's quota is used up: {said}.", _KEY_HINT, wait)


def _document(
    site: str, id: int, question: Any, answers: list[Any], comments: list[Any], linked: int, notes: list[str]
) -> Document:
    from forage.extraction.html import fragment_markdown

    url = f"https://{site}/q/{id}"
    remarks = defaultdict(list)
    for comment in comments:
        remarks[comment["post_id"]].append(comment)
    page = Writer()

    def add_body(post: Any, number: int, level: int) -> None:
        page.add(nested(fragment_markdown(post["body"], url), level))
        best = sorted(remarks[number], key=lambda comment: -comment["score"])[:_COMMENTS_PER_POST]
        if best:
            page.add("Top comments:")
            page.add(
                "\n".join(
                    f"- {_writer(comment)} (score {comment['score']}): "
                    + fragment_markdown(comment["body"], url).replace("\n", "\n  ")
                    for comment in sorted(best, key=lambda comment: comment["creation_date"])
                ),
                # A link to a comment is `#comment<id>_<post>`.
                *(f"comment{comment.get('comment_id')}_{number}" for comment in best),
            )

    title = html.unescape(question["title"])
    page.heading(1, title, "question")
    about = facts(
        f"Asked by {_writer(question)}",
        f"score {question['score']}",
        _dates(question),
        counted(question.get("answer_count", len(answers)), "answer"),
        ", ".join(question.get("tags", ())),
        question.get("closed_reason") and f"closed: {question['closed_reason']}",
        question.get("content_license", "CC BY-SA"),
        url,
    )
    with _posts.opening(page, about, _writer(question), "Question"):
        add_body(question, id, 2)
    for answer in sorted(
        answers, key=lambda a: (a.get("answer_id") != linked, not a.get("is_accepted"), -a["score"])
    ):
        number = answer.get("answer_id")
        kind = "Accepted answer" if answer.get("is_accepted") else "Answer"
        heading = f"{kind} by {_writer(answer)} (score {answer['score']})"
        with _posts.post(page, heading, _writer(answer), str(number), f"answer-{number}"):
            page.add(facts(_dates(answer), number and f"https://{site}/a/{number}"))
            add_body(answer, number, 2)
    return page.document(title, author=_writer(question), date=_day(question["creation_date"]), notes=notes)


def _writer(post: Any) -> str:
    return one_line(html.unescape((post.get("owner") or {}).get("display_name") or "a deleted user"))


def _dates(post: Any) -> str:
    written = _day(post["creation_date"])
    edited = _day(post.get("last_edit_date") or post["creation_date"])
    return written if edited == written else f"{written}, edited {edited}"


def _day(seconds: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


READER = Reader(label=_LABEL, accepts=accepts, read=read, settings=(Endpoint(API), KEY))
