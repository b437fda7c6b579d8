import gzip
import io
import tarfile
import zipfile

import pytest

from forage import ForageError
from forage.extraction.archives import MAX_MEMBERS
from tests.formats.samples import failure, read, sample, tarred, zipped
from tests.media.pdfs import pdf, text

CODE = "# Not a title\ndef take():\n    return 1\n"
MEMBERS = {
    "relay-1.0/README.md": "# Relay\n\nIt queues.",
    "relay-1.0/src/a b.py": CODE,
    "relay-1.0/docs/talk.pptx": sample("talk.pptx"),
    "relay-1.0/docs/a.pdf.gz": gzip.compress(pdf([text(72, 300, "On paper.")])),
    "relay-1.0/inner.zip": zipped({"deep/x.txt": "Deep."}),
}


@pytest.mark.parametrize("packing", ["zip", "", "gz", "bz2", "xz"])
def test_an_archive_is_listed_and_its_members_read_as_their_formats(section, packing):
    data = zipped(MEMBERS) if packing == "zip" else tarred(MEMBERS, packing)
    listing = read(data, "get").markdown
    assert "5 files" in listing and "- `relay-1.0/src/a b.py` 39 B" in listing and "It queues." in listing
    assert section(read(data, "get#relay-1.0/src/a%20b.py"), "take") == CODE.strip()
    assert "Speaker notes" in read(data, "get#docs/talk.pptx").markdown
    assert read(data, "get#inner.zip/deep/x.txt").markdown == "Deep."
    assert "talk.pptx" in (folder := read(data, "get#docs/").markdown) and "a b.py" not in folder
    assert "`relay-1.0/README.md`" in failure(data, "get#src/readme.md").hint


def test_a_wheel_shows_its_metadata():
    metadata = "Name: relay\nClassifier: X\nDescription-Content-Type: text/markdown\n\n# Relay\n\nIt queues."
    listing = read(zipped({"relay/a.py": "", "relay-1.dist-info/METADATA": metadata})).markdown
    assert "Name: relay" in listing and "### Relay" in listing and "Classifier" not in listing


def test_one_compressed_file_is_read_by_its_inner_name():
    assert read(gzip.compress(b"a;b\n1;2\n"), "t.csv.gz").markdown.endswith("| 1 | 2 |")


async def test_members_are_fetched_with_one_download_and_none_is_written_by_name(client, web, home):
    url = web.reply("/r.tgz", tarred(MEMBERS | {"../../escape.txt": "Out."}), type="application/gzip")
    code = await client.fetch(f"{url}#relay-1.0/src/a b.py")
    assert (code.markdown, code.url) == (CODE.strip(), f"{url}#relay-1.0/src/a%20b.py")
    assert "On paper." in (await client.fetch(f"{url}#relay-1.0/docs/a.pdf.gz")).text
    slide = await client.fetch(f"{url}#relay-1.0/docs/talk.pptx#latency")
    assert "p99" in slide.text and "outage" not in slide.text
    assert (await client.fetch(f"{url}#../../escape.txt")).markdown == "Out."
    assert "6 files" in (await client.fetch(url)).text
    with pytest.raises(ForageError, match="no member"):
        await client.fetch(f"{url}#nothing")
    assert len(web.requests) == 1 and not list(home.parent.rglob("escape.txt"))


def test_a_link_is_listed_and_not_followed():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("README")
        link.type, link.linkname = tarfile.SYMTYPE, "../elsewhere"
        archive.addfile(link)
    assert "a link to ../elsewhere" in read(packed.getvalue()).markdown
    assert "a link" in failure(packed.getvalue(), "a#README").message


@pytest.mark.parametrize(
    "data", [zipped(MEMBERS), tarred(MEMBERS), tarred(MEMBERS, ""), tarred(MEMBERS, "xz")], ids=range(4)
)
def test_an_archive_that_was_cut_off_says_so(data):
    assert "cut off" in failure(data[: len(data) // 2]).message


def test_an_encrypted_member_says_so():
    data = bytearray(zipped({"a.txt": "x"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "`a.txt` encrypted" in read(bytes(data)).markdown
    assert "password" in failure(bytes(data), "a#a.txt").message


def test_what_is_past_a_limit_is_refused():
    megabyte = gzip.compress(bytes(1 << 20))
    huge = tarfile.TarInfo("huge")
    huge.size = 1 << 32
    nested = b"Deep."
    for _ in range(4):
        nested = gzip.compress(nested)
    claims = bytearray(zipped({"a": "x"}))
    claims[claims.index(b"PK\x01\x02") + 27] = 0x7F
    with zipfile.ZipFile(many := io.BytesIO(), "w") as archive:
        for number in range(MAX_MEMBERS + 1):
            archive.writestr(zipfile.ZipInfo(str(number)), b"")
    for data, name, says in (
        (megabyte * 2000, "", "50 MiB"),
        (gzip.compress(huge.tobuf()) + megabyte * 2000, "", "500 MiB"),
        (bytes(claims), "a#a", "50 MiB"),
        (nested, "", "3 deep"),
        (many.getvalue(), "", "50,000 members"),
    ):
        error = failure(data, name)
        assert error.kind == "too_large" and says in error.message


def test_a_zip_made_on_macos_keeps_its_names_links_and_top_folder():
    link = zipfile.ZipInfo("p/latest")
    link.external_attr = 0o120777 << 16
    data = zipped({"p/cafXX.txt": "Hot.", link: "café.txt", "__MACOSX/p/._latest": "\0"})
    data = data.replace(b"cafXX", "café".encode())
    assert "2 files" in read(data).markdown and "`p/latest` a link to café.txt" in read(data).markdown
    assert read(data, "a.zip#café.txt#L1").markdown == "Hot."
    assert "a link to" in failure(data, "a.zip#latest").message


def test_an_app_s_empty_page_is_read_as_its_source():
    shell = "<!doctype html><html><body><div id=root></div><script src=a.js></script></body></html>"
    assert read(zipped({"index.html": shell}), "a.zip#index.html").markdown == shell


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_tar_file_of_the_oldest_form_has_no_magic_number(pack):
    data = bytearray(tarred({"PKG-INFO": "Name: relay\n"}, ""))
    data[257:265], data[148:156] = bytes(8), b" " * 8
    data[148:155] = b"%06o\0" % sum(data[:512])
    assert read(pack(data), "relay#PKG-INFO").markdown == "Name: relay\n"
