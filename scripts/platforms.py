"""Resolves the locked requirements, wheels only, for each platform and Python.

    python scripts/platforms.py             rewrites the table in docs/platforms.md
    python scripts/platforms.py --check     fails if that table is stale
    python scripts/platforms.py SPEC...     shows where a candidate dependency would install

The first two fail when a required platform lacks a wheel. All three ask the package index.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "platforms.md"
UV = find_uv_bin()  # Before the threads: it uses `sysconfig`, whose first call is not thread-safe in 3.11.
TABLE = re.compile(r"(?<=<!-- Written by scripts/platforms.py -->\n)(?:\|.*\n)*")
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")


class Platform(NamedTuple):
    label: str
    target: str
    required: bool = True
    macos: str = "13.0"


PLATFORMS = (
    Platform("Linux x64, glibc 2.28+", "x86_64-manylinux_2_28"),
    Platform("Linux Arm, glibc 2.28+", "aarch64-manylinux_2_28"),
    Platform("Linux x64, musl", "x86_64-unknown-linux-musl"),
    Platform("Linux Arm, musl", "aarch64-unknown-linux-musl", required=False),
    Platform("macOS 14+, Apple silicon", "aarch64-apple-darwin", macos="14.0"),
    Platform("macOS 13, Apple silicon", "aarch64-apple-darwin"),
    Platform("macOS 13+, Intel", "x86_64-apple-darwin"),
    Platform("Windows x64", "x86_64-pc-windows-msvc"),
    Platform("Windows Arm", "aarch64-pc-windows-msvc", required=False),
)


def uv_pip(*arguments: str, requirements: str, **env: str) -> subprocess.CompletedProcess[str]:
    command = [UV, "pip", *arguments, "--quiet", "--python", sys.executable]
    return subprocess.run(
        command, input=requirements, capture_output=True, text=True, cwd=ROOT, env=os.environ | env
    )


def lacking(requirements: str, platform: Platform, python: str) -> tuple[str, ...]:
    """The packages with no wheel there. uv names one at a time, so each is left out in turn."""
    with tempfile.TemporaryDirectory() as empty:
        done = uv_pip(
            *("install", "--dry-run", "--no-deps", "--only-binary=:all:", "--target", empty, "-r", "-"),
            *("--python-platform", platform.target, "--python-version", python),
            requirements=requirements,
            MACOSX_DEPLOYMENT_TARGET=platform.macos,
        )
    if done.returncode == 0:
        return ()
    named = re.search(r"No solution found.*?([\w.-]+)(?:\{[^}]*\})?==", done.stderr, re.S)
    rest = re.sub(rf"(?m)^{re.escape(named[1])}==.*\n(?: .*\n)*", "", requirements) if named else requirements
    if not named or rest == requirements:
        sys.exit(f"uv failed for {platform.target} and Python {python}:\n{done.stderr}")
    return tuple(sorted((named[1], *lacking(rest, platform, python))))


def cell(requirements: str, platform: Platform) -> str:
    """Such as "3.11 to 3.14; 3.15 lacks acme"."""
    pythons: dict[tuple[str, ...], list[str]] = {}
    for python in PYTHONS:
        pythons.setdefault(lacking(requirements, platform, python), []).append(python)
    if len(pythons) == 1:
        [names] = pythons
        return f"lacks {', '.join(names)}" if names else span(PYTHONS)
    return "; ".join(
        span(tuple(versions)) + (f" lacks {', '.join(names)}" if names else "")
        for names, versions in sorted(pythons.items())
    )


def span(versions: tuple[str, ...]) -> str:
    start = PYTHONS.index(versions[0])
    unbroken = len(versions) > 2 and versions == PYTHONS[start : start + len(versions)]
    return f"{versions[0]} to {versions[-1]}" if unbroken else ", ".join(versions)


def resolve(columns: dict[str, str]) -> dict[Platform, list[str]]:
    with ThreadPoolExecutor(len(PLATFORMS)) as pool:
        rows = pool.map(lambda platform: [cell(text, platform) for text in columns.values()], PLATFORMS)
        return dict(zip(PLATFORMS, rows, strict=True))


def table(headings: list[str], rows: dict[Platform, list[str]]) -> str:
    lines = [["Platform", *headings], *([platform.label, *cells] for platform, cells in rows.items())]
    header, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return "".join([header, "|---" * len(lines[0]) + "|\n", *body])


def try_candidate(specs: list[str]) -> None:
    locked = uv_pip(
        *("compile", "-", "--universal", "--python-version", PYTHONS[0], "--no-header", "--no-annotate"),
        *("--constraints", "requirements.txt"),
        requirements="\n".join(specs),
    )
    if locked.returncode:
        sys.exit(locked.stderr)
    print(locked.stdout, table(["Python"], resolve({"": locked.stdout})), sep="\n", end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", nargs="*", metavar="SPEC")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if options.specs:
        return try_candidate(options.specs)

    files = {"forage": ROOT / "requirements.txt"}
    files |= {f"Extra `{path.stem}`": path for path in sorted(ROOT.glob("extras/*.txt"))}
    rows = resolve({heading: path.read_text() for heading, path in files.items()})
    fresh = table(list(files), rows)
    print(fresh, end="")
    page = PAGE.read_text(encoding="utf-8")
    current = TABLE.sub(lambda _: fresh, page)
    if not options.check:
        PAGE.write_text(current, encoding="utf-8", newline="\n")
    if unmet := [p.label for p, cells in rows.items() if p.required and cells[0] != span(PYTHONS)]:
        sys.exit(f"Wheels are missing on a required platform: {'; '.join(unmet)}.")
    if options.check and current != page:
        sys.exit("docs/platforms.md is stale. Run `python scripts/platforms.py`.")
    return None


if __name__ == "__main__":
    main()
