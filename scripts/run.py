r"""Runs forage or pytest from a checkout, setting up .venv first. For Windows, which has no sh.

py scripts\run.py forage search "asyncio timeout"
py scripts\run.py pytest tests\windows

It is no batch file, since the shell would read the `&` in an address.
"""

import hashlib
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
REQUIREMENTS = {"forage": "requirements.txt", "pytest": "requirements-dev.txt"}


def set_up(requirements: str) -> None:
    inputs = [bytes(ROOT), *((ROOT / name).read_bytes() for name in (requirements, "pyproject.toml"))]
    wanted, stamp = hashlib.sha256(b"".join(inputs)).hexdigest(), ENVIRONMENT / f"holds-{requirements}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements} into .venv (first run only)", file=sys.stderr)
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    for what in (["--require-hashes", "-r", requirements], ["--editable", "."]):
        if subprocess.call([*pip, *what], cwd=ROOT, stdout=sys.stderr):
            sys.exit("Check that the package index is reachable, and see docs/platforms.md.")
    stamp.write_text(wanted)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may run this
        sys.exit("forage needs Python 3.11 or later. Install it with `winget install Python.Python.3.14`.")
    if len(sys.argv) < 2 or sys.argv[1] not in REQUIREMENTS:
        sys.exit(__doc__)
    set_up(REQUIREMENTS[sys.argv[1]])
    # Ctrl+C reaches the child too, which decides when to end.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([str(PYTHON), "-m", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
