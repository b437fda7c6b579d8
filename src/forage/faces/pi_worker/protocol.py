"""JSON-RPC 2.0, one UTF-8 object a line, in both directions. Every request gets exactly one reply."""

import asyncio
import itertools
import json
import threading
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from forage.core import ForageError, one_line

LINE_LIMIT = 16 << 20
WIND_DOWN_SECONDS = 2.0

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
UNKNOWN_METHOD = -32601
INTERNAL_ERROR = -32603
FAILED = -32000
CANCELLED = -32800

Id = int | str


class HostError(Exception):
    """pi answered a question with an error."""


@dataclass(frozen=True)
class Request:
    """One call from pi. What it sends back carries its id as `call`."""

    server: "Server"
    id: Id
    params: Mapping[str, Any]

    def text(self, name: str) -> str:
        value = self.params.get(name)
        if not isinstance(value, str):
            raise malformed(f"`{name}` must be text")
        return value

    def notify(self, method: str, **params: object) -> None:
        self.server.send(method=method, params={"call": self.id, **params})

    def progress(self, text: str) -> None:
        self.notify("progress", text=one_line(text))

    async def ask(self, method: str, **params: object) -> Any:
        return await self.server.ask(method, {"call": self.id, **params})


Method = Callable[[Request], Awaitable[object]]


def malformed(problem: str) -> ForageError:
    return ForageError(
        "bad_request", f"forage's worker got a malformed request: {problem}.", "Run /reload in pi."
    )


class Server:
    def __init__(self, methods: Mapping[str, Method], outgoing: IO[bytes]) -> None:
        self._methods = methods
        self._outgoing = outgoing
        self._writing = threading.Lock()
        self._calls: dict[Id, asyncio.Task[object]] = {}
        self._questions: dict[Id, asyncio.Future[Any]] = {}
        self._question_ids = itertools.count(1)
        self._ended = asyncio.Event()

    async def run(self, incoming: IO[bytes]) -> None:
        """Serve until the input ends, which also covers a killed pi; then cancel what is open."""
        # A thread, because asyncio cannot read an inherited pipe on Windows.
        threading.Thread(target=self._read, args=(incoming, asyncio.get_running_loop()), daemon=True).start()
        await self._ended.wait()
        if tasks := list(self._calls.values()):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=WIND_DOWN_SECONDS)

    def stop(self) -> None:
        self._ended.set()

    def send(self, **message: object) -> None:
        """Safe from any thread."""
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"), allow_nan=False)
        # With pi gone the input has ended too, and that stops the worker.
        with self._writing, suppress(OSError):
            self._outgoing.write(line.encode() + b"\n")
            self._outgoing.flush()

    async def ask(self, method: str, params: Mapping[str, object]) -> Any:
        id = next(self._question_ids)
        answer = self._questions[id] = asyncio.get_running_loop().create_future()
        try:
            self.send(id=id, method=method, params=params)
            return await answer
        finally:
            del self._questions[id]

    def _read(self, incoming: IO[bytes], loop: asyncio.AbstractEventLoop) -> None:
        # RuntimeError: a signal has closed the loop already.
        with suppress(RuntimeError):
            with suppress(OSError):
                while line := incoming.readline(LINE_LIMIT + 1):
                    loop.call_soon_threadsafe(self._receive, line)
                    while len(line) > LINE_LIMIT and not line.endswith(b"\n"):
                        line = incoming.readline(LINE_LIMIT + 1)
            loop.call_soon_threadsafe(self.stop)

    def _receive(self, line: bytes) -> None:
        if len(line) > LINE_LIMIT:
            return self._refuse(None, INVALID_REQUEST, f"The message is over {LINE_LIMIT >> 20} MiB.")
        if not line.strip():
            return None
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return self._refuse(None, PARSE_ERROR, "The line is not JSON.")
        if not isinstance(message, dict):
            return self._refuse(None, INVALID_REQUEST, "A message must be an object.")
        id, method, params = _as_id(message.get("id")), message.get("method"), message.get("params", {})
        if method is None and ("result" in message or "error" in message):
            return self._answered(id, message)
        if not isinstance(method, str) or not isinstance(params, dict) or (id is None and "id" in message):
            return self._refuse(id, INVALID_REQUEST, "A request needs an id, a method and named params.")
        return self._notified(method, params) if id is None else self._start(id, method, params)

    def _notified(self, method: str, params: dict[str, Any]) -> None:
        id = _as_id(params.get("call"))
        # A second cancellation would interrupt the clean-up after the first.
        if method == "cancel" and id in self._calls and not self._calls[id].cancelling():
            self._calls[id].cancel()

    def _answered(self, id: Id | None, message: dict[str, Any]) -> None:
        answer = None if id is None else self._questions.get(id)
        if answer is None or answer.done():
            return
        if (error := message.get("error")) is None:
            answer.set_result(message.get("result"))
        else:
            answer.set_exception(HostError(error.get("message") if isinstance(error, dict) else error))

    def _start(self, id: Id, name: str, params: dict[str, Any]) -> None:
        if id in self._calls:
            return self._refuse(None, INVALID_REQUEST, "That id belongs to an open call.")
        if name not in self._methods:
            return self._refuse(id, UNKNOWN_METHOD, f"There is no method {one_line(name, 40)!r}.")
        task = self._calls[id] = asyncio.ensure_future(self._methods[name](Request(self, id, params)))
        # A callback, since a task that is cancelled before its first step runs none of its own code.
        return task.add_done_callback(lambda _: self._finish(id))

    def _finish(self, id: Id) -> None:
        try:
            self.send(id=id, result=self._calls.pop(id).result())
        except asyncio.CancelledError:
            self._refuse(id, CANCELLED, "Cancelled.")
        except ForageError as error:
            self.send(id=id, error={"code": FAILED, "message": str(error), "data": error.as_dict()})
        except Exception as error:
            self._refuse(id, INTERNAL_ERROR, _unexpected(error))

    def _refuse(self, id: Id | None, code: int, message: str) -> None:
        self.send(id=id, error={"code": code, "message": message})


def _as_id(value: object) -> Id | None:
    return value if isinstance(value, int | str) and not isinstance(value, bool) else None


def _unexpected(error: Exception) -> str:
    # Not the exception's own text, which nothing has cleared of secrets.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"forage failed unexpectedly ({type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}). "
        "This is a fault in forage; other calls should still work."
    )
