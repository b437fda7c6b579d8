"""What the reference scorer does not measure: manuals, and the gain from knowing a site's other pages."""

from collections import defaultdict
from contextlib import suppress
from statistics import mean
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from forage.core.errors import ForageError
from forage.extraction.html.completion import completed
from forage.extraction.html.page import read_page
from forage.extraction.html.selection import model
from forage.extraction.html.selection.choosing import choose
from forage.markdown.prints import line_prints
from training.folds import FOLD_MODELS, fold_of, held_out_converter
from training.labels import by_markup

_OTHER_PAGES = 8


def score_manuals(pages: list[dict[str, Any]]) -> dict[str, float]:
    """By characters, each page read by the model that never saw its generator."""
    recall, precision = [], []
    for page in pages:
        read = read_page(page["body"], page["url"], "text/html")
        selection = choose(read, model.load(FOLD_MODELS[fold_of(page)]))
        keep = np.array(completed(read, selection.keep, is_thread=bool(selection.posts)))
        size = np.array([len(block.text) for block in read.layout.blocks])
        wanted = size * by_markup(read.layout, page["manual"])
        if wanted.any():
            recall.append(wanted[keep].sum() / wanted.sum())
            precision.append(wanted[keep].sum() / size[keep].sum())
    return {"precision": round(mean(precision), 4), "recall": round(mean(recall), 4), "pages": len(recall)}


def score_templates(pages: list[dict[str, Any]], scorer: ModuleType) -> dict[str, float]:
    """The pages that have another from their host, read without and with the template of the others."""
    convert, hosts = held_out_converter(pages), defaultdict(list)
    for page in pages:
        if page["url"]:
            hosts[urlsplit(page["url"]).hostname].append(page)
    alone, together = [], []
    for site in (site for site in hosts.values() if len(site) > 1):
        read = []
        for page in site:
            with suppress(ForageError):
                markdown = convert(page["body"], page["url"], scorer.UTF8_HTML)
                read.append((page, markdown, line_prints(markdown)))
        for page, markdown, _ in read:
            template = tuple(prints for other, _, prints in read if other is not page)[:_OTHER_PAGES]
            cleaned = convert(page["body"], page["url"], scorer.UTF8_HTML, template)
            alone.append(scorer.word_f1(markdown, page["main_content"] or ""))
            together.append(scorer.word_f1(cleaned, page["main_content"] or ""))
    gains = np.array(together) - alone
    return {
        "pages": len(gains),
        "f1_alone": round(mean(alone), 4),
        "f1": round(mean(together), 4),
        "better": int((gains > 0.005).sum()),
        "worse": int((gains < -0.005).sum()),
    }
