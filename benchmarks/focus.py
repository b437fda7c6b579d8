"""How often focus finds the answer, beside plain truncation, and what it costs.

Run `python -m benchmarks.focus`; it needs the reference data in ../shared. The programmers' questions in
focus_questions.tsv are model-labelled. Only those marked "tuning" may guide a change to the ranking.
"""

import csv
import gzip
import json
import runpy
import statistics
import time
from dataclasses import replace
from pathlib import Path

import forage
from benchmarks.targets import verdict
from forage import Document
from forage.core import Snapshot
from forage.replies.calls import Calls
from forage.replies.pages import View, render_page

SHARED = Path(__file__).resolve().parents[2] / "shared"
SCORE = runpy.run_path(str(SHARED / "score.py"))
LONG_PAGE = 200_000
USUAL_BUDGET = 12_000


def focused(document: Document, question: str, budget: int) -> str:
    return "\n".join(passage.text for passage in forage.focus(document, question, budget))


def truncated(document: Document, question: str, budget: int) -> str:
    return document.markdown[:budget]


def reply(document: Document, question: str) -> str:
    """All that a model receives from a focused fetch."""
    snapshot = Snapshot("0" * 12, "https://docs.example/page", Path("/store/page.md"), 0.0, document, 7)
    return render_page(snapshot, View(focus=question), budget=USUAL_BUDGET, calls=Calls())


def holds(text: str, answer: str) -> bool:
    """By words alone, so that a change in the Markdown's punctuation does not matter."""
    got, wanted = (" ".join(SCORE["words"](SCORE["visible"](each))) for each in (text, answer))
    return f" {wanted} " in f" {got} "


def load_questions() -> tuple[list[dict[str, str]], dict[str, Document]]:
    with Path(__file__).with_name("focus_questions.tsv").open(encoding="utf-8") as file:
        questions = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    wanted = {question["page"] for question in questions}
    pages = {
        page["id"]: forage.extract(page["body"], url=page["url"], content_type=SCORE["UTF8_HTML"])
        for page in SCORE["load_pages"](SHARED / "wcxb")
        if page["id"] in wanted
    }
    return questions, pages


def report_documentation(questions: list[dict[str, str]], pages: dict[str, Document]) -> None:
    print("\nProgrammers' questions: share of answers found (target: 85% at 4,000)")
    print(f"{'':14}{'focus 2,000':>13}{'focus 4,000':>13}{'first 2,000':>13}{'first 4,000':>13}{'whole':>13}")
    ways = ((focused, 2000), (focused, 4000), (truncated, 2000), (truncated, 4000), (truncated, 10**9))
    for split in ("tuning", "held-out", "all"):
        asked = [question for question in questions if split in ("all", question["split"])]
        shares = [
            statistics.mean(holds(way(pages[q["page"]], q["question"], budget), q["answer"]) for q in asked)
            for way, budget in ways
        ]
        cells = "".join(f"{share:13.1%}" for share in shares)
        print(f"{split:10}{len(asked):4}{cells}  {verdict(shares[1] >= 0.85)}")


def report_replies(questions: list[dict[str, str]], pages: dict[str, Document]) -> None:
    replies = [reply(pages[q["page"]], q["question"]) for q in questions]
    found = statistics.mean(holds(text, q["answer"]) for text, q in zip(replies, questions, strict=True))
    sizes = sorted(map(len, replies))
    print(f"Whole replies at {USUAL_BUDGET:,}: {found:.1%} hold the answer")
    print(f"median {statistics.median(sizes):,.0f} characters, longest {sizes[-1]:,}")


def report_entries() -> None:
    print("\nEntries of real manuals")
    scores = SCORE["score_entries"](SHARED / "entries")
    for measure, target in {"own_name": 0.99, "no_stray_name": 1, "section": 0.98, "anchor": 0.98}.items():
        share = scores[measure]
        print(f"{measure:14} {share:6.1%} (target: {target:.0%})  {verdict(share >= target)}")
    size = scores["median_chars"]
    print(f"median reply   {size:,.0f} characters (target: 1,200)  {verdict(size <= 1200)}")


def long_manual() -> Document:
    """The first lines of Bash's manual, with their map."""
    whole = forage.extract(gzip.decompress((SHARED / "entries/html/bash.html.gz").read_bytes()))
    return replace(whole, markdown=whole.markdown[:LONG_PAGE])


def report_speed(questions: list[dict[str, str]], pages: dict[str, Document]) -> None:
    print(f"\nCPU for one focus on {LONG_PAGE:,} characters (target: under 50 ms)")
    asked = [question["question"] for question in questions]
    joined = "\n\n".join(page.markdown for page in pages.values())
    cases = {"with its map": (long_manual(), asked), "bare Markdown": (Document(joined[:LONG_PAGE]), asked)}
    for path in sorted((SHARED / "xquad").glob("xquad.*.json.gz")):
        articles = json.loads(gzip.decompress(path.read_bytes()))["data"]
        paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
        page = "\n\n".join(paragraph["context"] for paragraph in paragraphs * 4)
        cases[path.name.split(".")[1]] = (
            Document(page[:LONG_PAGE]),
            [paragraph["qas"][0]["question"] for paragraph in paragraphs],
        )
    for name, (document, asked) in cases.items():
        costs = []
        for question in asked[:60]:
            start = time.process_time()
            forage.focus(document, question)
            costs.append(1000 * (time.process_time() - start))
        median = statistics.median(costs)
        print(f"{name:14} median {median:5.1f} ms, worst {max(costs):5.1f} ms  {verdict(median < 50)}")


def main() -> None:
    print("XQuAD: share of answers within 2,000 characters (target: 93% in each language)")
    ways = (SCORE["forage_focus"], lambda markdown, question, budget: markdown[:budget])
    ours, theirs = (SCORE["score_focus"](SHARED / "xquad", way) for way in ways)
    for name in sorted(ours.keys() - {"worst"}):
        shares = f"focus {ours[name]:6.1%}, first 2,000 {theirs[name]:5.1%}"
        print(f"{name:14} {shares}  {verdict(ours[name] >= 0.93)}")
    questions, pages = load_questions()
    report_documentation(questions, pages)
    report_replies(questions, pages)
    report_entries()
    report_speed(questions, pages)


if __name__ == "__main__":
    main()
