"""The command line, pi's worker and the MCP server behind one interface, each in a process of its own."""

import json
import os
import subprocess
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from forage.config.pi import trusts
from tests.support.command import COMMAND, spawn
from tests.support.pi_lines import PATIENCE, JsonLines
from tests.support.pi_worker import Worker, WorkerError


@dataclass
class Answer:
    """`kind` is None on success."""

    text: str
    kind: str | None = None
    structured: dict = field(default_factory=dict)


def _words(tool, arguments):
    words = [tool.removeprefix("web_")]
    for key, value in arguments.items():
        if key in ("url", "urls", "query", "queries", "id"):
            words += value if isinstance(value, list) else [value]
        else:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


class CommandLine:
    def __init__(self, cwd):
        self._cwd = cwd
        self.output = ""

    def starting(self, name, **arguments):
        """A context in which the call is under way. It gives the process that serves it."""
        return spawn(*_words(name, arguments), cwd=self._cwd)

    def tool(self, name, **arguments):
        done = self.run(*_words(name, arguments), "--json")
        result = json.loads(done.stdout)
        if error := result.get("error"):
            assert done.returncode != 0
            return Answer(f"{error['message']} {error['hint']}", error["kind"])
        return Answer(result["text"], None, result)

    def run(self, *words):
        done = subprocess.run(
            [*COMMAND, *words], cwd=self._cwd, capture_output=True, encoding="utf-8", timeout=PATIENCE
        )
        self.output += done.stdout + done.stderr
        return done


class PiWorker:
    def __init__(self, worker):
        self.server = worker

    @property
    def output(self):
        return json.dumps(self.server.seen) + self.server.stderr

    def starting(self, name, **arguments):
        self.server.start("tool", name=name, arguments=arguments)
        return nullcontext(self.server.process)

    def tool(self, name, **arguments):
        try:
            result = self.server.tool(name, **arguments)
        except WorkerError as error:
            return Answer(str(error), error.kind or "crash")
        return Answer(result["content"][0]["text"], None, result["structuredContent"])


class Mcp(PiWorker):
    def __init__(self, server):
        super().__init__(server)
        client = {"name": "test", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        server.send(jsonrpc="2.0", method="notifications/initialized")

    def starting(self, name, **arguments):
        params = {"name": name, "arguments": arguments}
        self.server.send(jsonrpc="2.0", id="open", method="tools/call", params=params)
        return nullcontext(self.server.process)

    def tool(self, name, **arguments):
        result = self._ask("tools/call", name=name, arguments=arguments)
        kind = result["_meta"]["forage/error"]["kind"] if result.get("isError") else None
        return Answer(result["content"][0]["text"], kind, result.get("structuredContent", {}))

    def _ask(self, method, **params):
        id = len(self.server.seen) + 1
        self.server.send(jsonrpc="2.0", id=id, method=method, params=params)
        return self.server.until(lambda message: message.get("id") == id)["result"]


@contextmanager
def open_face(name, cwd):
    if name == "cli":
        yield CommandLine(cwd)
    elif name == "worker":
        with Worker(cwd, trusted=trusts(cwd, os.environ)) as worker:
            yield PiWorker(worker)
    else:
        with JsonLines([*COMMAND, "mcp"], cwd=cwd) as server:
            yield Mcp(server)
