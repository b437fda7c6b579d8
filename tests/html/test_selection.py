import json
from html import escape
from itertools import islice
from statistics import mean

import numpy as np
import pytest

import forage
from forage.extraction.html.page import read_page
from forage.extraction.html.selection import model, words
from forage.extraction.html.selection.choosing import choose
from tests.support.pages import AFTER, BEFORE, page_with
from training.reference import load_scorer

PROSE = {
    "zh": "任务失败后会重新回到队列中，并在一段延迟之后再次尝试。每次尝试的延迟都会加倍。",
    "ja": "失敗したジョブはキューに戻され、再び実行されます。待ち時間は毎回二倍になります。",
    "ru": "Задание возвращается в очередь после сбоя и запускается снова. Задержка каждый раз растёт. ",
}
MENU = {"zh": "产品中心", "ja": "製品情報", "ru": "Продукция"}


class Fixed:
    """A model that gives the chances it is told to."""

    def __init__(self, chances):
        self.chances = lambda measures: np.array(chances(measures.text.count))


@pytest.mark.parametrize("language", PROSE)
def test_content_is_found_with_no_english_word_or_landmark(language):
    def links(first):
        items = (f'<li><a href="/{n}">{MENU[language]} {n}</a></li>' for n in range(first, first + 12))
        return f"<div><ul>{''.join(items)}</ul></div>"

    paragraphs = [f"{n}. {PROSE[language] * 3}".strip() for n in range(6)]
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    markdown = forage.extract(f"<html>{links(0)}<div><h1>Lark</h1>{body}</div>{links(12)}").markdown
    assert markdown == "\n\n".join(["# Lark", *paragraphs])


def test_a_short_page_is_returned_whole():
    page = "<html><nav><a href='/'>Home</a></nav><p>Moved to the new manual.</p><footer>2024</footer>"
    assert forage.extract(page, url="https://a.example/b").markdown == (
        "[Home](https://a.example/)\n\nMoved to the new manual.\n\n2024"
    )


def test_dropping_much_text_is_said_and_full_mode_returns_it():
    aside = "".join(f"<p>Notice {n}: {AFTER}</p>" for n in range(12))
    page = page_with(f"<p>{BEFORE}</p>" * 3) + f'<footer class="cookie-consent legal">{aside}</footer>'
    document = forage.extract(page)
    assert "Notice 3" not in document.markdown
    assert "mode: full" in document.notes[0]
    assert "Notice 3" in forage.extract(page, mode="full").markdown


def test_a_long_document_keeps_its_last_chapters():
    def chapter(n):
        return f"<section><h2>Release {n}</h2><ul>{f'<li><p>Fix {n}: {BEFORE}</p></li>' * 5}</ul></section>"

    page = read_page(f"<main>{''.join(map(chapter, range(100)))}</main>", None, "text/html")
    doubting = Fixed(lambda count: [0.9] * (count - 30) + [0.05] * 30)
    assert all(choose(page, doubting).keep)


@pytest.mark.parametrize(
    ("heading", "is_kept"),
    [("<h1>sort</h1>", True), ("<h1><a href='/'>Lark</a></h1>", False), ("<nav><h1>Lark</h1></nav>", False)],
)
def test_a_title_stays_above_a_long_menu_but_a_site_name_does_not(heading, is_kept):
    menu = "".join(f"<div><a href='/{n}'>Topic {n}</a></div>" for n in range(60))
    page = read_page(f"{heading}<div>{menu}</div><div>{f'<p>{BEFORE}</p>' * 9}</div>", None, "text/html")
    sure = Fixed(lambda count: [0.01] * (count - 9) + [0.99] * 9)
    assert choose(page, sure).keep[:61] == [is_kept] + [False] * 60


def test_a_list_between_two_paragraphs_of_one_text_belongs_to_it():
    items = "<ol><li>Drain<ul><li>Twice</li></ul></li><li><p>Stop</p></li></ol>"
    page = read_page(page_with(f"<p>{BEFORE}</p>{items}"), None, "text/html")
    doubting = Fixed(lambda count: [0.01, 0.9, 0.99, 0.99, 0.2, 0.2, 0.2, 0.99, 0.01])
    assert choose(page, doubting).keep == [False, *[True] * 7, False]


def test_a_page_unlike_any_that_the_model_knows_loses_only_its_menus():
    notes = "".join(f"<div>{n}: {BEFORE}</div>" for n in range(40))
    page = read_page(f"<nav><a href='/'>Home</a></nav>{notes}", None, "text/html")
    lost = Fixed(lambda count: [0.01 * (index % 3) for index in range(count)])
    assert choose(page, lost).keep == [False] + [True] * 40


def test_a_manual_loses_no_step_between_its_listings():
    steps = "".join(
        f"<h2>Step {n}</h2><div>Then run:</div><pre>lark step {n}</pre><p>Done.</p>" for n in range(6)
    )
    markdown = forage.extract(page_with(steps)).markdown
    assert (markdown.count("Then run:"), markdown.count("Done."), markdown.count("## Step")) == (6, 6, 6)


def shell(carrier):
    return f'<html><title>Retries</title><div id="root"></div>{carrier}<script src="/app.js"></script>'


def flight(*rows):
    return "".join(f"<script>self.__next_f.push({json.dumps([1, row + chr(10)])})</script>" for row in rows)


TWICE_ENCODED = {"topic": json.dumps({"posts": [{"cooked": f"<p>{BEFORE}</p>"}]})}
CARRIERS = {
    "noscript": f"<noscript><p>{BEFORE}</p></noscript>",
    "JSON-LD": f'<script type="application/ld+json">{json.dumps({"articleBody": BEFORE})}</script>',
    "page props": f'<script type="application/json">{json.dumps({"page": {"markdown": BEFORE}})}</script>',
    "an attribute": f'<div hidden data-preloaded="{escape(json.dumps(TWICE_ENCODED))}"></div>',
    "server components": flight("0:" + json.dumps(["$", "p", None, {"children": BEFORE}])),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_content_outside_the_visible_tree_is_recovered(carrier):
    assert forage.extract(shell(CARRIERS[carrier])).markdown == BEFORE


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (shell(""), "script shell"),
        (shell("<noscript>You need to enable JavaScript to run this app.</noscript>"), "script shell"),
        (shell("<p>Loading…</p>"), "script shell"),
        (shell("<h1>{{page.title}}</h1><p>{{page.body}}</p>"), "script shell"),
        (shell("<div>Loading</div><div>An error has occurred. <a href=''>Reload</a></div>"), "script shell"),
        (f'<html><meta name="description" content="{AFTER}"><a href="/shop">Shop</a>', "script shell"),
        ("<html><title>Sign in</title><form><input type=password></form>", "login form"),
        ("<html><h1>Wait while your request is being verified</h1><script>go()</script>", "bot check"),
        ("<html><h2>环境异常</h2><p>完成验证后即可继续访问。</p><script>go()</script>", "bot check"),
        ("<html><title>Just a moment...</title><p>Checking your browser</p>", "Cloudflare"),
        ('<html><div id="px-captcha"></div><p>Press and hold</p>', "PerimeterX"),
        ("<html><title>Access Denied</title><p>Reference #18.2d351ab8</p>", "Akamai"),
        ('<html><form><div class="h-captcha"></div></form><p>Einen Moment</p>', "CAPTCHA"),
    ],
)
def test_a_shell_or_wall_is_never_content(page, said):
    with pytest.raises(forage.ForageError, match=said) as caught:
        forage.extract(page)
    assert caught.value.kind == "blocked"


def test_a_rate_limit_inside_a_page_is_a_quota_error():
    with pytest.raises(forage.ForageError) as caught:
        forage.extract("<html><title>Too Many Requests</title><p>Please wait a few minutes.</p>")
    assert caught.value.kind == "quota"


@pytest.mark.parametrize(
    "body",
    [
        '<h1>Contact</h1><p>Write to us.</p><form><div class="g-recaptcha"></div></form>',
        "<h1>How to enable JavaScript</h1><p>Write to us.</p>",
        "<h1>Loading data</h1><p>Write to us.</p>",
    ],
)
def test_a_short_page_that_resembles_a_wall_is_read(body):
    assert "Write to us." in forage.extract(f"<html>{body}<script src='/a.js'></script>").markdown


def test_an_article_that_waits_hidden_for_a_script_is_read_with_a_note():
    article = f'<div style="visibility:hidden"><p>{BEFORE}</p><p>{AFTER}</p></div>'
    document = forage.extract(f"<html><h1>Retries</h1>{article}<script src='/a.js'></script>")
    assert AFTER in document.markdown
    assert "hides this text" in document.notes[0]


def test_a_directory_listing_keeps_its_links():
    page = '<html><h1>Index of /pub</h1><hr><pre><a href="lark-1.0-linux.tgz">lark-1..&gt;</a> 1234\n</pre>'
    markdown = forage.extract(page, url="https://files.example/pub/").markdown
    assert "(https://files.example/pub/lark-1.0-linux.tgz) 1234" in markdown


def test_a_self_closed_script_does_not_swallow_xhtml():
    page = f'<html><head><script src="a.js"/></head><body><p>{BEFORE}</p></body></html>'
    assert forage.extract(page, content_type="application/xhtml+xml").markdown == BEFORE


@pytest.mark.parametrize(
    ("source", "url", "content_type"),
    [
        ('<div align="center">Lark</div>\n\n# Use\n\n```py\nif a<b: c()\n```\n', None, None),
        ("<script>\n let a = 1\n</script>\n<p>{a}</p>\n", "https://a.example/App.svelte?raw", None),
        ("#include <stdio.h>\nint main() {\n    return 0;\n}\n", None, "text/html"),
        ("WEBVTT is a format.\n", None, "text/markdown"),
    ],
)
def test_source_that_resembles_another_format_passes_through(source, url, content_type):
    assert forage.extract(source, url, content_type).markdown == source


def test_an_article_about_walls_is_not_one():
    words = (
        '<p>The page says "Just a moment..." and "Verify you are human".</p><div class="g-recaptcha"></div>'
    )
    assert "Verify you are human" in forage.extract(page_with(words)).markdown


def test_the_model_is_small_plain_data():
    assert model.PATH.stat().st_size < 2_000_000
    with np.load(model.PATH, allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays} <= set("iuf")


def test_real_documentation_keeps_its_text_and_code(shared):
    """A guard against damage, not a measure of quality: the model has seen these pages."""
    scorer = load_scorer(shared)
    pages = (page for page in scorer.load_pages(shared / "wcxb") if page["type"] == "documentation")
    scores, listings = [], []
    for page in islice(pages, 80):
        markdown = scorer.forage_convert(page["body"], page["url"], scorer.UTF8_HTML)
        scores.append(scorer.word_f1(markdown, page["main_content"]))
        listings += scorer.code_kept(page["body"].decode(errors="replace"), markdown, page["main_content"])
    assert mean(scores) > 0.93
    assert mean(listings) > 0.93  # Most of the rest are faults of the reference, such as line numbers.


@pytest.mark.parametrize(
    ("teaser", "lang"),
    [("Lesen Sie auch", "de"), ("Lea también", "es"), ("Czytaj także", "pl"), ("Lees ook", "nl")],
)
def test_a_teaser_inside_a_story_goes_in_any_language(teaser, lang):
    story = [f"<p>{n}. {(BEFORE, AFTER)[n % 2]}</p>" for n in range(8)]
    story.insert(
        4, f'<p><b>{teaser}:</b> <a href="/2024/05/ferry-prices-rise">Ferry prices rise in May</a></p>'
    )
    page = (
        f'<html lang="{lang}"><meta property="article:published_time" content="2024-05-02">'
        f"<nav><a href=/>Start</a></nav><article><h1>Retries</h1>{''.join(story)}</article>"
    )
    markdown = forage.extract(page, url="https://news.example/2024/05/retries").markdown
    assert (teaser in markdown, markdown.count(BEFORE), markdown.count(AFTER)) == (False, 4, 4)


def test_a_warning_after_the_last_paragraph_stays():
    warning = '<div class="alert alert-warning"><a href="/backup">Back up</a> first.</div></article>'
    assert "first." in forage.extract(page_with("").replace("</article>", warning)).markdown


def test_words_are_cut_alike_whatever_their_case_ending_or_script():
    def keys(text, **options):
        return words.cut([text], **options).key.tolist()

    assert keys("KOMMENTARE, Статья 2024") == keys("Kommentar статья 1999")
    assert keys("relatedPosts2 js-share_bar", names=True) == keys("related posts js share bar")
    assert words.cut(["", "相关 a", "😀\ud800", "©x"]).count.tolist() == [0, 3, 0, 2]
