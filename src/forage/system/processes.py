"""Running programs so that nothing outlives the call: no process and no temporary folder."""

import asyncio
import errno
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from forage.core import Completed, ForageError
from forage.core.patterns import regex

OUTPUT_LIMIT = 50 << 20
_STDERR_KEPT = 16 << 10
_DRAIN_SECONDS = 2
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# What cmd.exe acts on in an argument. One with a space is quoted, which protects the second kind.
_READ_BY_CMD = regex(r'["%\r\n]|^[^ ]*[&|<>^][^ ]*$')


def module_command(module: str) -> list[str]:
    """Runs `module.main()`. Isolated mode keeps the user's project off the import path."""
    start = "import sys, importlib; sys.path[:] = sys.argv.pop(1).split(sys.argv.pop(1));"
    # The path is ours, passed on whole: forage may be run from its source folder rather than installed.
    path = os.pathsep.join(entry for entry in sys.path if entry)
    call = "sys.exit(importlib.import_module(sys.argv.pop(1)).main())"
    return [sys.executable, "-I", "-c", start + call, path, os.pathsep, module]


@contextmanager
def scratch() -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="forage-", ignore_cleanup_errors=True)
            )
        except OSError as error:
            raise _no_room(error) from None
        # The pause lets a program that writes there be ended first.
        stack.enter_context(_if_we_are_killed('command -p sleep 0.3; command -p rm -rf -- "$1"', folder))
        try:
            yield Path(folder)
        except (OSError, ExceptionGroup) as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            if isinstance(cause, OSError) and cause.errno in _OUT_OF_ROOM:
                raise _no_room(cause) from None
            raise


def _no_room(error: OSError) -> ForageError:
    return ForageError(
        "config",
        f"A temporary file cannot be written: {error.strerror}.",
        "Free some disk space, or set TMPDIR to another folder.",
    )


class _Output(asyncio.SubprocessProtocol):
    def __init__(self, max_bytes: int) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()
        self.overflowed = False
        self.ended = asyncio.Event()
        self.drained = asyncio.Event()
        self._max_bytes = max_bytes

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr = (self.stderr + data)[-_STDERR_KEPT:]
        elif len(self.stdout) + len(data) <= self._max_bytes:
            self.stdout += data
        else:
            self.overflowed = True
            self.ended.set()

    def process_exited(self) -> None:
        self.ended.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run(
    name: str,
    command: Sequence[str] | str,
    *,
    stdin: bytes | None = None,
    env: Mapping[str, str | None] | None = None,
    cwd: Path | None = None,
    timeout: float | None = None,
    max_bytes: int = OUTPUT_LIMIT,
) -> Completed:
    """A `command` that is one string is a line for the system's shell."""
    if sys.platform == "win32" and not isinstance(command, str):
        _check_batch_file(name, command)
    environment = {key: value for key, value in {**os.environ, **(env or {})}.items() if value is not None}
    output = _Output(max_bytes)
    try:
        process = await _start(command, output, environment, cwd, takes_input=stdin is not None)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "an argument holds a NUL character"
        raise ForageError(
            "missing_tool", f"{name} could not be started: {reason}.", "Check that it runs."
        ) from None

    try:
        with ends_with_us(process.get_pid()):
            if isinstance(pipe := process.get_pipe_transport(0), asyncio.WriteTransport):
                pipe.write(stdin or b"")
                pipe.write_eof()
            async with asyncio.timeout(timeout):
                await output.ended.wait()
    except TimeoutError:
        raise ForageError("timeout", f"{name} did not finish in {timeout:g} s.", "Try again.") from None
    finally:
        _end_group(process)
        try:
            # A descendant that left the group can hold the pipes open for ever.
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    await output.drained.wait()
        finally:
            process.close()
    if output.overflowed:
        raise ForageError("too_large", f"{name} wrote more than {max_bytes:,} bytes.", "Ask for less.")
    return Completed(
        process.get_returncode() or 0, bytes(output.stdout), output.stderr.decode(errors="replace")
    )


def _check_batch_file(name: str, command: Sequence[str]) -> None:
    """Windows runs one through the shell, where text from the web could become a command."""
    program, *arguments = command
    if program.lower().endswith((".bat", ".cmd")) and any(map(_READ_BY_CMD.search, arguments)):
        raise ForageError(
            "missing_tool",
            f"{name} is installed as a batch file, which cannot be given this call's arguments safely.",
            f"Set `programs.{name}` to the path of its .exe.",
        )


async def _start(
    command: Sequence[str] | str, output: _Output, env: dict[str, str], cwd: Path | None, *, takes_input: bool
) -> asyncio.SubprocessTransport:
    loop = asyncio.get_running_loop()
    options: dict[str, Any] = {
        "stdin": subprocess.PIPE if takes_input else subprocess.DEVNULL,
        "env": env,
        "cwd": cwd,
        # Its own group, so that its children can be ended too; and no terminal to prompt on.
        "start_new_session": True,
        "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0),
    }
    starting = asyncio.ensure_future(
        loop.subprocess_shell(lambda: output, command, **options)
        if isinstance(command, str)
        else loop.subprocess_exec(lambda: output, *command, **options)
    )
    try:
        return (await asyncio.shield(starting))[0]
    except asyncio.CancelledError:
        # Cancelled here, asyncio would end the program alone, and then wait for its children.
        with suppress(OSError, ValueError):
            process, _ = await starting
            _end_group(process)
            process.close()
        raise


def _end_group(process: asyncio.SubprocessTransport) -> None:
    # Windows may have given the id of a finished process to another.
    if sys.platform != "win32" or process.get_returncode() is None:
        end_group(process.get_pid())


def end_group(pid: int) -> None:
    """Kill a child that was started with `start_new_session`, and its descendants."""
    with suppress(OSError):
        if sys.platform == "win32":
            # By its whole path: Windows would look in the working folder first.
            taskkill = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def ends_with_us(pid: int) -> AbstractContextManager[None]:
    """While this is open, a child started with `start_new_session` dies with forage, descendants and all.

    On Windows, closing it ends them too.
    """
    if sys.platform == "win32":
        from forage.system.windows_jobs import job_of

        return job_of(pid)
    return _if_we_are_killed('kill -s KILL -- "-$1"', str(pid))


@contextmanager
def _if_we_are_killed(script: str, argument: str) -> Iterator[None]:
    """A killed process runs no `finally`, so a shell waits on a pipe and cleans up if that closes."""
    if sys.platform == "win32":
        yield
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read -r _; {script}", "forage-cleanup", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()
