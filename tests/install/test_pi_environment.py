"""The set-up's choices, with the real uv and pip and a folder of tiny packages for an index."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.pi import BIN, MISSING, ROOT
from tests.support.release import UV

pytestmark = pytest.mark.skipif(bool(MISSING) or UV is None, reason=MISSING or "needs uv")
PYTHON = Path(sys.executable).resolve()

# A source package that needs no build tools: its backend hands over a wheel that it holds.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """import os, pathlib, shutil
def build_wheel(folder, *args, **options):
    if os.environ.get("CC") == "none":
        raise SystemExit("no compiler")
    [wheel] = pathlib.Path().glob("*.whl")
    shutil.copy(wheel, folder)
    return wheel.name
"""


def metadata(name):
    return f"Metadata-Version: 2.2\nName: {name}\nVersion: 1\n"


def wheel(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{name}.py", "")
        archive.writestr(f"{name}-1.dist-info/METADATA", metadata(name))
        archive.writestr(
            f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr(f"{name}-1.dist-info/RECORD", "")
    return f"{name}-1-py3-none-any.whl", packed.getvalue()


def source(name):
    texts = {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "PKG-INFO": metadata(name)}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, data in [*((path, text.encode()) for path, text in texts.items()), wheel(name)]:
            entry = tarfile.TarInfo(f"{name}-1/{path}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return f"{name}-1.tar.gz", packed.getvalue()


class Machine:
    """Runs the extension's set-up alone, without pi."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "extension", folder / "extension")
        (folder / "package.json").write_text('{"type": "module"}')
        (folder / "extension/declarations.ts").write_text(
            f"export const ROOT = {json.dumps(str(folder))}, STATE_DIR = ROOT;"
        )
        for name in ("bin", "index", "extras"):
            (folder / name).mkdir()
        (folder / "uv.toml").write_text('no-index = true\nfind-links = ["index"]\ncache-dir = "cache"\n')
        self.env = {
            "PATH": str(folder / "bin"),
            "HOME": str(folder),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(folder / "index"),
        }

    def has(self, **programs):
        for name, path in programs.items():
            (self.folder / "bin" / name).symlink_to(path)

    def locks(self, file, *packages):
        lines = []
        for name, data in packages:
            (self.folder / "index" / name).write_bytes(data)
            lines.append(
                f"{name.split('-')[0]}==1 \\\n    --hash=sha256:{hashlib.sha256(data).hexdigest()}\n"
            )
        (self.folder / file).write_text("".join(lines))

    def sets_up(self, extra=None):
        """The environment, or the error's message. The steps that it reported are left in `steps`."""
        script = f"""
            import {{ installExtra, readyEnvironment }} from "./extension/environment.ts";
            const job = [new AbortController().signal, console.error], extra = {json.dumps(extra)};
            const work = async () => {{
                const environment = await readyEnvironment(...job);
                if (extra) await Promise.all([1, 2].map(() => installExtra(extra, ...job)));
                return environment;
            }};
            console.log(JSON.stringify(await work().catch((error) => error.message)));"""
        command = [BIN / "node", "--input-type=module", "-e", script]
        done = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        self.steps = done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def machine(tmp_path):
    """With uv, and a Python by a name that only uv looks for: pip's environments take seconds to make."""
    machine = Machine(tmp_path)
    machine.has(uv=UV, cpython3=PYTHON)
    return machine


def imports(environment, *modules):
    script = f"import sys; sys.path += sys.argv[1:]; import {', '.join(modules)}"
    command = [environment["python"], "-I", "-c", script, *environment["extras"]]
    return subprocess.run(command, capture_output=True).returncode == 0


def test_a_package_with_no_wheel_is_built_or_named_with_the_remedy(machine):
    machine.locks("requirements.txt", wheel("plain"), source("native"), source("liteparse"))

    machine.env["CC"] = "none"
    message = machine.sets_up()
    assert message.startswith("forage needs native, which has no wheel for Python 3.")
    assert "Install a compiler with `" in message and "package index" not in message
    assert list((machine.folder / "envs").iterdir()) == []

    del machine.env["CC"]
    assert imports(machine.sets_up(), "plain", "native", "liteparse")
    assert "building native from source" in machine.steps


def test_forage_goes_without_a_package_that_serves_one_kind_of_file(machine):
    machine.locks("requirements.txt", source("liteparse"), wheel("plain"))
    machine.env["CC"] = "none"
    environment = machine.sets_up()
    assert imports(environment, "plain") and not imports(environment, "liteparse")


def test_a_python_that_cannot_make_an_environment_gives_way_to_the_next(tmp_path):
    machine = Machine(tmp_path)
    machine.has(python=PYTHON)
    broken = machine.folder / "bin/python3"
    broken.write_text('#!/bin/sh\n[ "$2" = -c ] && echo /usr/bin/python3\n')
    broken.chmod(0o755)
    machine.locks("requirements.txt", wheel("plain"))
    machine.locks("extras/big.txt", wheel("large"))

    assert imports(machine.sets_up("big"), "plain", "large")
    assert "environment with python\n" in machine.steps

    machine.locks("extras/rare.txt", source("native"))
    assert "native has no wheel for this machine" in machine.sets_up("rare")


def test_an_extra_is_installed_once_when_asked_for_and_only_if_its_hash_fits(machine):
    machine.locks("requirements.txt", wheel("plain"))
    machine.locks("extras/big.txt", wheel("large"))
    machine.locks("extras/rare.txt", source("native"))
    machine.locks("extras/changed.txt", wheel("swapped"))
    with zipfile.ZipFile(machine.folder / "index" / wheel("swapped")[0], "a") as archive:
        archive.writestr("other.py", "")
    assert not imports(machine.sets_up(), "large")

    environment = machine.sets_up("big")
    assert imports(environment, "large")
    assert machine.steps.count("installing packages") == 1
    assert machine.sets_up("big") == environment and machine.steps == ""

    assert "native has no wheel for this machine" in machine.sets_up("rare")
    assert "no extra called" in machine.sets_up("../requirements")
    assert "hash" in machine.sets_up("changed").lower() and not imports(environment, "swapped")
