"""pi's full interface, in a tmux of its own."""

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.pi_lines import PATIENCE

TMUX = shutil.which("tmux")


class Terminal:
    def __init__(self, pi, *args, width=100, height=50):
        # Not under the test's folder: a socket's path is limited to about 100 bytes.
        self._folder = tempfile.TemporaryDirectory(prefix="forage-tmux-")
        self._env = pi.env
        settings = Path(self._folder.name, "tmux.conf")
        settings.write_text("set -g extended-keys on\nset -g remain-on-exit on\nset -g status off\n")
        size = ("-x", str(width), "-y", str(height))
        self._tmux("-f", str(settings), "new-session", "-d", *size, "-c", str(pi.project), *pi.command(*args))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")
        self._folder.cleanup()

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p")

    @property
    def title(self):
        return self._tmux("display-message", "-p", "#{pane_title}").strip()

    def choose(self, label):
        """Move down the open list to that row, and press Enter."""
        for _ in range(200):
            row = re.search(r"(?m)^→ .*", self.wait(r"(?m)^→ "))[0]
            if row.startswith(f"→ {label}"):
                return self.press("Enter")
            self.press("Down")
            self.wait(re.escape(row), gone=True)
        raise AssertionError(f"No row {label!r} in:\n{self.screen}")

    def press(self, *keys):
        for key in keys:
            self._tmux("send-keys", key)
            # An Escape and the next key, arriving together, would read as Alt and that key.
            time.sleep(0.15 if key == "Escape" else 0.02)

    def type(self, text):
        self._tmux("send-keys", "-l", "--", text)

    def submit(self, text):
        """Pasted, so that no completion menu opens and takes the Enter."""
        self.type(f"\x1b[200~{text}\x1b[201~")
        self.wait(re.escape(text[:20]))
        self.press("Enter")

    def resize(self, width, height):
        self._tmux("resize-window", "-x", str(width), "-y", str(height))

    def wait(self, pattern, *, gone=False):
        """The screen, once it matches the regular expression or, with `gone`, no longer does."""
        deadline = time.monotonic() + PATIENCE / 2
        while bool(re.search(pattern, screen := self.screen)) == gone:
            assert time.monotonic() < deadline, (
                f"{pattern!r} {'stayed on' if gone else 'never reached'}:\n{screen}"
            )
            time.sleep(0.05)
        return screen

    def _tmux(self, *args):
        command = [TMUX, "-u", "-S", str(Path(self._folder.name, "socket")), *args]
        return subprocess.run(command, env=self._env, capture_output=True, check=True).stdout.decode()
