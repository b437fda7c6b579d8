"""Writing a fetch's images to files, since stdout is for text."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from forage.core import ForageError, Image, one_line

_ENDINGS = {"image/jpeg": "jpg", "image/png": "png", "image/gif": "gif", "image/webp": "webp"}


def save_images(images: Sequence[Image], folder: Path | None) -> list[dict[str, str]]:
    """Each name holds a hash of the content, so no other file is ever replaced."""
    if not images:
        return []
    saved = []
    try:
        folder = folder.absolute() if folder else Path(tempfile.mkdtemp(prefix="forage-images-"))
        folder.mkdir(parents=True, exist_ok=True)
        for number, image in enumerate(images, 1):
            digest = hashlib.sha256(image.data).hexdigest()[:8]
            path = folder / f"{number:02}-{digest}.{_ENDINGS.get(image.mime_type, 'img')}"
            path.write_bytes(image.data)
            saved.append(
                {"path": str(path), "mime_type": image.mime_type, "caption": one_line(image.caption)}
            )
    except OSError as error:
        raise ForageError(
            "config",
            f"The images cannot be written to {folder or 'a temporary folder'}: {error.strerror}.",
            "Name another folder with --images.",
        ) from None
    return saved
