"""Waiting for what another process does."""

import time
from contextlib import suppress

import psutil


def eventually(condition, seconds=30):
    limit = time.monotonic() + seconds
    while not condition() and time.monotonic() < limit:
        time.sleep(0.02)
    return bool(condition())


def wait_for(condition):
    assert eventually(condition), "It never came true."


def children_running(module):
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if module in child.cmdline():
                found.append(child)
    return found


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
