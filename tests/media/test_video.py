import asyncio
import shutil

import pytest

from forage import ForageError
from forage.core import Target
from forage.readers._pictures import dimensions
from forage.readers.video.moments import moments
from tests.media.clips import INDEXED, bytes_asked, ffmpeg, ranged, shown_times
from tests.support.errors import failure
from tests.support.web import Response, Web


def near(*times):
    return pytest.approx(list(times), abs=0.6)


@pytest.mark.parametrize(
    ("timestamp", "frames", "times"),
    [
        ("83", 0, [83]),
        ("1:23", 0, [83]),
        ("[1:02:03]", 0, [3723]),
        ("1m23s", 3, [83, 88, 93]),
        ("0:01.5", 0, [1.5]),
        ("1:00 – 2:30", 4, [60, 90, 120, 150]),
        ("10-20", 1, [15]),
        ("3990-9999", 2, [3990, 4000]),
        ("", 2, [1000, 3000]),
    ],
)
def test_timestamps_as_people_write_them(timestamp, frames, times):
    assert moments(Target("", timestamp=timestamp, frames=frames)).times(4000) == times


@pytest.mark.parametrize(
    "timestamp", ["soon", "-5", "1:75", "2:00-1:00", "1-2-3", "nan", "1e9", "1:", "5-", "[]"]
)
def test_a_bad_timestamp_is_a_bad_request(timestamp):
    with pytest.raises(ForageError) as caught:
        moments(Target("", timestamp=timestamp))
    assert caught.value.kind == "bad_request"


async def test_frames_over_a_range_show_their_times(client, clips):
    page = await client.fetch(clips(), timestamp="0:10-0:40", frames=4)
    assert shown_times(page.images) == near(10, 20, 30, 39.8)
    assert "Frames at 0:10, 0:20, 0:30, 0:40." in page.text


@pytest.mark.parametrize(
    "form",
    [
        ("clip.mkv", "-c", "copy"),
        ("clip.ts", "-c", "copy"),
        ("clip.flv", "-c", "copy"),
        ("clip.avi", "-q:v", "2"),
        (
            "recorded.webm",
            "-c:v",
            "libvpx",
            "-crf",
            "4",
            "-qmax",
            "10",
            "-deadline",
            "realtime",
            "-live",
            "1",
        ),
    ],
    ids=lambda form: form[0],
)
async def test_frames_spread_over_the_whole_of_any_container(client, clips, form):
    assert shown_times((await client.fetch(clips(*form), frames=2)).images) == near(10, 30)


async def test_frames_are_bounded_in_size_and_keep_their_shape(client, clips):
    wide = clips("wide.mp4", "-t", "1", "-vf", "scale=1440:1080,setsar=4/3", "-preset", "ultrafast")
    assert dimensions((await client.fetch(wide, timestamp="0")).images[0].data) == (1280, 720)
    assert (await failure(client.fetch(wide, frames=13))).kind == "bad_request"


async def test_a_time_past_the_end_names_the_length(client, clips):
    error = await failure(client.fetch(clips(), timestamp="5:00"))
    assert error.kind == "bad_request"
    assert "0:40" in error.message


async def test_a_video_is_known_by_content_under_any_name(client, clips, tmp_path):
    odd = shutil.copy(clips(), tmp_path / "-my clip 100%d.txt")
    assert shown_times((await client.fetch(odd, timestamp="7")).images) == near(7)


@pytest.mark.parametrize(
    "content",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:40\n#EXTINF:40,\n{url}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile '{path}'\n",
        '<?xml version="1.0"?><MPD profiles="dash:profile"><BaseURL>{url}</BaseURL></MPD>',
        "\0\0\0\x10ftypisom\0\0\0\0\n#EXTM3U\n#EXTINF:40,\n{url}\n",
        "password=hunter2\n",
        "",
    ],
    ids=["hls", "concat", "dash", "disguised", "text", "empty"],
)
async def test_a_local_file_that_is_no_video_is_refused(client, clips, gemini, web, tmp_path, content):
    fake = tmp_path / "fake.mp4"
    fake.write_text(content.format(url=web.url("/part.ts"), path=clips()))
    assert (await failure(client.fetch(fake, question="What is in it?"))).kind == "refused"
    assert web.requests == []


async def test_sound_alone_is_no_video(client, clips, tmp_path):
    ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "sound.mp4")
    assert (await failure(client.fetch(tmp_path / "sound.mp4"))).kind == "refused"


async def test_an_indexed_file_on_the_web_is_read_a_few_seconds_at_a_time(client, clips, web):
    data = clips(*INDEXED).read_bytes()
    page = await client.fetch(web.route("/v", ranged(data)), timestamp="0:13-0:40", frames=2)
    assert shown_times(page.images) == near(13, 39.8)
    assert bytes_asked(web.requests) < len(data) / 3


@pytest.mark.parametrize("ranges", [True, False])
async def test_any_other_file_on_the_web_is_downloaded_up_to_the_limit(client, clips, web, configure, ranges):
    data = clips("plain.mp4", *INDEXED[1:-2]).read_bytes()
    url = web.route("/v.mp4", ranged(data) if ranges else lambda request: Response(data, type="video/mp4"))
    assert shown_times((await client.fetch(url, timestamp="21")).images) == near(21)
    configure({"readers.video.max_mb": 1})
    error = await failure(client.fetch(url, timestamp="22"))
    assert error.kind == "too_large"
    assert "readers.video.max_mb" in error.hint


async def test_a_playlist_on_the_web_is_refused(client, clips, web):
    url = web.reply("/v.mp4", f"#EXTM3U\n#EXTINF:4,\n{web.url('/part.ts')}\n")
    assert (await failure(client.fetch(url))).kind == "refused"
    assert web.seen("/part.ts") == []


async def test_a_page_named_like_a_video_is_read_as_a_page(client, web):
    url = web.reply(
        "/wiki/File:Talk.webm", "<html><body><p>About this recording of a talk.</p></body></html>"
    )
    assert "About this recording" in (await client.fetch(url)).text


async def test_a_redirected_video_meets_the_domain_policy(client, clips, web, configure):
    configure({"network.deny_domains": ["localhost"]})
    with Web() as other:
        url = web.redirect("/v.mp4", f"http://localhost:{other.port}/v.mp4")
        assert (await failure(client.fetch(url))).kind == "refused"
        assert other.requests == []


async def test_a_question_uploads_clips_asks_and_deletes(client, clips, gemini, web):
    page = await client.fetch(clips(), question="What changes?", timestamp="0:10-0:20")
    ((video, prompt),) = gemini.asked
    assert video["video_metadata"] == {"start_offset": "10s", "end_offset": "20s"}
    assert video["file_data"]["mime_type"] == "video/mp4"
    assert prompt == {"text": "What changes?"}
    assert web.seen("/session")[0].body == clips().read_bytes()
    assert "It gets brighter." in page.text
    assert "not the video's own words" in page.text
    assert "Hmm." not in page.text
    assert (gemini.stored, page.images) == (set(), ())


@pytest.mark.parametrize("fault", ["quota", "bad_reply", "blocked", "timeout"])
async def test_when_gemini_fails_frames_come_back_and_the_upload_goes(
    client, clips, gemini, web, monkeypatch, fault
):
    if fault == "quota":
        gemini.answer = lambda request: Response(json={"error": {"status": "RESOURCE_EXHAUSTED"}}, status=429)
    elif fault == "blocked":
        gemini.answer = lambda request: Response(json={"promptFeedback": {"blockReason": "SAFETY"}})
    else:
        gemini.state = "FAILED" if fault == "bad_reply" else "PROCESSING"
    if fault == "timeout":
        # Only Gemini's share is short, so that a busy machine still has time for the frames.
        monkeypatch.setattr("forage.readers.video.gemini.budget", lambda ctx, reserve: 3)
    page = await client.fetch(clips(), question="What changes?", timestamp="5")
    assert f"not answered ({fault})" in page.text
    assert shown_times(page.images) == near(5)
    assert (len(web.seen("/session")), gemini.stored) == (1, set())


async def test_cancelling_deletes_the_upload(client, clips, gemini, web):
    gemini.answer = lambda request: web.stopping.wait() and None
    work = asyncio.ensure_future(client.fetch(clips(), question="What changes?"))
    while not gemini.asked and not work.done():
        await asyncio.sleep(0.02)
    assert gemini.stored
    work.cancel()
    with pytest.raises(asyncio.CancelledError):
        await work
    assert gemini.stored == set()


async def test_a_failed_deletion_is_reported_beside_the_answer(client, clips, gemini, web):
    ready = gemini._file
    web.route(
        "/v1beta/files/*",
        lambda request: Response(status=500) if request.method == "DELETE" else ready(request),
    )
    page = await client.fetch(clips(), question="What changes?")
    assert "It gets brighter." in page.text
    assert f"{gemini.stored.pop()} could not be deleted" in page.text


async def test_the_key_does_not_follow_an_upload_to_another_origin(client, clips, gemini, web):
    with Web() as other:
        other.route("/session", gemini._receive)
        gemini.web = other
        assert "It gets brighter." in (await client.fetch(clips(), question="What changes?")).text
        assert "x-goog-api-key" not in other.requests[0].headers


async def test_an_upload_that_base_url_brings_back_to_the_gateway_has_its_key(client, clips, gemini, web):
    def begin(request):
        gemini._begin(request)
        return Response(headers={"x-goog-upload-url": "https://generativelanguage.googleapis.com/session"})

    web.route("/upload/v1beta/files", begin)
    assert "It gets brighter." in (await client.fetch(clips(), question="What changes?")).text
    assert web.seen("/session")[0].headers["x-goog-api-key"] == gemini.KEY


@pytest.mark.parametrize(
    "form",
    [("plain.mp4", *INDEXED[1:-2]), ("long.mkv", "-vf", "setpts=300*PTS", "-vsync", "passthrough")],
    ids=["size", "length"],
)
async def test_size_and_length_are_checked_before_any_upload(client, clips, gemini, web, configure, form):
    configure({"readers.video.max_mb": 1})
    page = await client.fetch(clips(*form), question="What changes?", frames=1)
    assert "not answered (too_large)" in page.text
    assert (len(page.images), web.requests) == (1, [])


async def test_without_a_key_a_question_gets_frames_and_a_note(client, clips):
    page = await client.fetch(clips(), question="What changes?")
    assert len(page.images) == 6
    assert "GEMINI_API_KEY" in page.text
