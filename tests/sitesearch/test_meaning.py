import hashlib
import os
from pathlib import Path

import numpy as np
import pytest

from forage import ForageError
from forage.service.site_keeping import prepare_model
from forage.sitesearch import meaning

QUESTION = "make the lamp less bright"


@pytest.fixture
def site(docs):
    docs.page("/dim.html", "Dimming", "Lower the wick, and the lamp gives a fainter light.")
    docs.page("/paint.html", "Paint", "Make the lamp in any colour. It is sold with a tin of paint.")
    return docs.page("/", "Start", links=["dim.html", "paint.html"])


async def test_the_model_reorders_the_leaders_and_embeds_each_once(client, site, configure, monkeypatch):
    embedded = []

    class Model:
        name = "two topics"

        def vector(self, text):
            embedded.append(text)
            return np.array([1, 0] if "bright" in text or "fainter" in text else [0, 1], np.float32)

    async def prepare(call):
        return Model()

    monkeypatch.setattr(meaning, "prepare", prepare)
    assert (await client.search(QUESTION, site=site)).hits[0].title == "Paint"
    configure({"sites.model": True})
    for _ in range(2):
        assert (await client.search(QUESTION, site=site)).hits[0].title == "Dimming"
    assert len([text for text in embedded if "fainter" in text]) == 1


async def test_a_download_is_checked_and_may_come_from_a_mirror_of_the_branch(
    call, configure, web, monkeypatch
):
    pytest.importorskip("onnxruntime", reason="needs the `meaning` extra")
    configure({"registries.models_url": web.origin})
    web.reply("/Xenova/all-MiniLM-L6-v2/resolve/main/*", "no model")
    with pytest.raises(ForageError, match="another tokenizer"):
        await prepare_model(call())
    assert not list(call().store.root.glob("models/*/*"))

    digest = hashlib.sha256(b"no model").hexdigest()
    monkeypatch.setattr(
        meaning, "_FILES", {name: (name, digest) for name in ("tokenizer.json", "model.onnx")}
    )
    with pytest.raises(ForageError, match="could not be loaded"):
        await prepare_model(call())
    assert len(list(call().store.root.glob("models/*/*"))) == 2


REAL = os.environ.get("FORAGE_MODEL_DIR")


@pytest.mark.skipif(not REAL, reason="needs the model's files in FORAGE_MODEL_DIR")
def test_the_real_model_knows_a_paraphrase():
    vector = meaning.Model(Path(REAL)).vector
    assert vector(QUESTION) @ vector("dim the light") > vector(QUESTION) @ vector("make a tin of paint")
