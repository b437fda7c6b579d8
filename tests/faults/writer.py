"""Writes snapshots and config for ever. Each snapshot is reported in `log` once it is saved."""

import hashlib
import os
import random
import signal
import sys
import time
from pathlib import Path

from forage.config.writing import set_values
from forage.core import Document, Reading
from forage.runtime import SCHEMA
from forage.store import Store


def write_for_ever(folder, log, seed):
    rng, store = random.Random(seed), Store(folder / "store")
    report = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    while True:
        # Few addresses and versions, so that writers meet on the same files.
        url = f"https://example.test/{rng.randrange(20)}"
        markdown = (
            f"# Version {rng.randrange(30)}\n\n" + "A line of the page.\n" * rng.choice([5, 3000]) + "End."
        )
        snapshot = store.save(
            url, "main", Reading(Document(markdown, anchors={"size": len(markdown)})), session=str(seed)
        )
        os.write(report, f"{snapshot.id} {hashlib.sha256(markdown.encode()).hexdigest()}\n".encode())
        if rng.random() < 0.5:
            set_values(folder / "config.toml", SCHEMA, {"fetch.max_chars": rng.randrange(500, 9000)})


def kill_writers(folder, kills, at_once):
    """Forks keep this quick: a new interpreter would spend its short life importing."""
    rng, running = random.Random(0), []
    set_values(folder / "config.toml", SCHEMA, {"fetch.max_chars": 500})
    (log := folder / "log").touch()
    for seed in range(kills + at_once - 1):
        if seed < kills:
            if (pid := os.fork()) == 0:
                write_for_ever(folder, log, seed)
            running.append(pid)
        if seed >= at_once - 1:
            # On a busy machine, writers would otherwise all die before their first save.
            size, patience = log.stat().st_size, time.monotonic() + 30
            while seed % 4 == 0 and log.stat().st_size == size and time.monotonic() < patience:
                time.sleep(0.002)
            time.sleep(rng.uniform(0, 0.04))
            victim = running.pop(rng.randrange(len(running)))
            os.kill(victim, signal.SIGKILL)
            assert os.WIFSIGNALED(os.waitpid(victim, 0)[1]), "a writer failed by itself"


if __name__ == "__main__":
    kill_writers(Path(sys.argv[1]), kills=200, at_once=8)
