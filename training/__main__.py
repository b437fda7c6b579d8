"""Rebuilds the shipped model, and measures it by cross-validation grouped by domain."""

import argparse
import json
from pathlib import Path

from forage.extraction.html.selection import model
from training.examples import make_example
from training.folds import FOLD_MODELS, held_out_converter
from training.reference import SHARED, load_scorer
from training.stacking import Trainer


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder with score.py and wcxb/")
    parser.add_argument("--output", type=Path, default=model.PATH, help="where to write the model")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--no-validation", action="store_true", help="only write the model")
    step.add_argument("--rescore", action="store_true", help="train nothing; score with the kept fold models")
    options = parser.parse_args()

    scorer = load_scorer(options.shared)
    pages = list(scorer.load_pages(options.shared / "wcxb"))
    if not options.rescore:
        trainer = Trainer([example for page in pages if (example := make_example(page, scorer))])
        trainer.model().save(options.output)
        print(f"Wrote {options.output} ({options.output.stat().st_size:,} bytes).", flush=True)
        if options.no_validation:
            return
        for fold, path in enumerate(FOLD_MODELS):
            path.parent.mkdir(parents=True, exist_ok=True)
            trainer.model(frozenset({fold})).save(path)
    elif not all(path.exists() for path in FOLD_MODELS):
        parser.error("There are no fold models; run `python -m training` first.")
    print(json.dumps(scorer.score_pages(pages, held_out_converter(pages))))


if __name__ == "__main__":
    main()
