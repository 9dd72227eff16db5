"""Detect handwritten signatures: pen strokes in a place where people sign."""

from msgspec import Struct

from ocr.page import Box


class Signature(Struct):
    box: Box
    confidence: float
