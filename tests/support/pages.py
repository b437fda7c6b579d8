"""A plain documentation page to put a piece of markup in."""

import forage

URL = "https://docs.example/guide/"
BEFORE = (
    "A job goes back on the queue when its worker fails, and it is tried again after a delay. The delay "
    "doubles with each attempt, so that a service that is already overloaded gets time to recover before the "
    "next request arrives. Both the first delay and the longest one can be changed in the settings of the "
    "queue."
)
AFTER = (
    "After the last attempt the job moves to a separate list, where it stays until somebody looks at it. "
    "Nothing is ever deleted without a record, and the list can be replayed once the fault has been fixed, "
    "either from the command line or from the dashboard."
)


def page_with(markup, head=""):
    return (
        f'<!doctype html><html lang="en"><title>Retries</title>{head}'
        '<nav><a href="/">Home</a> <a href="/blog">Blog</a></nav>'
        f"<main><article><h1>Retries</h1><p>{BEFORE}</p>{markup}<p>{AFTER}</p></article></main>"
        "<footer>Imprint</footer>"
    )


def markdown_of(markup, head=""):
    """What becomes of `markup` in the middle of the page."""
    markdown = forage.extract(page_with(markup, head), url=URL).markdown
    return markdown.removeprefix(f"# Retries\n\n{BEFORE}\n\n").removesuffix(AFTER).removesuffix("\n\n")
