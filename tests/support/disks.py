"""Folders that cannot be written to."""

import os
from contextlib import contextmanager

import pytest


@contextmanager
def read_only(root):
    modes = {path: path.stat().st_mode for path in (root, *root.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & 0o555)
    try:
        if os.access(root, os.W_OK):
            pytest.skip("needs file modes that bind this user")
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
