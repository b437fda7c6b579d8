"""The DevTools protocol over a pair of pipes: JSON messages, each ended by a zero byte."""

import asyncio
import itertools
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import msgspec

Message = dict[str, Any]
Listener = Callable[[str, Message], None]

# A page chooses what some events hold, such as the body of a request.
_LONGEST_MESSAGE = 128 << 20


class Refusal(Exception):
    """The browser could not carry out a command, mostly because the page had moved on."""


class Disconnected(Exception):
    """The browser has ended."""


class DevTools:
    """Owns both descriptors. Threads serve them, since asyncio cannot wait on Windows' anonymous pipes."""

    def __init__(self, reading: int, writing: int) -> None:
        self.is_open = True
        self.listeners: dict[str, Listener] = {}
        """By session. Each hears that session's events, and "disconnected"."""
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Message]] = {}
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._read, args=(reading,), daemon=True).start()
        threading.Thread(target=self._write, args=(writing,), daemon=True).start()

    def post(self, method: str, session: str = "", **params: Any) -> int:
        """Send a command whose answer does not matter. Bytes go as base64."""
        id = next(self._ids)
        message = {"id": id, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self._outbox.put(msgspec.json.encode(message) + b"\0")
        return id

    async def ask(self, method: str, session: str = "", **params: Any) -> Message:
        if not self.is_open:
            raise Disconnected
        id = self.post(method, session, **params)
        answer: asyncio.Future[Message] = self._loop.create_future()
        self._awaited[id] = answer
        try:
            return await answer
        finally:
            del self._awaited[id]

    def close(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        self._outbox.put(None)
        for answer in self._awaited.values():
            if not answer.done():
                answer.set_exception(Disconnected())
        for listener in list(self.listeners.values()):
            listener("disconnected", {})

    def _deliver(self, message: Message) -> None:
        if "id" not in message:
            if listener := self.listeners.get(message.get("sessionId", "")):
                listener(message["method"], message.get("params", {}))
        elif (answer := self._awaited.get(message["id"])) and not answer.done():
            if "error" in message:
                answer.set_exception(Refusal(message["error"].get("message", "")))
            else:
                answer.set_result(message["result"])

    def _read(self, descriptor: int) -> None:
        # Not msgspec: a page's strings may hold half of a surrogate pair, which it rejects.
        import json

        unfinished = bytearray()
        with suppress(OSError, ValueError, RuntimeError):
            while len(unfinished) < _LONGEST_MESSAGE and (chunk := os.read(descriptor, 1 << 20)):
                *ends, rest = chunk.split(b"\0")
                for end in ends:
                    unfinished += end
                    self._loop.call_soon_threadsafe(self._deliver, json.loads(unfinished))
                    unfinished.clear()
                unfinished += rest
        os.close(descriptor)
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self.close)

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
            while (message := self._outbox.get()) is not None:
                pipe.write(message)
                pipe.flush()
