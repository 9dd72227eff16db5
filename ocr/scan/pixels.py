"""Small operations on grey images that several steps use."""

import cv2
import numpy as np
from PIL.Image import Image

STRIP_ROWS = 128
INPUT_LEVELS = np.arange(256, dtype=np.float32) / 127.5 - 1


def taken(image: Image) -> np.ndarray:
    """An image's pixels. It is copied in strips and then closed, so that memory holds it once."""
    channels = np.asarray(image.crop((0, 0, 1, 1))).shape[2:]
    pixels = np.empty((image.height, image.width, *channels), np.uint8)
    for top in range(0, image.height, STRIP_ROWS):
        strip = pixels[top : top + STRIP_ROWS]
        strip[:] = np.asarray(image.crop((0, top, image.width, top + len(strip))))
    image.close()
    return pixels


def shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    """Downscale by a whole factor, which is several times as fast as by any other."""
    while factor > 1:
        step = 2 if factor % 2 == 0 else factor
        height, width = (max(1, side // step) for side in image.shape[:2])
        image = image[: height * step, : width * step]
        image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
        factor //= step
    return image


def resized(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resize. Area averaging is five times as slow, so it is used only below half size."""
    scale = min(height / image.shape[0], width / image.shape[1])
    way = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=way)


def widened(image: np.ndarray, margin: int) -> np.ndarray:
    """Add white columns on both sides."""
    return cv2.copyMakeBorder(image, 0, 0, margin, margin, cv2.BORDER_CONSTANT, value=[255])


def morph(image: np.ndarray, operation: int, width: float, height: float) -> np.ndarray:
    """Apply a morphological operation with a rectangle, made odd so that nothing shifts."""
    return cv2.morphologyEx(image, operation, np.ones((int(height) | 1, int(width) | 1), np.uint8))


def stretched(image: np.ndarray, palest: int) -> np.ndarray:
    """Stretch the contrast until the darkest pixel is black, or else the level `palest` is."""
    darkest = min(int(image.min()), palest)
    if not darkest:
        return image.copy()
    span = 255 - darkest
    return cv2.convertScaleAbs(image, alpha=255 / span, beta=-darkest * 255 / span)


def dark_on_white(image: np.ndarray, paper: float, ink: float) -> np.ndarray:
    """Turn the grey level of the paper into white and that of the ink into black."""
    darkness = (np.arange(256) - paper) / (ink - paper or 1)
    return cv2.LUT(image, np.interp(darkness, [0, 1], [255, 0]).astype(np.uint8))


def quantile(image: np.ndarray, share: float) -> int:
    """The grey level that this share of the pixels does not exceed."""
    sample = image[:: 1 + image.size // 50_000]
    counts = np.cumsum(cv2.calcHist([sample], [0], None, [256], [0, 256]))
    return int(np.searchsorted(counts, share * counts[-1]))


def as_input(image: np.ndarray) -> np.ndarray:
    """Convert to a network's input: a batch of one, with black at -1 and white at 1."""
    return cv2.LUT(image, INPUT_LEVELS)[None, None]


def is_bilevel(image: np.ndarray) -> bool:
    sample = image[::16, ::16]
    return image.ndim == 2 and bool(np.all((sample == 0) | (sample == 255)))
