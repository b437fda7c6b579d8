"""Choosing a page's main content, and saying when the choice is in doubt."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from forage.extraction.html.page import Page, own_size
from forage.extraction.html.selection.repeats import drop_second_copies, drop_template
from forage.extraction.html.selection.structure import Choice
from forage.extraction.html.threads import Post, find_posts
from forage.markdown.prints import Template

if TYPE_CHECKING:
    from forage.extraction.html.selection.model import Model

# Up to this much text a page is returned whole; up to the next, whole but for its menus and footer.
_TINY, _SHORT = 200, 500
MOST_SCORED_BLOCKS = 30_000
# Below the first the model has found nothing that it knows as content, and its choice would be chance.
_LOST, _UNSURE = 0.3, 0.7
_MUCH_PROSE = 1500
_OFFER = "For the whole page, ask again with `mode: full`."


@dataclass(frozen=True)
class Selection:
    keep: list[bool]
    posts: list[Post]
    notes: tuple[str, ...] = ()


def choose(page: Page, model: "Model | None" = None, template: Template = ()) -> Selection:
    layout = page.layout
    unmarked = [not flag for flag in page.chrome]
    size = own_size(layout, page.chrome, _SHORT)
    if not size or own_size(layout, [False] * len(unmarked), _TINY) < _TINY:
        return Selection([True] * len(unmarked), [])
    if (size < _SHORT and sum(unmarked) < 30) or len(unmarked) == 1:
        return Selection(unmarked, [], _notes(page, unmarked, 1))
    if len(unmarked) > MOST_SCORED_BLOCKS:
        return Selection(
            unmarked, [], ("The page is very long, so only its menus and footer were left out.",)
        )

    from forage.extraction.html.selection.scoring import judge

    verdict = judge(page, model)
    if verdict.confidence < _LOST:
        return Selection(unmarked, [], _notes(page, unmarked, verdict.confidence))
    choice = Choice(layout, verdict.keep, verdict.chances, page.chrome)
    choice.drop_site_footer()
    posts = choice.follow_thread(find_posts(page.layout))
    choice.keep_listings()
    choice.close_gaps()
    if not page.metadata.date:
        choice.keep_captions()
    choice.keep_twins()
    choice.keep_long_text()
    choice.keep_units_whole()
    choice.keep_notes()
    if not posts:
        drop_second_copies(choice)
        if template:
            drop_template(choice, template)
    choice.keep_headings()
    return Selection(choice.keep, posts, _notes(page, choice.keep, verdict.confidence))


def _notes(page: Page, keep: list[bool], confidence: float) -> tuple[str, ...]:
    kept = dropped = doubtful = 0
    for block, flag, in_chrome in zip(page.layout.blocks, keep, page.chrome, strict=True):
        unlinked = len(block.text) - block.linked
        if flag:
            kept += len(block.text)
        else:
            dropped += unlinked if unlinked > 80 else 0
            doubtful += 0 if in_chrome else unlinked
    if dropped > _MUCH_PROSE and 2 * dropped > kept:
        return (f"About {round(dropped, -2):,} characters were left out as not the main content. {_OFFER}",)
    if confidence < _UNSURE and 10 * doubtful > kept:
        return (f"It is unclear which part of this page is its main content. {_OFFER}",)
    return ()
