"""Rebuilds the shipped model, and measures it by cross-validation grouped by domain."""

import argparse
import json
from pathlib import Path
from types import ModuleType
from typing import Any

from forage.extraction.html.documents import to_document
from forage.extraction.html.page import read_page
from forage.extraction.html.selection import model
from forage.extraction.html.selection.choosing import choose
from training.examples import FOLDS, fold_of, make_example
from training.reference import SHARED, load_scorer
from training.stacking import Trainer


def cross_validate(
    pages: list[dict[str, Any]], models: list[model.Model], scorer: ModuleType
) -> dict[str, Any]:
    """Scores the final Markdown of every page, each made by the model that never saw its domain."""
    folds = {page["body"]: fold_of(page) for page in pages}

    def convert(body: bytes, url: str, content_type: str) -> str:
        page = read_page(body, url, content_type)
        return to_document(page, choose(page, models[folds[body]])).markdown

    return dict(scorer.score_pages(pages, convert))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder with score.py and wcxb/")
    parser.add_argument("--output", type=Path, default=model.PATH, help="where to write the model")
    parser.add_argument(
        "--folds", type=Path, default=Path(".cache/folds"), help="where each fold's model is kept"
    )
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--no-validation", action="store_true", help="only write the model")
    step.add_argument("--rescore", action="store_true", help="train nothing; score with the kept fold models")
    options = parser.parse_args()

    scorer = load_scorer(options.shared)
    pages = list(scorer.load_pages(options.shared / "wcxb"))
    paths = [options.folds / f"{fold}.npz" for fold in range(FOLDS)]
    if not options.rescore:
        trainer = Trainer([example for page in pages if (example := make_example(page, scorer))])
        trainer.model().save(options.output)
        print(f"Wrote {options.output} ({options.output.stat().st_size:,} bytes).", flush=True)
        if options.no_validation:
            return
        options.folds.mkdir(parents=True, exist_ok=True)
        for fold, path in enumerate(paths):
            trainer.model(frozenset({fold})).save(path)
    elif not all(path.exists() for path in paths):
        parser.error(f"{options.folds} has no fold models; run `python -m training` first.")
    print(json.dumps(cross_validate(pages, [model.load(path) for path in paths], scorer)))


if __name__ == "__main__":
    main()
