import re

import forage

FIRST = (
    "The watcher works on my host, but inside a container it never notices an edit, although the files do "
    "change when I list them. I have raised the watch limit and tried another user, and the log is empty."
)
SECOND = (
    "Change events do not cross a shared folder on that platform, so the watcher hears nothing. Turn on "
    "polling in its settings and choose an interval of about half a second, which costs very little."
)
THIRD = "Polling fixed it here too, and the load on the machine stayed as low as it was before the change."


def read(posts):
    page = f"<title>Watcher</title><nav><a href='/'>Home</a></nav><main><h1>Watcher</h1>{posts}</main>"
    return forage.extract(f"<!doctype html>{page}", url="https://forum.example/t/1").markdown


def headers(markdown):
    return re.findall(r"(?m)^(?:## | *- \*\*).*", markdown)


def answer(kind, score, text, writer, comments=""):
    return f"""<div class="{kind}" data-score="{score}"><div class="post-layout">
    <div class="cell"><div class="js-post-body" itemprop="text"><p>{text}</p></div>
      <div class="user-details"><a href="/users/9/editor">editor</a></div>
      <div class="user-details" itemprop="author"><a href="/users/1/{writer}">{writer}</a></div></div>
    <div class="below"><ul>{comments}</ul></div></div></div>"""


COMMENT = """<li><div class="comment-body"><span class="comment-copy">This needs version 2.</span>
<div itemprop="author">– <a class="comment-user" href="/users/5/user5">user5</a></div>
<span class="comment-date">Commented <span class="relativetime" title="2024-03-02 10:00:00Z">Mar 2</span>
</span></div></li>"""


def test_an_answer_keeps_its_writer_score_and_mark_above_its_comments():
    markdown = read(
        answer("question", 5, FIRST, "user1")
        + "<div id='answers'>"
        + answer("answer accepted-answer", 21, SECOND, "user2", COMMENT)
        + answer("answer", 3, THIRD, "user3")
        + "</div>"
    )
    assert headers(markdown) == [
        "## user1 · score 5",
        "## user2 · score 21 · accepted",
        "- **user5** · 2024-03-02",
        "## user3 · score 3",
    ]
    assert "little.\n\n- **user5** · 2024-03-02\n  This needs version 2.\n\n## user3" in markdown


def test_a_writers_own_top_heading_does_not_cost_the_score():
    posts = [
        answer("answer", 7, f"{FIRST}</p><h1>Fix</h1><p>{SECOND}", "user2"),
        answer("answer", 3, THIRD, "user3"),
    ]
    assert headers(read(f"<div>{''.join(posts)}</div>")) == ["## user2 · score 7", "## user3 · score 3"]


def message(writer, body):
    wrappers = "<div><div><div><div><div><div>"
    return f"""<article class="message"><div><section><span class="authorBadge">Author</span>
    <a class="username" href="/members/{writer}.1/">{writer} <span>Starter</span></a>
    <dl><dt>Joined</dt><dd class="join-date">May 1, 2007</dd></dl></section>
    {wrappers}<time datetime="2024-03-01T10:00:00">Friday</time><div class="bbWrapper">{body}</div>
    {wrappers.replace("<", "</")}</div></article>"""


def test_posts_in_deep_markup_stay_side_by_side_without_repeating_each_other():
    quote = f"<blockquote><div>user1 said:</div><div>{FIRST}</div></blockquote>"
    posts = [("user1", FIRST), ("user2", f"{quote}<h2>Fix</h2><p>{SECOND}</p>"), ("user3", THIRD)]
    markdown = read(f"<div class='replies'>{''.join(message(*post) for post in posts)}</div>")
    assert headers(markdown) == [f"## user{n} · 2024-03-01" for n in (1, 2, 3)]
    assert markdown.count(FIRST) == 1
    assert "> user1 said:\n\n#### Fix" in markdown


def test_a_short_post_stays_with_the_long_ones():
    notes = "".join(
        f'<div class="journal"><div><h4>By <a class="user" href="/users/{n}">user{n}</a></h4>'
        f'<div class="wiki"><p>{text}</p></div></div></div>'
        for n, text in enumerate([FIRST, SECOND, THIRD, "Fixed in 2.4.1."])
    )
    assert read(notes).endswith("## user3\n\nFixed in 2.4.1.")


def test_replies_nest():
    def comment(writer, text, replies=""):
        return f"""<div class="comment"><div class="entry">
        <a class="author" href="/user/{writer}">{writer}</a>
        <div class="comment-text"><p>{text}</p></div></div><div class="child">{replies}</div></div>"""

    markdown = read(comment("user1", FIRST, comment("user2", SECOND, comment("user3", THIRD))))
    assert headers(markdown) == ["## user1", "- **user2**", "  - **user3**"]
