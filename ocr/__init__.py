"""The OCR library: reads a file as words in reading order, and writes a searchable PDF."""

import os

from ocr.errors import DocumentError
from ocr.page import Box, Line, Mark, Notice, Page, Widget, Word

# These libraries read their settings once, on import. Each process is to use one thread.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

__all__ = ["Box", "DocumentError", "Line", "Mark", "Notice", "Page", "Widget", "Word"]
