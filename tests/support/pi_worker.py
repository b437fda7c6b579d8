"""A client of the worker's protocol, in the extension's place.

with Worker(cwd=tmp_path) as worker:
    text = worker.tool("web_fetch", url=...)["content"][0]["text"]
"""

import itertools
import sys
from pathlib import Path

from tests.support.pi_lines import PATIENCE, JsonLines

LAUNCHER = Path(__file__).resolve().parents[2] / "src/forage/faces/pi_worker/launch.py"


class WorkerError(Exception):
    """An error reply. `kind` is None unless it was a ForageError."""

    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]
        self.kind = error.get("data", {}).get("kind")


class Worker(JsonLines):
    """`context` goes with every call. `answers` maps the worker's questions to functions of their params."""

    def __init__(self, cwd, *, env=None, **context):
        super().__init__([sys.executable, "-I", "-X", "utf8", str(LAUNCHER)], env=env, cwd=cwd)
        self.context = {"cwd": str(cwd), "trusted": False, "session": "test", "logins": {}, **context}
        self.answers = {
            "models": lambda _: [],
            **dict.fromkeys(("auth", "confirm", "question"), lambda _: None),
        }
        self._ids = itertools.count(1)
        self._replies = {}

    def start(self, method, **params):
        """Send a request and return its id, for `result` or `cancel`."""
        id = next(self._ids)
        self.send(jsonrpc="2.0", id=id, method=method, params={"context": self.context, **params})
        return id

    def cancel(self, id):
        self.send(jsonrpc="2.0", method="cancel", params={"call": id})

    def result(self, id, timeout=PATIENCE):
        while id not in self._replies:
            self.receive(timeout)
        reply = self._replies.pop(id)
        if "error" in reply:
            raise WorkerError(reply["error"])
        return reply["result"]

    def call(self, method, **params):
        return self.result(self.start(method, **params))

    def tool(self, name, **arguments):
        return self.call("tool", name=name, arguments=arguments)

    def web(self, line=""):
        """What `/web <line>` prints."""
        return self.call("command", line=line)

    def sent(self, method):
        """The params of each notification or question of that kind so far."""
        return [message["params"] for message in self.seen if message.get("method") == method]

    def receive(self, timeout=PATIENCE):
        message = super().receive(timeout)
        if "method" not in message:
            self._replies[message["id"]] = message
        elif "id" in message:
            try:
                reply = {"result": self.answers[message["method"]](message["params"])}
            except RuntimeError as error:
                reply = {"error": {"code": -32000, "message": str(error)}}
            self.send(jsonrpc="2.0", id=message["id"], **reply)
        return message
