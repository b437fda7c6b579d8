"""Remakes the documents here. Needs pandoc, LibreOffice, openpyxl, nbformat, Pillow and msoffcrypto-tool."""

import datetime
import subprocess
import tempfile
import zipfile
from pathlib import Path

import nbformat
import openpyxl
from msoffcrypto.format.ooxml import OOXMLFile
from nbformat import v4
from openpyxl.comments import Comment
from PIL import Image

HERE = Path(__file__).parent


def run(*command):
    subprocess.run(command, check=True, cwd=HERE, stdout=subprocess.DEVNULL)


def save_as(source, kind, name):
    with tempfile.TemporaryDirectory() as folder:
        run("soffice", "--headless", "--convert-to", kind, "--outdir", folder, source)
        (HERE / name).write_bytes(next(Path(folder).iterdir()).read_bytes())


def workbook(path):
    book = openpyxl.Workbook()
    costs = book.active
    costs.title = "Costs"
    for row in (
        ["Hosting costs, first quarter"],
        [],
        ["Item", "Due", "Amount", "Share", "Paid"],
        ["Disks | spare", datetime.date(2026, 1, 31), 1200.5, 0.25, True],
        [],
        ["Two\nlines", datetime.datetime(2026, 2, 1, 14, 30), 3, None, False],
        ["Total", None, "=SUM(C4:C6)"],
    ):
        costs.append(row)
    costs.merge_cells("A1:E1")
    costs["B4"].number_format = "d/m/yy"
    costs["D4"].number_format = "0%"
    hosts = book.create_sheet("Hosts")
    hosts["B2"], hosts["C2"], hosts["B3"], hosts["C3"] = "Host", "Serial", "alpha", "007"
    book.create_sheet("Unused")
    book.save(path)


def units(path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Units")
    rows = (["Item", "Zip", "Share", "Price", "Wait", "Sold"], ["Disks", 501, 0.12345, 1200.5, 12.5, 45000])
    formats = ("General", "00000", "0%", "[$€-407]#,##0.00", '0" ms"', '#,##0,"K"')
    for row, values in enumerate((*rows, ["Hosts", 10001, -0.07]), 3):
        for column, (value, code) in enumerate(zip(values, formats, strict=False), 2):
            sheet.cell(row, column, value).number_format = code
    sheet["B4"].hyperlink = "https://relay.example/disks?a=1&b=2#top"
    sheet["B5"].comment = Comment("Ask Ada & Bo\nfirst.", "Cy")
    sheet["A9"].comment = Comment("To be filled in.", "Cy")
    book.save(path)


def notebook(path):
    picture = {"image/png": "iVBORw0KGgo" * 400, "text/plain": "<Figure size 640x480 with 1 Axes>"}
    steps = "".join(f"step {n}: loss {1 / n:.4f}\n" for n in range(1, 300))
    fit = "# Not a heading\nmodel = fit(rows, steps=300)"
    cells = [
        v4.new_markdown_cell("# Fitting a line\n\n![plot](data:image/png;base64,iVBORw0KGgoAAAA=)"),
        v4.new_code_cell(fit, outputs=[v4.new_output("stream", text=f" 10%\r 50%\r100%\n{steps}")]),
        v4.new_markdown_cell("## Result\n\nThe residuals look even."),
        v4.new_code_cell("plot(model)", outputs=[v4.new_output("display_data", picture)]),
        v4.new_code_cell(
            "1 / 0", outputs=[v4.new_output("error", ename="ZeroDivisionError", evalue="by zero")]
        ),
    ]
    nbformat.write(v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}), path)


def without_thumbnail(path):
    with zipfile.ZipFile(path) as archive:
        members = [(info, archive.read(info)) for info in archive.infolist()]
    with zipfile.ZipFile(path, "w") as archive:
        for info, data in members:
            if "thumbnail" not in info.filename.lower():
                archive.writestr(info, data)


for kind in ("docx", "odt", "epub"):
    run("pandoc", "guide.md", "-o", f"guide.{kind}")
run("pandoc", "talk.md", "-o", "talk.pptx")
save_as("guide.odt", "docx", "guide-libreoffice.docx")
save_as("talk.pptx", "odp", "talk.odp")
with tempfile.TemporaryDirectory() as folder:
    workbook(f"{folder}/costs.xlsx")
    for kind in ("xlsx", "ods", "xls"):
        save_as(f"{folder}/costs.xlsx", kind, f"costs.{kind}")
    units(f"{folder}/units.xlsx")
    for kind in ("xlsx", "ods"):
        save_as(f"{folder}/units.xlsx", kind, f"units.{kind}")
notebook(HERE / "notebook.json")
with (HERE / "guide.docx").open("rb") as plain, (HERE / "locked.docx").open("wb") as locked:
    OOXMLFile(plain).encrypt("secret", locked)
save_as("talk.odp", "pdf", "talk.pdf")
with tempfile.TemporaryDirectory() as folder:
    run("soffice", "--headless", "--convert-to", "png", "--outdir", folder, "talk.odp")
    Image.open(f"{folder}/talk.png").convert("L").save(HERE / "scan.pdf", quality=50)
for name in ("talk.odp", "talk.pptx", "costs.ods", "units.ods", "guide.odt"):
    without_thumbnail(HERE / name)
