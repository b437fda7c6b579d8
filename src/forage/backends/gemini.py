"""Gemini, grounded with Google Search."""

import asyncio
from bisect import bisect_left
from dataclasses import replace
from typing import Any

from forage.backends._answers import INCOMPLETE, Answer, instructions
from forage.backends._citations import unit_starts
from forage.core import Backend, Citation, Context, Findings, ForageError, Http, Query, Setting
from forage.vendors.faults import no_search
from forage.vendors.gemini import ENDPOINT, GEMINI, KEY, candidate, generate
from forage.vendors.gemini_models import DEFAULT_MODEL
from forage.vendors.queries import unapplied

_REDIRECT_PATH = "/grounding-api-redirect/"
_REDIRECT_SECONDS = 5.0
_MOST_REDIRECTS = 30

MODEL = Setting(
    "model", "", help=f"For search. Default: the active Gemini, else {DEFAULT_MODEL}.", project=True
)


async def search(query: Query, ctx: Context) -> Findings:
    connection = await GEMINI.connect(ctx, vendor_key=query.vendor_key)
    model = ctx.setting(MODEL) or connection.active or DEFAULT_MODEL
    ctx.progress(f"Asking Gemini ({model})")
    body = {
        "systemInstruction": {"parts": [{"text": instructions(query)}]},
        "contents": [{"role": "user", "parts": [{"text": query.text}]}],
        "tools": [{"google_search": {}}],
    }
    reply = await generate(connection, model, body)
    findings = reply.parse_json(parse).findings(model, unapplied(query))
    return await _without_redirects(findings, connection.http, min(_REDIRECT_SECONDS, ctx.remaining() / 2))


def parse(body: Any) -> Answer:
    first = candidate(body)
    grounding = first.get("groundingMetadata") or {}
    chunks = [chunk.get("web") or {} for chunk in grounding.get("groundingChunks") or ()]
    if not chunks and not grounding.get("webSearchQueries"):
        raise no_search(GEMINI.label)

    answer = Answer()
    urls = {index: chunk["uri"] for index, chunk in enumerate(chunks) if chunk.get("uri")}
    for index, url in urls.items():
        answer.add_source(url, chunks[index].get("title"))
    parts = enumerate(first["content"]["parts"])
    texts = {index: part["text"] for index, part in parts if "text" in part and not part.get("thought")}
    starts = {index: unit_starts(text, "utf-8") for index, text in texts.items()}
    citations: dict[int, list[Citation]] = {index: [] for index in texts}
    for support in grounding.get("groundingSupports") or ():
        if place := _place(support["segment"], texts, starts):
            cited = support.get("groundingChunkIndices") or ()
            citations[place[0]] += [Citation(place[1], urls[chunk]) for chunk in cited if chunk in urls]
    for index, text in texts.items():
        answer.add_text(text, citations[index])
    if first.get("finishReason") == "MAX_TOKENS":
        answer.notes.append(INCOMPLETE)
    return answer


def _place(segment: Any, texts: dict[int, str], starts: dict[int, list[int]]) -> tuple[int, int] | None:
    """The part and code point at which a claim ends. Its quoted text overrules its byte offsets."""
    named, claim = segment.get("partIndex", 0), segment.get("text", "")
    if named in texts:
        end = min(bisect_left(starts[named], segment.get("endIndex", 0)), len(texts[named]))
        if end and texts[named].endswith(claim, 0, end):
            return named, end
    for index in sorted(texts, key=lambda index: index != named):
        if claim and (at := texts[index].find(claim)) >= 0:
            return index, at + len(claim)
    return None


async def _without_redirects(findings: Findings, http: Http, seconds: float) -> Findings:
    """Sources arrive as Google's redirects, which hide the site and expire."""

    async def target(url: str) -> str:
        try:
            reply = await http.request("HEAD", url, redirects=False, any_status=True, timeout=seconds)
        except ForageError:
            return url
        location = reply.headers.get("location", "")
        return location if location.startswith(("http://", "https://")) else url

    hidden = [hit.url for hit in findings.hits if _REDIRECT_PATH in hit.url][:_MOST_REDIRECTS]
    real = dict(zip(hidden, await asyncio.gather(*map(target, hidden)), strict=True))
    hits = {(url := real.get(hit.url, hit.url)): replace(hit, url=url) for hit in findings.hits}
    citations = dict.fromkeys(replace(c, url=real.get(c.url, c.url)) for c in findings.citations)
    return replace(findings, hits=tuple(hits.values()), citations=tuple(citations))


BACKEND = Backend(
    label=GEMINI.label,
    access="vendor",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, MODEL),
    availability=GEMINI.availability,
    providers=(GEMINI.provider,),
    slow=True,
)
