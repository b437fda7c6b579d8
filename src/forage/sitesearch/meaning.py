"""Reordering the leading passages by meaning, with a small sentence model that runs here."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from functools import lru_cache
from math import exp
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from forage.config import sections
from forage.config.files import expanded
from forage.core import ForageError
from forage.core.extras import Extra
from forage.core.patterns import regex
from forage.runtime.call import Call
from forage.sitesearch.ranking import Hit
from forage.store.site_index import SiteIndex
from forage.system.files import write_atomic

EXTRA = Extra("meaning", needed_for="ranking by meaning", modules=("onnxruntime", "tokenizers"))
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# A mirror may have only the branch. The digests say whether it is still this model.
_REVISIONS = ("751bff37182d3f1213fa05d7196b954e230abad9", "main")
_FILES = {
    "tokenizer.json": ("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    "model.onnx": (
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
}
_LARGEST = 50 << 20
_REST_SECONDS = 600
_LEADERS = 50
_TOKENS = 112
_WEIGHT = 5.0
_NOT_WORDS = regex(r"[^\w\s.,]|_")


class Model:
    """`folder` holds a sentence model whose vector is the mean of its tokens'."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
        from tokenizers import Tokenizer  # type: ignore[import-not-found, import-untyped, unused-ignore]

        self.name = f"{folder} {(folder / 'model.onnx').stat().st_size}"
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 2
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(folder / "model.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def vector(self, text: str) -> NDArray[np.float32]:
        """One at a time: a quantised model's result depends on what shares its batch."""
        *tokens, closing = self._tokenizer.encode(text[: 12 * _TOKENS]).ids
        ids = np.array([[*tokens[: _TOKENS - 1], closing]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)


async def prepare(call: Call) -> Model:
    """Installs and downloads what is missing."""
    memory = call.shared.memory["sites"]
    await EXTRA.require(call.caller.host)
    async with memory.setdefault("model turn", asyncio.Lock()):
        if chosen := call.config.get("sites", sections.SITE_MODEL_DIR):
            folder = call.caller.cwd / expanded(chosen)
        else:
            folder = call.store.root / "models" / _REPOSITORY.partition("/")[2]
            for name in (name for name in _FILES if not (folder / name).is_file()):
                await _download(call, folder / name)
        return await call.offload(_load, folder)


async def ready(call: Call, seconds: float) -> Model:
    """As `prepare`, for a question: it does not wait long, or again for what has just failed."""
    memory = call.shared.memory["sites"]
    error, until = memory.get("model failure", (None, 0.0))
    if error and time.monotonic() < until and not call.config.get("sites", sections.SITE_MODEL_DIR):
        raise error
    try:
        async with call.deadline(seconds, "Getting the model") as timed:
            return await prepare(timed)
    except ForageError as failure:
        if failure.kind != "missing_tool":
            memory["model failure"] = failure, time.monotonic() + _REST_SECONDS
        raise


def reordered(model: Model, index: SiteIndex, question: str, hits: Sequence[Hit]) -> list[Hit]:
    """A passage's vector is kept from the first question that it was a leader for. Blocks."""
    index.use_model(model.name)
    leaders = hits[:_LEADERS]
    known = dict(index.vectors(hit.piece.number for hit in leaders))
    fresh = {
        piece.number: model.vector(f"{piece.name}: {_NOT_WORDS.sub(' ', piece.body)}").astype("<f2").tobytes()
        for piece in (hit.piece for hit in leaders)
        if piece.number not in known
    }
    if fresh:
        index.add_vectors(fresh.items())
    asked, vectors = model.vector(question), known | fresh
    likeness = [float(asked @ np.frombuffer(vectors[hit.piece.number], "<f2")) for hit in leaders]
    # The root keeps the scores as far apart as they were, so that the same share of them is quoted.
    weighed = (
        hit._replace(score=(hit.score * exp(_WEIGHT * like)) ** 0.6)
        for hit, like in zip(leaders, likeness, strict=True)
    )
    return sorted(weighed, key=lambda hit: -hit.score)


@lru_cache(maxsize=1)
def _load(folder: Path) -> Model:
    try:
        model = Model(folder)
        model.vector("")
    except Exception as error:  # Both libraries raise types of their own.
        raise ForageError(
            "config",
            f"The model in {folder} could not be loaded ({type(error).__name__}).",
            "It needs `model.onnx` and `tokenizer.json`. Delete a downloaded one to get it again.",
        ) from None
    return model


async def _download(call: Call, path: Path) -> None:
    source, digest = _FILES[path.name]
    http, hub = call.context("registries").http, sections.MODEL_HUB.origins[0]
    call.progress(f"Downloading {_REPOSITORY} (24 MB)")
    for revision in _REVISIONS:
        url = f"{hub}/{_REPOSITORY}/resolve/{revision}/{source}"
        reply = await http.get(url, max_bytes=_LARGEST, any_status=revision != _REVISIONS[-1])
        if reply.status == 200:
            break
    if hashlib.sha256(reply.body).hexdigest() != digest:
        raise ForageError(
            "bad_reply", f"The hub sent another {source} than expected.", "Set `sites.model_dir` to a copy."
        )
    try:
        await call.offload(write_atomic, path, reply.body)
    except OSError as error:
        message = f"{path} cannot be written: {error.strerror}."
        raise ForageError("config", message, "Check its folder.") from None
