"""Lend the pixels that OCR read to a later step, since decoding a scan again would be slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

_recorded: ContextVar["list[np.ndarray] | None"] = ContextVar("page_images", default=None)


@contextmanager
def recording() -> Iterator["list[np.ndarray]"]:
    """Collect the images of the pages that are read as scans inside the block."""
    images: list[np.ndarray] = []
    token = _recorded.set(images)
    try:
        yield images
    finally:
        _recorded.reset(token)


def record(grey: "np.ndarray") -> None:
    """Offer the image of a whole page, as it is before it is turned upright."""
    if (images := _recorded.get()) is not None:
        images.append(grey)
