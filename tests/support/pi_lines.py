"""A child process that speaks JSON, one object a line."""

import json
import queue
import subprocess
import tempfile
import threading
from contextlib import suppress

PATIENCE = 60


class JsonLines:
    """`seen` keeps every message that was received, in order."""

    def __init__(self, command, *, env=None, cwd=None):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr, env=env, cwd=cwd
        )
        self.seen = []
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.close()
        finally:
            self.process.kill()
            self._stderr.close()

    @property
    def stderr(self):
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")

    def receive(self, timeout=PATIENCE):
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise AssertionError(f"Silent for {timeout} s after {self.seen[-3:]}\n{self.stderr}") from None
        assert line is not None, f"The process ended after {self.seen[-3:]}\n{self.stderr}"
        self.seen.append(json.loads(line))
        return self.seen[-1]

    def until(self, wanted, timeout=PATIENCE):
        """The next message for which `wanted` is true."""
        while not wanted(message := self.receive(timeout)):
            pass
        return message

    def close(self):
        """End its input and return its exit status."""
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait(PATIENCE)

    def _read(self):
        with self.process.stdout as stdout:
            for line in stdout:
                self._lines.put(line)
        self._lines.put(None)
