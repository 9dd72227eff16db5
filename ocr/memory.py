"""Return freed memory to the system. An engine otherwise keeps it for the next page."""

import ctypes
import sys

HUGE_PAGE_PIXELS = 16_000_000  # nearly twice an A4 page at 300 dpi


def release_freed() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # which also returns the gaps inside the heap


def prepare_for(pixels: float) -> None:
    """A huge page's arrays are mapped outside the heap, so they would add to what that keeps."""
    if pixels > HUGE_PAGE_PIXELS:
        release_freed()
