"""Rebuilds the shipped model, and measures it by cross-validation grouped by domain."""

import argparse
import gc
import json
from pathlib import Path
from types import ModuleType
from typing import Any

from forage.extraction.html.selection import model
from training import folds
from training.manuals import MANUALS, load_manuals
from training.reference import SHARED, load_scorer
from training.validation import score_manuals, score_templates


def train(pages: list[dict[str, Any]], scorer: ModuleType, output: Path, *, with_folds: bool) -> None:
    from training.examples import make_example
    from training.stacking import Trainer

    source = folds.source_hash()
    trainer = Trainer([example for page in pages if (example := make_example(page, scorer))])
    trainer.model().save(output)
    print(f"Wrote {output} ({output.stat().st_size:,} bytes).", flush=True)
    if with_folds:
        folds.stamp_folds("")
        for fold, path in enumerate(folds.FOLD_MODELS):
            trainer.model(frozenset({fold})).save(path)
        folds.stamp_folds(source)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED, help="the folder with score.py and the pages")
    parser.add_argument("--manuals", type=Path, default=MANUALS, help="the folder with Debian's manuals")
    parser.add_argument("--output", type=Path, default=model.PATH, help="where to write the model")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--no-validation", action="store_true", help="only write the model")
    step.add_argument("--rescore", action="store_true", help="train nothing; score with the kept fold models")
    options = parser.parse_args()
    gc.set_threshold(100_000)

    scorer = load_scorer(options.shared)
    wcxb, segments = (list(scorer.load_pages(options.shared / name)) for name in ("wcxb", "segments"))
    manuals = list(load_manuals(options.manuals))
    if not options.rescore:
        train(wcxb + segments + manuals, scorer, options.output, with_folds=not options.no_validation)
        if options.no_validation:
            return
    elif not all(path.exists() for path in folds.FOLD_MODELS):
        parser.error("There are no fold models; run `python -m training` first.")
    elif not folds.folds_are_current():
        print("The fold models were trained by other code, so this holds only if just the rules changed.")
    print("wcxb", json.dumps(scorer.score_pages(wcxb, folds.held_out_converter(wcxb))))
    print("segments", json.dumps(scorer.score_segments(segments, folds.held_out_converter(segments))))
    print("manuals", json.dumps(score_manuals(manuals)))
    print("templates", json.dumps(score_templates(wcxb, scorer)))


if __name__ == "__main__":
    main()
