import gzip
import json

import pytest

from forage.core import ForageError

SE = "/se/2.3"
THROTTLED = {"error_name": "throttle_violation", "error_message": "more requests available in 9000 seconds"}
REDDIT_CHALLENGE = (
    "<!doctype html><title>Reddit - Please wait for verification</title>"
    "<script>solve()</script><main><svg/></main>"
    '<form hidden method="GET" action="/"><input type="hidden" name="solution"/>'
    '<input type="hidden" name="js_challenge" value="1"/></form>'
)
ITEM = "https://news.ycombinator.com/item?id=1"


def post(name, score, body, **more):
    owner = {"display_name": name} if name else {}
    return {
        "owner": owner,
        "score": score,
        "body": body,
        "creation_date": 1700000000,
        "question_id": 5,
    } | more


@pytest.fixture
def question(sites):
    code = '<pre class="lang-py"><code>if a &lt; b:\n    pass\n</code></pre>'
    asked = post(
        "Zo&#235;", 12, "<p>How?</p>", title="Why &quot;yield&quot;?", tags=["python"], answer_count=3
    )
    answers = [
        post("Top", 90, code, answer_id=6, is_accepted=False, last_edit_date=1800000000),
        post("Chosen", 7, "<h1>So</h1>", answer_id=7, is_accepted=True),
        post("", -1, "<p>No.</p>", answer_id=8, is_accepted=False),
    ]
    sites.reply(f"{SE}/questions/5", {"items": [asked]})
    sites.reply(f"{SE}/questions/5/answers", {"items": answers})
    sites.reply(f"{SE}/answers/8", {"items": answers[2:]})
    sites.reply(f"{SE}/posts/5;6;7;8/comments", {"items": [post("Cy", 3, "Use <code>x</code>", post_id=6)]})
    return asked


async def test_question_has_writers_scores_accepted_mark_and_credit(sites, question):
    page = await sites.fetch("https://stackoverflow.com/questions/5/why-yield?rq=1")

    before, _, after = page.markdown.partition("\nif a < b:\n    pass\n```\n\n")
    assert before.rpartition("```")[0] == (
        '# Why "yield"?\n\n'
        "Asked by Zoë · score 12 · 2023-11-14 · 3 answers · python · CC BY-SA · "
        "https://stackoverflow.com/q/5\n\n"
        "How?\n\n## Accepted answer by Chosen (score 7)\n\n"
        "2023-11-14 · https://stackoverflow.com/a/7\n\n### So\n\n"
        "## Answer by Top (score 90)\n\n2023-11-14, edited 2027-01-15 · https://stackoverflow.com/a/6\n\n"
    )
    assert after.startswith(
        "Top comments:\n\n- Cy (score 3): Use `x`\n\n## Answer by a deleted user (score -1)"
    )
    assert "Stack Exchange API" in page.text


async def test_question_and_answers_are_posts(sites, question):
    assert await sites.posts("https://stackoverflow.com/q/5") == [
        ("Question by Zoë", (), "How?"),
        ("Accepted answer by Chosen (score 7)", ("7", "answer-7"), "### So"),
        ("Answer by Top (score 90)", ("6", "answer-6"), "- Cy (score 3): Use `x`"),
        ("Answer by a deleted user (score -1)", ("8", "answer-8"), "No."),
    ]


@pytest.mark.parametrize("url", ["unix.stackexchange.com/a/8/123", "ru.stackoverflow.com/questions/5/why/8"])
async def test_linked_answer_comes_first(sites, question, url):
    markdown = (await sites.fetch(f"https://{url}")).markdown
    assert markdown.index("deleted user") < markdown.index("Accepted")
    assert {request.query["site"] for request in sites.requests} == {url.partition("/")[0]}


async def test_throttle_is_quota_and_is_not_asked_again(sites):
    sites.reply(f"{SE}/questions/5", THROTTLED, 400)
    for _ in range(2):
        with pytest.raises(ForageError) as caught:
            await sites.fetch("https://superuser.com/q/5")
        assert caught.value.kind == "quota"
    assert len(sites.asked(SE)) == 1


async def test_question_survives_the_loss_of_its_answers(sites, question):
    sites.reply(f"{SE}/questions/5/answers", THROTTLED, 400)
    page = await sites.fetch("https://stackoverflow.com/q/5")
    assert "How?" in page.markdown
    assert "answers could not be read" in page.text


async def test_backoff_holds_for_its_own_method_alone(sites, question):
    sites.reply(f"{SE}/questions/5", {"items": [question], "backoff": 600})
    assert "Accepted answer" in (await sites.fetch("https://stackoverflow.com/q/5")).markdown
    with pytest.raises(ForageError, match="pause"):
        await sites.fetch("https://stackoverflow.com/q/6")
    assert sites.asked(f"{SE}/questions/6") == []


@pytest.mark.parametrize("headers", [{"Content-Encoding": "gzip"}, {}])
async def test_compressed_replies_are_read_with_or_without_their_label(sites, question, headers):
    sites.reply(f"{SE}/questions/5", gzip.compress(json.dumps({"items": [question]}).encode()), 200, headers)
    sites.reply(f"{SE}/questions/5/answers", gzip.compress(json.dumps(THROTTLED).encode()), 400, headers)
    page = await sites.fetch("https://stackoverflow.com/q/5")
    assert "How?" in page.markdown and "quota is used up" in page.text


async def test_deleted_question_is_not_found(sites):
    sites.reply(f"{SE}/questions/5", {"items": []})
    with pytest.raises(ForageError, match="deleted") as caught:
        await sites.fetch("https://stackoverflow.com/q/5")
    assert caught.value.kind == "not_found"


def node(id, author, text, *children):
    return {"id": id, "author": author, "text": text, "created_at": "2026-03-01T00:00Z", "children": children}


async def test_hacker_news_thread_is_in_the_sites_order_with_code_intact(sites):
    reply = node(4, "cy", "Try:<p><pre><code>  a &amp;&amp; b\n    c\n</code></pre>")
    threads = [node(2, "ann", "One<p>Two"), node(3, None, None, reply), node(5, None, None)]
    story = {"title": "Show HN: W", "url": "https://w.example/", "points": 41}
    sites.reply("/hn/api/v1/items/1", node(1, "op", None, *threads) | story)
    sites.reply("/ranks/v0/item/1.json", {"kids": [3, 2]})

    assert (await sites.fetch(ITEM)).markdown == (
        "# Show HN: W\n\nBy op · 41 points · 2026-03-01 · 2 comments · https://w.example/\n\n"
        "## [deleted] · 2026-03-01\n\n**cy**, replying to [deleted]:\n\nTry:\n\n```\n  a && b\n    c\n```\n\n"
        "## ann · 2026-03-01\n\nOne\n\nTwo"
    )


async def test_comments_are_posts_that_hold_their_replies(sites):
    first = node(2, "ann", "One", node(3, "bob", "Two", node(4, "ann", "Three")), node(5, "cy", "Four"))
    sites.reply("/hn/api/v1/items/1", node(1, "op", "Ask", first, node(6, "dee", "Five")))
    assert await sites.posts(ITEM) == [
        ("Post by op", (), "Ask"),
        ("ann · 2026-03-01", ("2",), "Four"),
        ("bob, replying to ann", ("3",), "Three"),
        ("ann, replying to bob", ("4",), "Three"),
        ("cy, replying to ann", ("5",), "Four"),
        ("dee · 2026-03-01", ("6",), "Five"),
    ]


async def test_flagged_item_is_read_as_a_page_and_missing_poll_options_are_named(sites):
    sites.reply("/hn/api/v1/items/1", {"id": 1, "children": []})
    sites.reply("http://news.ycombinator.com/item", "<title>Flagged</title><p>[flagged] A story.</p>")
    assert "A story." in (await sites.fetch(ITEM.replace("https", "http"))).markdown
    sites.reply("/hn/api/v1/items/1", node(1, "op", "Which?") | {"options": [2, 3]})
    assert "options the API left out" in (await sites.fetch(ITEM)).text


async def test_huge_thread_loses_its_deepest_comments_and_says_so(sites):
    threads = [node(n, "a", "top", node(n + 1000, "b", "reply")) for n in range(2, 802)]
    sites.reply("/hn/api/v1/items/1", node(1, "op", "Ask", *threads))

    page = await sites.fetch(ITEM)

    assert (page.markdown.count("\ntop"), page.markdown.count("\nreply")) == (800, 700)
    assert "Of 1,600 comments" in page.text
    assert "not in its order" in page.text


async def test_item_too_new_for_the_api_is_read_as_a_page(sites):
    sites.reply("http://news.ycombinator.com/item", "<title>New</title><p>Just posted.</p>")
    assert "Just posted." in (await sites.fetch(ITEM.replace("https", "http"))).markdown


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/r/x/comments/1/a.json", ("Forbidden", 403)),
        ("/r/x/comments/1/a.rss", ("<feed/>", 404)),
        ("/r/x/comments/1/a", ("<form><input name=js_challenge></form><script>go()</script>",)),
        ("/r/x/comments/1/a", (REDDIT_CHALLENGE,)),
        ("/r/x/comments/1/a", ("", 302, {"Location": "/login/?reason=lor2"})),
    ],
)
async def test_reddits_wall_is_named(sites, path, answer):
    sites.reply(f"/reddit{path}", *answer)
    sites.reply("/login/", "<title>Welcome</title><p>Log in to join the conversation with everyone.</p>")
    with pytest.raises(ForageError, match="Reddit answered with its login wall") as caught:
        await sites.fetch(f"https://old.reddit.com{path}")
    assert caught.value.kind == "blocked"
    assert sites.asked("/jina") == []


async def test_reddit_page_that_does_come_is_read(sites):
    sites.reply("/reddit/r/x/comments/1/a", "<title>A</title><p>The thread.</p>")
    page = await sites.fetch("https://www.reddit.com/r/x/comments/1/a")
    assert "The thread." in page.markdown and "comments may be missing" in page.text


async def test_comments_of_a_real_reddit_page_are_posts(sites, shared):
    sites.reply("/reddit/r/x/comments/1/a", gzip.decompress((shared / "wcxb/html/0562.html.gz").read_bytes()))
    posts = await sites.posts("https://old.reddit.com/r/x/comments/1/a")
    assert len(posts) > 30
    assert any(title.startswith("Ragnar_Dragonfyre") and "o8nd42m" in ids for title, ids, _ in posts)


async def test_answers_need_no_ids(sites, question):
    answer = {"owner": None, "score": 2, "body": "<p>So.</p>", "creation_date": 1700000000}
    sites.reply(f"{SE}/questions/5/answers", {"items": [answer]})
    page = await sites.fetch("https://stackoverflow.com/q/5")
    assert page.markdown.endswith("## Answer by a deleted user (score 2)\n\n2023-11-14\n\nSo.")
