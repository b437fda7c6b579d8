"""The files in `files/`, and archives made on the spot."""

import io
import tarfile
import zipfile
from pathlib import Path

import pytest

import forage

FILES = Path(__file__).parent / "files"


def sample(name):
    return (FILES / name).read_bytes()


def read(data, name="", **options):
    return forage.extract(data, f"https://a.test/{name}", **options)


def failure(data, name=""):
    with pytest.raises(forage.ForageError) as caught:
        read(data, name)
    assert caught.value.hint
    return caught.value


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(members, compression="gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, data in members.items():
            content = data.encode() if isinstance(data, str) else data
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def edited(name, member, old, new):
    """A sample with one of its members changed."""
    with zipfile.ZipFile(FILES / name) as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    assert old.encode() in members[member]
    return zipped(members | {member: members[member].replace(old.encode(), new.encode(), 1)})
