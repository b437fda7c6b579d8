"""Caption files: WebVTT, and YouTube's json3."""

from forage.core import Document
from forage.extraction.body import Body, Format


def sniff(body: Body) -> bool:
    return body.is_converted and (body.head.lstrip().startswith("WEBVTT") or body.holds('"tStartMs"'))


def convert(body: Body) -> Document | None:
    from forage.extraction import captions

    if captions.is_vtt(body.text):
        return captions.vtt_document(body.text)
    return captions.json3_document(body.text) if captions.is_json3(body.text) else None


FORMAT = Format("caption file", sniff, convert, rank=20)
