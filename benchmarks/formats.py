"""Office files, EPUB, notebooks, OpenAPI and long PDFs: `python -m benchmarks.formats [FILE...]`.

Words and cells are checked against LibreOffice (pandoc for EPUB), and CPU is taken beside MarkItDown.
Without files, the documents are made by pandoc and LibreOffice from this project's manual. A `.json` file
is taken as a large OpenAPI description; otherwise GitHub's is fetched with npm.
"""

import csv
import datetime
import io
import json
import os
import random
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import openpyxl
import psutil
from markitdown import MarkItDown, StreamInfo

import forage
from benchmarks.targets import verdict
from forage import dom
from tests.media.pdfs import column, pdf, prose, text
from tests.support.web import Web

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOK = ROOT / "tests/formats/files/notebook.json"
SHEETS = (".xlsx", ".ods", ".xls")
PEER_READS = (".docx", ".pptx", ".xlsx", ".epub")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def save_as(kind: str, folder: Path, *files: Path) -> None:
    if files:
        run("soffice", "--headless", "--convert-to", kind, "--outdir", folder, *files)


def made_files(folder: Path) -> list[Path]:
    manual = sorted((ROOT / "docs").glob("*.md"))
    for kind in ("docx", "odt", "epub", "pptx"):
        run("pandoc", "-f", "gfm", *manual, "-M", "title=Manual", "-o", folder / f"manual.{kind}")
    book, chance = openpyxl.Workbook(), random.Random(1)
    book.active.append(["Order", "Day", "Item", "Count", "Price"])
    for number in range(5000):
        day = datetime.date(2026, 1, 1) + datetime.timedelta(number % 365)
        book.active.append(
            [number, day, " ".join(prose(number, 1).split()[:4]), chance.randrange(99), number / 4]
        )
    book.save(folder / "orders.xlsx")
    save_as("ods", folder, folder / "orders.xlsx")
    save_as("odp", folder, folder / "manual.pptx")
    return sorted(folder.iterdir())


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def reference(file: Path, folder: Path) -> tuple[str, list[list[str]]]:
    """The other program's text, and the rows of its tables."""
    if file.suffix in SHEETS:
        # Every sheet, as UTF-8, with values rather than their display formats.
        save_as(
            "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,false,false,false,false,-1", folder, file
        )
        rows = [row for sheet in folder.glob("*.csv") for row in csv.reader(io.StringIO(sheet.read_text()))]
        return "\n".join(" ".join(row) for row in rows), rows
    if file.suffix in (".pptx", ".odp"):
        save_as("fodp", folder, file)
        pages = "".join(re.findall(r"(?s)<draw:page .*?</draw:page>", next(folder.iterdir()).read_text()))
        pages = re.sub(
            r"(?s)<(office:(?:binary-data|meta|settings)|text:page-number|svg:\w+)>.*?</\1>", "", pages
        )
        pages = re.sub(r"<text:(?:s|tab|line-break)\b[^>]*>|</text:p>", " ", pages)
        markup = re.sub("table:table-cell", "td", re.sub("table:table-row", "tr", pages))
        markup = re.sub(r"<td[^>]*/>", "<td></td>", re.sub(r"table:table(?=[ >])", "table", markup))
    elif file.suffix == ".epub":
        markup = run("pandoc", file, "-t", "html", "--wrap=none")
    else:
        save_as("html:HTML (StarWriter):UTF8", folder, file)
        markup = next(folder.glob("*.html")).read_text().partition("<body")[2].partition(">")[2]
    page = dom.parse(re.sub(r"<(?=/?(?:p|br|li|td|th|h\d|su[pb])\b)", " <", markup))
    rows = [[cell.text for cell in row.select("td, th")] for row in page.select("tr")]
    return page.text, rows


def cells(row: list[str]) -> tuple[str, ...]:
    """Empty columns are not shown, so a cell's place is its order among the filled ones of its row."""
    return tuple(filter(None, ("".join(words(cell)) for cell in row)))


def fidelity(file: Path) -> tuple[int, int, int, int]:
    """Words kept, words, table rows with every cell in place, table rows."""
    with tempfile.TemporaryDirectory() as folder:
        expected, rows = reference(file, Path(folder))
    markdown = re.sub(r"\]\([^()\s]*\)|\*\*|~~", "", forage.extract(file.read_bytes()).markdown)
    markdown = markdown.replace("<br>", " ")
    wanted = Counter(words(expected))
    ours = {cells(re.split(r"(?<!\\)\|", line)) for line in markdown.split("\n") if line.startswith("|")}
    rows = [row for row in rows if len(cells(row)) > 1]
    kept = wanted & Counter(words(markdown))
    return kept.total(), wanted.total(), sum(cells(row) in ours for row in rows), len(rows)


def cpu(work: Callable[[], object]) -> float:
    """The best of three, so that neither side pays for its imports."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def documents(files: list[Path]) -> None:
    peer, totals, ours, theirs = MarkItDown(), [0, 0, 0, 0], 0.0, 0.0
    for file in files:
        counts, data = fidelity(file), file.read_bytes()
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        line = "{}: {} of {} words, {} of {} rows".format(file.name, *counts)
        if file.suffix in PEER_READS:
            kind = StreamInfo(extension=file.suffix)
            own = cpu(lambda data=data: forage.extract(data))
            other = cpu(lambda data=data, kind=kind: peer.convert_stream(io.BytesIO(data), stream_info=kind))
            ours, theirs = ours + own, theirs + other
            line += f", CPU {own:.3f} s beside {other:.3f} s ({own / other:.2f})"
        print(line)
    report("Words kept", totals[0] / totals[1], at_least=0.99)
    report("Table rows with every cell in place", totals[2] / max(1, totals[3]), at_least=1)
    report("CPU beside MarkItDown", ours / theirs, at_most=0.33)


def notebook(file: Path) -> float:
    own = 0
    for cell in json.loads(file.read_text())["cells"]:
        outputs = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.get("outputs", ()))
        own += sum(len("".join(piece)) for piece in (cell["source"], *outputs))
    return len(forage.extract(file.read_bytes()).markdown) / own


def command(folder: Path, *arguments: str) -> tuple[str, float, int]:
    """A command's output, its seconds, and the most memory that it and its children held at once."""
    config = folder / "config.toml"
    offline = 'fetch.remote_readers = []\nnetwork.allow_private = ["127.0.0.1/32"]'
    config.write_text(f'{offline}\nstore.dir = "{folder.as_posix()}/store"')
    start, peak, environment = time.perf_counter(), 0, {**os.environ, "FORAGE_CONFIG": str(config)}
    with (folder / "reply").open("w") as reply:
        process = psutil.Popen([sys.executable, "-m", "forage", *arguments], stdout=reply, env=environment)
        while process.poll() is None:
            try:
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
            except psutil.Error:
                continue
            time.sleep(0.02)
    return (folder / "reply").read_text(), time.perf_counter() - start, peak


def github_description(folder: Path) -> bytes:
    packed = run("npm", "pack", "--silent", "--pack-destination", folder, "@octokit/openapi").strip()
    with tarfile.open(folder / packed) as archive:
        return archive.extractfile("package/generated/api.github.com.json").read()


def openapi(data: bytes, folder: Path, web: Web) -> None:
    document = forage.extract(data)
    lines = document.markdown.split("\n")
    operations = [part for part in document.parts if part.kind == "entry" and " /" in part.title]
    sizes = {part.anchors[0]: len("\n".join(lines[part.start - 1 : part.end])) for part in operations}
    middle = sorted(sizes, key=sizes.get)[len(sizes) // 2]
    short = sum(size < 6000 for size in sizes.values())
    print(f"{len(data):,} bytes; {short} of {len(sizes)} operations take under 6,000 characters")
    url = web.reply("/openapi.json", data, type="application/json")
    reply, seconds, peak = command(folder, "fetch", f"{url}#{middle}", "--max-chars", "12000")
    assert middle in reply
    report(f"Characters for the median operation, in {seconds:.1f} s", len(reply), at_most=6000)
    report("Its memory, MB", peak / 1e6, at_most=500)


def long_pdf(folder: Path, web: Web) -> None:
    pages = [column(54, 80, prose(n, 14)) + column(318, 80, prose(-n, 14)) for n in range(1, 1000)]
    url = web.reply("/long.pdf", pdf([*pages, text(72, 300, "The quokka keeps the spare key.")]), type=None)
    reply, seconds, peak = command(folder, "fetch", url, "--focus", "who keeps the spare key")
    assert "quokka" in reply
    report(f"Seconds to the last of 1,000 pages, at {peak / 1e6:.0f} MB", seconds, at_most=30)


FIGURES: list[bool] = []


def report(name: str, value: float, *, at_least: float = 0, at_most: float = float("inf")) -> None:
    FIGURES.append(at_least <= value <= at_most)
    print(f"{name}: {value:,.4g} ({verdict(FIGURES[-1])}, target {at_least or at_most})")


def main() -> None:
    given = [Path(name) for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name, Web() as web:
        folder = Path(name)
        if (
            files := [f for f in given if f.suffix not in (".json", ".ipynb")]
            if given
            else made_files(folder)
        ):
            documents(files)
        if books := [f for f in given if f.suffix == ".ipynb"] if given else [NOTEBOOK]:
            report(
                f"Of {len(books)} notebooks, the largest beside its text",
                max(map(notebook, books)),
                at_most=1.2,
            )
        for file in (file for file in given if file.suffix == ".json"):
            openapi(file.read_bytes(), folder, web)
        if not given:
            openapi(github_description(folder), folder, web)
            long_pdf(folder, web)
    sys.exit(not all(FIGURES))


if __name__ == "__main__":
    main()
