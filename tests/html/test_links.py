"""Links can be followed from wherever a reader starts."""

import re

import forage
from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection.choosing import Selection
from tests.support.pages import AFTER, BEFORE, URL, markdown_of, page_with


def test_every_row_of_an_index_has_its_link():
    rows = "".join(f'<dt>term{n}, <a href="page{n % 3}.html">Page {n % 3}</a></dt>' for n in range(60))
    markdown = forage.extract(f"<html><h1>Index</h1><dl>{rows}</dl>", url=URL).markdown
    assert re.findall(r"term(\d+), \[Page \d\]\((\S+)\)", markdown) == [
        (str(n), f"{URL}page{n % 3}.html") for n in range(60)
    ]


def test_every_row_of_a_table_of_links_has_its_link():
    rows = "".join(f'<tr><td>term{n}<td><a href="page.html">The page</a>' for n in range(5))
    assert markdown_of(f"<table><tr><th>Term<th>See{rows}</table>").count(f"({URL}page.html)") == 5


def test_a_page_of_links_keeps_those_within_itself():
    rows = "".join(f'<li><a href="#t{n}">The term {n}</a></li>' for n in range(30))
    assert "- [The term 7](#t7)" in forage.extract(f"<html><ul>{rows}</ul>", url=URL, mode="full").markdown


def test_a_hash_route_leads_to_another_page():
    markup = (
        '<p>See <a href="#/install">the steps</a>, <a href="#limits">below</a> and <a href="#!">this</a>.</p>'
    )
    assert markdown_of(markup) == f"See [the steps]({URL}#/install), below and this."


def test_a_landing_page_keeps_the_list_that_it_introduces():
    items = "".join(
        f'<li><a href="{name}/">{name}</a></li>' for name in ("Install", "Themes", "Deploy", "CLI")
    )
    page = f"<html><main><h1>Guide</h1><p>{BEFORE}</p><p>{AFTER}</p><ul>{items}</ul></main>"
    assert f"- [Deploy]({URL}Deploy/)" in forage.extract(page, url=URL).markdown


MENU = "<nav><ul>" + "".join(f'<li><a href="/{n}">Item {n}</a></li>' for n in range(40)) + "</ul></nav>"


def test_the_whole_page_has_the_whole_menu():
    page = page_with("").replace("<main>", f"{MENU}<main>")
    assert "Item" not in forage.extract(page, url=URL).markdown
    assert forage.extract(page, url=URL, mode="full").markdown.count("[Item") == 40


def test_a_page_that_is_only_a_menu_keeps_all_of_it():
    assert forage.extract(f"<html>{MENU}", url=URL).markdown.count("[Item") == 40


def test_an_index_loses_no_row_that_was_not_chosen():
    rows = "".join(f'<li><a href="page{n}.html">The term {n}</a></li>' for n in range(60))
    side = '<div class="sidebar"><ul><li><a href="/about">About</a></li></ul></div>'
    page = read_page(f"<html><h1>Index</h1><ul>{rows}</ul>{side}", URL, None)
    markdown = to_document(page, Selection([index < 9 for index in range(62)], [])).markdown
    assert markdown.count("[The term") == 60 and "About" not in markdown
