import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.media.clips import ffmpeg
from tests.media.gemini import Gemini

PROGRAMS = ("ffmpeg", "ffprobe", "yt-dlp")


def find(name):
    return shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """`clips(name, *ffmpeg_options)`: a clip of 40 seconds whose brightness is its time, in that format."""
    if not (find("ffmpeg") and find("ffprobe")):
        pytest.skip("needs ffmpeg")
    folder = tmp_path_factory.mktemp("clips")
    picture = "color=s=16x16:r=5:d=40,geq=lum='16+5*T':cb=128:cr=128,scale=160:90,setsar=1"
    ffmpeg("-f", "lavfi", "-i", picture, "-g", "20", "-pix_fmt", "yuv420p", "-qp", "10", folder / "clip.mp4")

    def make(name="clip.mp4", *options):
        if not (folder / name).exists():
            ffmpeg("-i", folder / "clip.mp4", *options, folder / name)
        return folder / name

    return make


@pytest.fixture
def programs(home, tmp_path, monkeypatch):
    """Puts the optional programs alone on PATH; `programs(without=name)` takes one away."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in PROGRAMS:
        if not (path := find(name)):
            pytest.skip(f"needs {name}")
        (folder / Path(path).name).symlink_to(path)
    monkeypatch.setenv("PATH", str(folder))
    return lambda without: next(folder.glob(f"{without}*")).unlink()


@pytest.fixture
def gemini(web, configure):
    configure({"backends.gemini.base_url": web.origin, "backends.gemini.api_key": Gemini.KEY})
    return Gemini(web)
