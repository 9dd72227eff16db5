"""The engine: from a file to words with boxes, in reading order, and to a searchable PDF."""

import os

from ocr.errors import DocumentError
from ocr.page import Box, Line, Mark, Notice, Page, Widget, Word

# Libraries read these once, as they load. Cores are shared out by process, one thread each.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

__all__ = ["Box", "DocumentError", "Line", "Mark", "Notice", "Page", "Widget", "Word"]
