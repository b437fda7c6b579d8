"""Real pi with the extension, a throw-away home and a scripted model.

with Pi(tmp_path) as pi:
    pi.configure('[network]\\nallow_private = ["127.0.0.1/32"]')
    [page] = pi.run(("web_fetch", {"url": ...})).results
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.pi_lines import PATIENCE, JsonLines
from tests.support.pi_model import ScriptedModel, text_of

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / ".cache/pi/node_modules/.bin"
MISSING = None if (BIN / "pi").exists() else "needs pi: run scripts/node-tools"


@dataclass(frozen=True)
class Result:
    """One finished tool call."""

    tool: str
    text: str
    failed: bool
    raw: dict


@dataclass(frozen=True)
class Run:
    events: list
    stderr: str = ""

    @property
    def results(self):
        ends = [e for e in self.events if e["type"] == "tool_execution_end" and not e.get("parentToolCallId")]
        return [Result(e["toolName"], text_of(e["result"]), e["isError"], e["result"]) for e in ends]

    @property
    def progress(self):
        return [text_of(e["partialResult"]) for e in self.events if e["type"] == "tool_execution_update"]


class Pi:
    """`env` is all that pi inherits, so no key or proxy of the machine reaches it.

    `extensions` are loaded with -e; empty it to use what `pi install` has set up.
    """

    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "project"
        self.agent_dir = self.home / ".pi/agent"
        self.config = self.home / ".config/forage/config.toml"
        for path in (self.agent_dir, self.project, self.config.parent):
            path.mkdir(parents=True, exist_ok=True)
        self.model = ScriptedModel()
        self.extensions = [ROOT]
        self.env = {
            "PATH": os.pathsep.join([str(BIN), os.defpath]),
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": str(self.config.parents[1]),
            "LANG": "C.UTF-8",
            "PI_CODING_AGENT_DIR": str(self.agent_dir),
            "PI_OFFLINE": "1",
            "PI_SKIP_VERSION_CHECK": "1",
            "FORAGE_PYTHON": sys.executable,
        }
        self._providers = {}
        self.add_provider("scripted")
        self.write("settings.json", {"retry": {"enabled": False}})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.model.close()

    def configure(self, toml):
        self.config.write_text(toml, encoding="utf-8")

    def write(self, name, value):
        """A JSON file in pi's agent folder, such as auth.json."""
        (self.agent_dir / name).write_text(json.dumps(value))

    def add_provider(self, id, model="m", **fields):
        """A provider whose chat is the scripted model's, whatever its name."""
        self._providers[id] = {
            "baseUrl": self.model.url,
            "api": "openai-completions",
            "apiKey": f"key-of-{id}",
            "models": [{"id": model, "api": "openai-completions", "input": ["text", "image"]}],
            **fields,
        }
        self.write("models.json", {"providers": self._providers})

    def command(self, *args):
        loads = [word for path in self.extensions for word in ("-e", str(path))]
        return [str(BIN / "pi"), "--model", "scripted/m", *loads, *args]

    def execute(self, command, timeout=PATIENCE):
        done = subprocess.run(
            command,
            env=self.env,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
        )
        stdout, stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == 0, stdout[-2000:] + stderr
        return stdout, stderr

    def run(self, *steps, args=(), timeout=PATIENCE):
        """One headless prompt, in which the model plays `steps` (see ScriptedModel)."""
        command = self.command("--mode", "json", "--no-session", *args, self.model.script(*steps))
        stdout, stderr = self.execute(command, timeout)
        return Run([json.loads(line) for line in stdout.split("\n") if line], stderr)

    def session(self, *args):
        return Session(self, args)


class Session(JsonLines):
    """pi in RPC mode, for several prompts in one process. `replies` answer its dialogs, in order."""

    def __init__(self, pi, args):
        super().__init__(pi.command("--mode", "rpc", "--no-session", *args), env=pi.env, cwd=pi.project)
        self._model = pi.model
        self.replies = []

    def request(self, type, **fields):
        self.send(type=type, **fields)
        response = self.until(lambda message: message["type"] == "response" and message["command"] == type)
        assert response["success"], response
        return response.get("data")

    def begin(self, *steps):
        self._mark = len(self.seen)
        self.send(type="prompt", message=self._model.script(*steps))

    def finish(self):
        self.until(lambda message: message["type"] == "agent_settled")
        return Run(self.seen[self._mark :])

    def run(self, *steps):
        self.begin(*steps)
        return self.finish()

    def slash(self, line):
        """Run a slash command and return what it told the user."""
        before = len(self.notices)
        self.request("prompt", message=line)
        return "\n".join(self.notices[before:])

    @property
    def notices(self):
        return [message["message"] for message in self.seen if message.get("method") == "notify"]

    @property
    def status(self):
        return [message["statusText"] for message in self.seen if message.get("method") == "setStatus"][-1]

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if any(word.endswith("launch.py") for word in child.cmdline())]

    def receive(self, timeout=PATIENCE):
        message = super().receive(timeout)
        if message.get("method") in ("select", "input", "confirm"):
            reply = self.replies.pop(0) if self.replies else None
            if message["method"] == "select" and reply:
                reply = next(option for option in message["options"] if option.startswith(reply))
            field = "confirmed" if message["method"] == "confirm" else "value"
            answer = {"cancelled": True} if reply is None else {field: reply}
            self.send(type="extension_ui_response", id=message["id"], **answer)
        return message
