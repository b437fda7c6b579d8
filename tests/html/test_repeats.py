import pytest

import forage
from forage.extraction import html
from forage.markdown.prints import line_prints
from tests.support.pages import AFTER, BEFORE, URL, markdown_of

SLOGAN = "The harbour has been the heart of the town since its first quay was built of local stone."


def story(subject, ending=f"<p>{SLOGAN}</p>"):
    paragraphs = "".join(f"<p>Part {n} on {subject}. {(BEFORE, AFTER)[n % 2]}</p>" for n in range(4))
    return (
        f"<html lang=en><title>{subject}</title><nav><a href=/>Home</a></nav>"
        f"<main><article><h1>{subject}</h1>{paragraphs}{ending}</article></main><footer>Imprint</footer>"
    )


def read(page, *others):
    template = tuple(line_prints(html.convert(other, url=URL).markdown) for other in others)
    return html.convert(page, url=URL, template=template).markdown


def test_a_passage_set_once_for_phones_and_once_for_desktops_comes_once():
    both = "".join(
        f'<div class="{size}"><h2>Harbour</h2><p>{SLOGAN}</p></div>' for size in ("wide", "narrow")
    )
    assert markdown_of(both) == f"## Harbour\n\n{SLOGAN}"


@pytest.mark.parametrize(
    "markup",
    [
        "<h2>Plan {n}</h2><ul><li>{text}</li><li>Room for {n} boats</li></ul>",
        "<h2>Option {n}</h2><p>{text}</p>",
        '<div class="{size}"><pre>{text}</pre></div>',
        '<div class="{size}"><table><tr><th>A<th>B<tr><td>1<td>{text}</table></div>',
        '<div class="{size}"><p>Warning: {text}</p></div>',
    ],
)
def test_what_is_meant_twice_or_must_not_be_lost_comes_twice(markup):
    both = "".join(markup.format(n=n, size=size, text=SLOGAN) for n, size in enumerate(("wide", "narrow")))
    assert markdown_of(both).count(SLOGAN) == 2


def test_a_passage_that_other_pages_of_the_site_have_goes():
    ending = f"<p>{SLOGAN.replace('harbour', '<a href=/h_(1)><em>harbour</em></a>')}</p>"
    alone = read(story("Ferries", ending))
    assert "first quay" in alone
    assert (
        read(story("Ferries", ending), story("Tides", ending), story("Cranes", ending))
        == (alone.rpartition("\n\n")[0])
    )


def test_another_version_of_the_page_is_no_template():
    newer = story("Ferries").replace("Part 2", "Section 2")
    assert read(newer, story("Ferries"), story("Ferries")) == read(newer)


@pytest.mark.parametrize(
    "ending",
    [
        f"<pre>{SLOGAN}</pre>",
        f"<table><tr><th>A<th>B<tr><td>1<td>{SLOGAN}</table>",
        f'<div class="admonition tip"><p>{SLOGAN}</p></div>',
        f"<p>Deprecated. {SLOGAN}</p>",
    ],
)
def test_code_tables_and_warnings_are_never_template(ending):
    assert SLOGAN in read(story("Ferries", ending), story("Tides", ending), story("Cranes", ending))


async def test_a_fetch_learns_the_template_and_reads_each_page_the_same_way_again(web, client):
    names = ("Ferries", "Tides", "Cranes")
    for name in names:
        web.reply(f"/{name}", story(name))
    pages = [await client.fetch(web.url(f"/{name}")) for name in names]
    assert (SLOGAN in pages[0].markdown, SLOGAN in pages[2].markdown) == (True, False)
    for name, page in zip(names, pages, strict=True):
        assert (await client.fetch(web.url(f"/{name}"), refresh=True)).id == page.id
    assert SLOGAN in (await client.fetch(web.url("/Cranes"), mode="full")).markdown
    assert SLOGAN in forage.extract(story("Cranes")).markdown


def test_what_only_one_other_page_quotes_is_no_template():
    others = [story("Index"), story("Tides", ""), story("Cranes", "")]
    assert SLOGAN in read(story("Ferries"), *others)
