"""Small PDFs with text at chosen places, in the standard fonts."""

import random
import textwrap
import zlib

FONTS = {"body": "Times-Roman", "bold": "Times-Bold", "code": "Courier"}
_WORDS = (
    "the a of and to in that with for request socket buffer reader stream deadline parser worker cache "
    "returns keeps sends closes opens follows counts every each first later small whole private shared "
    "address header message failure process document column paragraph without between before after"
)


def text(x, y, words, font="body", size=10):
    """`y` runs down from the top of a letter-sized page."""
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"


def lines(x, y, rows, font="body", size=10):
    return "".join(text(x, y + 12 * index, row, font, size) for index, row in enumerate(rows) if row)


def prose(seed, sentences):
    chance = random.Random(seed)
    made = (" ".join(chance.choices(_WORDS.split(), k=chance.randint(8, 18))) for _ in range(sentences))
    return " ".join(f"{sentence.capitalize()}." for sentence in made)


def column(x, y, words, width=54):
    return lines(x, y, textwrap.wrap(words, width))


def table(xs, y, rows):
    return "".join(
        text(x, y + 14 * index, cell)
        for index, row in enumerate(rows)
        for x, cell in zip(xs, row, strict=True)
    )


def pdf(pages, catalog=""):
    fonts = " ".join(
        f"/{name} <</Type/Font/Subtype/Type1/BaseFont/{face}/Encoding/WinAnsiEncoding>>"
        for name, face in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode(),
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 612 792]>>".encode(),
        f"<</Font <<{fonts}>>>>".encode(),
    ]
    for content in pages:
        packed = zlib.compress(content.encode("cp1252"))
        objects.append(b"<</Type/Page/Parent 2 0 R/Resources 3 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed))
    out, offsets = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(len(out))
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    start, size = len(out), len(objects) + 1
    out += b"xref\n0 %d\n0000000000 65535 f \n" % size
    out += b"".join(b"%010d 00000 n \n" % offset for offset in offsets)
    return bytes(out + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, start))


def paper(pages):
    """Two columns of prose on each page, under a heading and over a table."""
    rows = [("Name", "Count", "Share"), *((f"Run {n}", str(n * 37), f"0.{n}5") for n in range(1, 6))]
    return pdf(
        [
            text(54, 40, "Proceedings of nothing", size=8)
            + text(54, 76, f"Section {number}", "bold", 14)
            + column(54, 100, prose(number, 24))
            + column(318, 100, prose(-number, 24))
            + table((54, 290, 480), 650, rows)
            + text(300, 765, str(number))
            for number in range(1, pages + 1)
        ]
    )
