"""From the pixels of a page to its words, rulings and marks."""

from ocr.scan.page import read_scan, warm_up

__all__ = ["read_scan", "warm_up"]
