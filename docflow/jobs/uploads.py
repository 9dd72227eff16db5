"""Receive an upload onto the disk, and refuse one that is too large as soon as that shows."""

import fcntl
from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler

from ocr.limits import MAX_BYTES, check_bytes

LARGEST_REQUEST = MAX_BYTES + 2**20  # with room for the other fields


class LimitedUploadHandler(TemporaryFileUploadHandler):
    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: Any, encoding: Any = None
    ) -> None:
        if content_length > LARGEST_REQUEST:
            check_bytes(content_length)

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        fcntl.flock(self.file.fileno(), fcntl.LOCK_SH)  # tells the sweeper that it is in use

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        check_bytes(start + len(raw_data))
        super().receive_data_chunk(raw_data, start)
