"""PDFs, images, feeds and caption files through a whole fetch."""

import asyncio
from pathlib import Path

import pytest

from forage import ForageError
from forage.core.programs import FFMPEG
from forage.readers._pictures import MAX_BYTES, dimensions
from tests.media.clips import ffmpeg
from tests.media.pdfs import paper, pdf, text
from tests.support.waiting import children_running
from tests.support.web import ARTICLE

SHEETS = pdf([text(72, 300, f"This is sheet {number}.") for number in range(1, 6)])


def parsers():
    return children_running("forage.system.pool_child")


@pytest.fixture(scope="module")
def slow_pdf():
    """Small, and many seconds of work."""
    return pdf(
        ["".join(text(20 + n % 57 * 10, 20 + n // 57 * 2, f"w{n}", size=2) for n in range(20_000))] * 60
    )


async def test_a_pdf_is_read_whatever_its_address_and_type_say(client, web):
    page = await client.fetch(web.reply("/view.html", SHEETS, type="text/html"), pages="-2")
    assert "sheet 2" in page.markdown
    assert "sheet 3" not in page.markdown


async def test_the_page_limit_and_keeping_the_original_are_settings(client, configure, tmp_path):
    configure({"readers.pdf.max_pages": 2, "readers.pdf.keep_original": True})
    (tmp_path / "saved").write_bytes(SHEETS)
    page = await client.fetch(tmp_path / "saved")
    assert 'pages "3-4"' in page.text
    original = Path(page.path).with_suffix(".pdf")
    assert original.read_bytes() == SHEETS
    assert str(original) in page.text


async def test_the_parser_s_errors_keep_their_kind(client, web):
    with pytest.raises(ForageError, match="truncated") as caught:
        await client.fetch(web.reply("/half.pdf", paper(3)[:2000]))
    assert caught.value.kind == "bad_reply"


async def test_a_local_pdf_over_the_limit_is_not_loaded(client, tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.write(SHEETS)
        file.truncate(3 << 30)
    with pytest.raises(ForageError) as caught:
        await client.fetch(tmp_path / "huge.pdf")
    assert caught.value.kind == "too_large"


async def test_the_deadline_ends_the_parser(client, web, configure, slow_pdf):
    configure({"fetch.timeout": 1})
    with pytest.raises(ForageError) as caught:
        await client.fetch(web.reply("/slow.pdf", slow_pdf))
    assert caught.value.kind == "timeout"
    assert parsers() == []


async def test_a_small_page_starts_no_process(client, web):
    await client.fetch(web.reply("/page", ARTICLE))
    assert parsers() == []


async def test_pages_are_fetched_during_a_parse_and_cancelling_ends_it(client, web, slow_pdf):
    work = asyncio.ensure_future(client.fetch(web.reply("/slow.pdf", slow_pdf)))
    while not parsers() and not work.done():
        await asyncio.sleep(0.02)
    assert "A timeout stops a task" in (await client.fetch(web.reply("/page", ARTICLE))).text
    assert parsers()
    work.cancel()
    with pytest.raises(asyncio.CancelledError):
        await work
    assert parsers() == []


@pytest.fixture
def picture(clips, tmp_path):
    def make(name, size="64x48", source="testsrc=s={}", *options):
        ffmpeg("-f", "lavfi", "-i", source.format(size), "-frames:v", "1", *options, tmp_path / name)
        return (tmp_path / name).read_bytes()

    return make


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
async def test_an_ordinary_image_passes_unchanged_without_ffmpeg(client, web, picture, programs, kind):
    data = picture(f"a.{kind}")
    programs(without="ffmpeg")
    page = await client.fetch(web.reply("/logo", data, type="application/octet-stream"))
    assert [(image.data, image.mime_type) for image in page.images] == [(data, f"image/{kind}")]
    assert "64×48" in page.text


@pytest.mark.parametrize(
    ("name", "size", "source", "shown"),
    [
        ("wide.png", "4000x100", "testsrc=s={}", (2000, 50)),
        ("noisy.png", "900x700", "testsrc=s={},noise=alls=60", (900, 700)),
        ("old.bmp", "64x48", "testsrc=s={}", (64, 48)),
        ("scan.tiff", "64x48", "testsrc=s={}", (64, 48)),
    ],
)
async def test_other_images_are_shrunk_or_converted(client, web, picture, name, size, source, shown):
    (image,) = (await client.fetch(web.reply(f"/{name}", picture(name, size, source)))).images
    assert image.mime_type in ("image/png", "image/jpeg")
    assert dimensions(image.data) == shown
    assert len(image.data) <= MAX_BYTES


async def test_without_ffmpeg_a_large_image_still_comes_and_an_odd_one_names_it(
    client, web, picture, programs
):
    wide, odd = picture("a.png", "4000x100"), picture("a.bmp")
    programs(without="ffmpeg")
    assert (await client.fetch(web.reply("/a.png", wide))).images[0].data == wide
    with pytest.raises(ForageError) as caught:
        await client.fetch(web.reply("/a.bmp", odd))
    assert FFMPEG.install in caught.value.hint


async def test_a_damaged_or_enormous_image_never_reaches_the_model(client, web, picture):
    data = picture("a.png")
    enormous = data[:16] + (60_000).to_bytes(4) * 2 + data[24:]
    for body, kind in ((data[:60], "unsupported"), (enormous, "too_large")):
        with pytest.raises(ForageError) as caught:
            await client.fetch(web.reply(f"/{kind}.png", body))
        assert caught.value.kind == kind


async def test_a_feed_and_a_caption_file_are_known_by_content(client, web):
    feed = "<rss><channel><title>News</title><item><title>One</title><link>/1</link></item></channel></rss>"
    assert f"## One\n\n{web.url('/1')}" in (await client.fetch(web.reply("/feed", feed))).markdown
    captions = "WEBVTT\n\n01:02.000 --> 01:03.000\nHello.\n"
    assert (await client.fetch(web.reply("/c", captions, type="text/plain"))).markdown == "[1:02] Hello."


@pytest.mark.parametrize("reader", ["pdf", "image", "video"])
async def test_each_reader_can_be_switched_off(client, web, configure, clips, picture, reader):
    configure({f"readers.{reader}.enabled": False})
    body = {"pdf": SHEETS, "image": picture("a.png"), "video": clips().read_bytes()}[reader]
    with pytest.raises(ForageError) as caught:
        await client.fetch(web.reply("/file.mp4" if reader == "video" else "/file", body, type=None))
    assert caught.value.kind == "unsupported"
