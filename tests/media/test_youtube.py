"""The real yt-dlp, on a saved description of a video whose every address is on loopback."""

import json
import sys

import pytest

from forage import Client, ForageError
from forage.core.programs import FFMPEG, FFPROBE, YT_DLP
from forage.readers.youtube import video_id
from forage.readers.youtube.info import parse_info, ranked_tracks
from forage.readers.youtube.ytdlp import complaint
from forage.runtime import Runtime
from forage.system import processes
from tests.media.clips import INDEXED, ranged, shown_times
from tests.media.pdfs import pdf, text
from tests.support.errors import failure
from tests.support.tls import Authority
from tests.support.web import Web

ID = "-bcdefghij_"
URL = f"https://youtu.be/{ID}?si=tracking&list=PL1"
HUMAN = "WEBVTT\n\n00:01.000 --> 00:03.000\nHello there.\n\n"
HUMAN += "00:25.000 --> 00:27.000\nNo.\n\n00:27.000 --> 00:29.000\nNo.\n"
AUTOMATIC = {"events": [{"tStartMs": 1000, "segs": [{"utf8": "hello"}, {"utf8": " their"}]}]}


@pytest.fixture
async def client(configure):
    """The fallback to the ordinary page asks for YouTube by name, so no name may be looked up."""

    async def unknown(host):
        raise ForageError("network", f"{host} is not known here.")

    async with Client() as client:
        client._runtime = Runtime(resolver=unknown)
        yield client


@pytest.fixture
def youtube(web, configure, programs, clips, tmp_path):
    """Call it with the fields of the description to replace."""
    stream = web.route("/stream", ranged(clips(*INDEXED).read_bytes()))
    description = {
        "id": ID,
        "extractor": "youtube",
        "extractor_key": "Youtube",
        "title": "A talk",
        "channel": "Talks",
        "upload_date": "20260304",
        "duration": 40,
        "description": "Slides below.\n# Not a heading",
        "chapters": [
            {"start_time": 0, "end_time": 20, "title": "Intro"},
            {"start_time": 20, "title": "Main"},
        ],
        "subtitles": {"en-GB": [{"ext": "vtt", "url": web.reply("/human", HUMAN)}]},
        "automatic_captions": {"en-orig": [{"ext": "json3", "url": web.reply("/auto", json=AUTOMATIC)}]},
        "formats": [
            {"format_id": "140", "url": web.url("/sound"), "ext": "m4a", "vcodec": "none"},
            {
                "format_id": "133",
                "url": stream,
                "ext": "mp4",
                "vcodec": "avc1",
                "acodec": "none",
                "width": 320,
            },
        ],
    }
    saved = tmp_path / "info.json"
    configure(
        {
            "readers.youtube.base_url": web.origin,
            "readers.youtube.extra_args": ["--load-info-json", str(saved)],
        }
    )

    def describe(**changes):
        saved.write_text(json.dumps({**description, **changes}))

    describe()
    return describe


@pytest.mark.parametrize(
    "url",
    [
        URL,
        f"https://m.youtube.com/watch?feature=share&v={ID}&t=10",
        f"https://www.youtube.com/shorts/{ID}",
        f"https://youtube.com/live/{ID}/",
        f"https://www.youtube-nocookie.com/embed/{ID}?start=1",
    ],
)
def test_each_form_of_address_gives_the_id(url):
    assert video_id(url) == ID


@pytest.mark.parametrize(
    "url",
    [
        f"https://youtube.com.example.test/watch?v={ID}",
        f"https://www.youtube.com/watch?v={ID}x",
        "https://www.youtube.com/playlist?list=PL1",
        "https://www.youtube.com/embed/videoseries?list=PL1",
        "https://www.youtube.com/@channel1234",
    ],
)
def test_other_addresses_are_not_videos(url):
    assert video_id(url) is None


@pytest.mark.parametrize(
    ("languages", "prefer_auto", "expected"),
    [
        (["en"], False, "en-GB"),
        (["pt_BR"], False, "pt-BR"),
        (["fr", "en"], False, "en-GB"),
        (["fr"], False, "de"),
        (["de"], True, "de-orig"),
    ],
)
def test_the_track_follows_the_languages_and_is_never_a_translation(languages, prefer_auto, expected):
    own, translated = (
        [{"ext": "vtt", "url": f"https://t.test/?lang=de{more}"}] for more in ("", "&tlang=fr")
    )
    body = {
        "title": "T",
        "subtitles": dict.fromkeys(["live_chat", "pt-PT", "pt-BR", "en-GB", "de"], own),
        "automatic_captions": {"fr": translated, "en": translated, "de": own, "de-orig": own},
    }
    assert ranked_tracks(parse_info(body), languages, prefer_auto)[0].language == expected


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("WARNING: [youtube] x: Sign in to confirm you’re not a bot. Use --cookies for it.", "blocked"),
        ("ERROR: [youtube] x: This content isn't available, try again later.", "quota"),
        ("ERROR: [youtube] x: Video unavailable", "not_found"),
        ("WARNING: There are missing subtitles languages because a PO token was not provided.", "blocked"),
        ("yt-dlp: error: no such option: --cookie-jar", "config"),
        ("WARNING: [youtube] No supported JavaScript runtime could be found.", None),
    ],
)
def test_complaints_are_classed(line, kind):
    assert getattr(complaint(f"[debug] x\n{line}\n"), "kind", None) == kind


async def test_title_chapters_and_the_human_transcript(client, youtube, web):
    page = await client.fetch(URL)
    assert page.markdown == (
        "# A talk\n\nTalks · 2026-03-04 · 0:40 · human captions (en-GB)\n\n"
        "## Intro (0:00)\n\n[0:01] Hello there.\n\n## Main (0:20)\n\n[0:25] No. No.\n\n"
        "## Description\n\nSlides below.\n\\# Not a heading"
    )
    assert [request.path for request in web.requests] == ["/human"]


async def test_a_transcript_never_passes_through_the_working_folder(
    client, youtube, web, tmp_path, monkeypatch
):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    untouched = folder.stat().st_mtime_ns
    assert "Hello there." in (await client.fetch(URL)).text
    assert folder.stat().st_mtime_ns == untouched


async def test_ytdlp_is_given_a_rebuilt_address(client, youtube, web, configure):
    configure({"readers.youtube.extra_args": None})
    track = '<track kind="captions" srclang="en" src="/human.vtt">'
    web.reply("/human.vtt", HUMAN)
    web.reply("/watch", f'<html><title>A page</title><video><source src="/v.mp4">{track}</video></html>')
    assert "[0:01] Hello there." in (await client.fetch(URL)).markdown
    assert web.seen("/watch")[0].query == {"v": ID}


async def test_the_next_track_stands_in_for_one_that_fails(client, youtube, web):
    web.reply("/human", status=404)
    page = await client.fetch(URL)
    assert "automatic captions (en)" in page.markdown
    assert "[0:01] hello their" in page.markdown
    assert "preferred transcript failed" in page.text


async def test_a_rationed_transcript_leaves_the_title_chapters_and_frames(client, youtube, web):
    web.reply("/human", status=429)
    page = await client.fetch(URL, timestamp="30")
    assert "No transcript (quota)" in page.text
    assert "- 0:20 Main" in page.markdown
    assert len(page.images) == 1


async def test_captions_that_are_refused_are_an_error(client, youtube, web):
    web.reply("/human", status=429)
    error = await failure(client.fetch(URL))
    assert (error.kind, "ordinary page" in error.message) == ("quota", False)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a shell script")
@pytest.mark.parametrize("duration", [0, 40])
@pytest.mark.parametrize("reason", ["Sign in to confirm you’re not a bot", "Melde dich an"])
async def test_a_sign_in_wall_is_an_error_though_ytdlp_only_warns(
    client, youtube, configure, tmp_path, reason, duration
):
    warnings = f"WARNING: [youtube] {ID}: {reason}\nWARNING: No video formats found!"
    program = tmp_path / "stand-in"
    program.write_text(
        f"#!/bin/sh\necho '{warnings}' >&2\necho '{json.dumps({'title': 'T', 'duration': duration})}'",
        "utf-8",
    )
    program.chmod(0o700)
    configure({"programs.yt-dlp": str(program)})
    error = await failure(client.fetch(URL))
    assert (error.kind, reason in error.message, "ordinary page" in error.message) == ("blocked", True, False)


async def test_ytdlp_trusts_the_users_authority_and_no_other(client, youtube, configure, tmp_path):
    authority = Authority(tmp_path)
    with Web(authority.server("127.0.0.1")) as secure:
        youtube(subtitles={"en": [{"ext": "vtt", "url": secure.reply("/t", HUMAN)}]}, automatic_captions={})
        assert (await failure(client.fetch(URL))).kind == "network"
        configure({"network.ca_file": authority.file})
        assert "Hello there." in (await client.fetch(URL)).text


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_where_ytdlp_is_redirected_is_checked_too(client, youtube, web, configure, tmp_path, scheme):
    configure({"network.deny_domains": ["localhost"]})
    with Web() as other:
        extra_args = ["--load-info-json", str(tmp_path / "info.json"), "--proxy", other.origin]
        configure({"readers.youtube.extra_args": extra_args})
        youtube(automatic_captions={})
        web.redirect("/human", f"{scheme}://localhost:{other.port}/x")
        error = await failure(client.fetch(URL))
        assert (error.kind, "localhost is on the deny list" in error.message) == ("refused", True)
        assert other.requests == []


async def test_frames_come_with_the_speech_of_their_range(client, youtube):
    page = await client.fetch(URL, timestamp="0:22-0:34", frames=2)
    assert shown_times(page.images) == pytest.approx([22, 34], abs=0.6)
    assert "[0:25] No. No." in page.markdown
    assert "Hello" not in page.markdown


async def test_a_bad_timestamp_is_an_error_not_a_page(client, youtube, web):
    with pytest.raises(ForageError) as caught:
        await client.fetch(URL, timestamp="soon")
    assert caught.value.kind == "bad_request"
    assert "ordinary page" not in caught.value.message


async def test_without_captions_gemini_transcribes_under_a_label(client, youtube, gemini):
    youtube(subtitles={}, automatic_captions={})
    page = await client.fetch(URL)
    assert gemini.asked[0][0] == {"file_data": {"file_uri": f"https://www.youtube.com/watch?v={ID}"}}
    assert "## Transcript by Gemini" in page.markdown
    assert "It gets brighter." in page.markdown


async def test_gemini_is_not_spent_when_switched_off(client, youtube, gemini, configure):
    youtube(subtitles={}, automatic_captions={})
    configure({"readers.youtube.gemini": False})
    assert "has no captions" in (await client.fetch(URL)).text
    assert gemini.asked == []


async def test_addresses_from_ytdlp_meet_the_domain_policy(client, youtube, configure):
    configure({"network.deny_domains": ["localhost"]})
    with Web() as other:
        denied = f"http://localhost:{other.port}/x"
        youtube(
            subtitles={"en": [{"ext": "vtt", "url": denied}]},
            automatic_captions={},
            formats=[{"url": denied}],
        )
        error = await failure(client.fetch(URL, frames=1))
        assert (error.kind, "No frames (refused)" in error.hint) == ("refused", True)
        assert other.requests == []


async def test_captions_and_frames_go_through_the_proxy_and_its_password_is_in_no_argument(
    client, youtube, web, configure, monkeypatch
):
    commands, run = [], processes.run
    monkeypatch.setattr(
        processes, "run", lambda name, command, **rest: commands.append(command) or run(name, command, **rest)
    )
    with Web() as proxy:
        proxy.route("/*", lambda request: web._routes[request.path](request))
        configure({"network.proxy": f"http://me:proxy-secret@127.0.0.1:{proxy.port}"})
        page = await client.fetch(URL, timestamp="1")
    assert "Hello there." in page.text
    assert len(page.images) == 1
    assert {request.path for request in proxy.requests} == {"/human", "/stream"}
    assert all("Proxy-Authorization" in request.headers for request in proxy.requests)
    assert web.requests == []
    assert len(commands) == 3
    assert "proxy-secret" not in str(commands)


async def test_a_dead_proxy_is_never_gone_round(client, youtube, web, configure):
    with Web() as closed:
        configure({"network.proxy": f"socks5h://127.0.0.1:{closed.port}"})
    youtube(automatic_captions={})
    error = await failure(client.fetch(URL, frames=1))
    assert (error.kind, "No frames (network)" in error.hint) == ("network", True)
    assert "through the proxy" in error.message
    assert web.requests == []


@pytest.mark.parametrize("missing", [YT_DLP, FFMPEG, FFPROBE], ids=lambda program: program.name)
async def test_a_missing_program_costs_only_its_own_capability(
    client, youtube, gemini, programs, clips, web, missing
):
    programs(without=missing.name)
    assert "Still read." in (await client.fetch(web.reply("/a.pdf", pdf([text(72, 99, "Still read.")])))).text

    tube = await client.fetch(URL, timestamp="0:01")
    assert ("Hello there." in tube.text) == (missing != YT_DLP)
    assert ("Transcript by Gemini" in tube.text) == (missing == YT_DLP)
    assert bool(tube.images) == (missing == FFPROBE)

    file = await client.fetch(clips(), question="What changes?", timestamp="5", frames=1)
    assert "It gets brighter." in file.text
    assert bool(file.images) == (missing != FFMPEG)
    assert missing.install in (tube if missing == YT_DLP else file).text


async def test_without_ytdlp_or_gemini_the_failure_has_the_install_command(client, programs):
    programs(without="yt-dlp")
    with pytest.raises(ForageError, match="ordinary page failed too") as caught:
        await client.fetch(URL)
    assert caught.value.kind == "missing_tool"
    assert YT_DLP.install in caught.value.hint


async def test_without_ffmpeg_frames_fail_with_the_install_command(client, programs, clips):
    programs(without="ffmpeg")
    with pytest.raises(ForageError) as caught:
        await client.fetch(clips(), timestamp="5")
    assert caught.value.kind == "missing_tool"
    assert FFMPEG.install in caught.value.hint
