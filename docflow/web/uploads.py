"""Receive an upload onto the disk, and refuse one that is too large as soon as that shows."""

import fcntl
import re
from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.http.multipartparser import MultiPartParser

from ocr.limits import MAX_BYTES, check_bytes

MAX_REQUEST_BYTES = MAX_BYTES + 2**20  # allowing for the other form fields
# Control characters, line separators, and the bidirectional overrides that disguise an extension.
UNWANTED_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
OTHER_PERCENT_ESCAPE = re.compile("%(?!22)[0-9A-Fa-f]{2}")
MAX_SUFFIX_LENGTH = 40


class NameKeepingParser(MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Keep the name as it was sent, without its folders.

        Django decodes HTML entities, which turns "Q&notes" into "Q¬es", and drops no-break spaces
        and the joiners that Persian and emoji need.
        """
        name = UNWANTED_IN_NAMES.sub("", re.split(r"[/\\]", file_name)[-1])
        # Browsers and curl send a quotation mark as %22. In a name that was copied from a URL,
        # which has other escapes too, it stands for itself.
        if not OTHER_PERCENT_ESCAPE.search(name):
            name = name.replace("%22", '"')
        return None if name in ("", ".", "..") else name


class LimitedUploadHandler(TemporaryFileUploadHandler):
    is_parsing = False

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: Any, encoding: Any = None
    ) -> Any:
        """Parse the body here, the one hook that Django's views and REST framework's share."""
        if self.is_parsing:  # our own parser calls this hook too
            return None
        if content_length > MAX_REQUEST_BYTES:
            check_bytes(content_length)
        self.is_parsing = True
        return NameKeepingParser(META, input_data, [self], encoding).parse()

    def new_file(self, field_name: str, file_name: str, *args: Any, **kwargs: Any) -> None:
        # Django names the temporary file after all that follows the last dot, however long.
        super().new_file(field_name, file_name[-MAX_SUFFIX_LENGTH:], *args, **kwargs)
        self.file.name = file_name
        fcntl.flock(self.file.fileno(), fcntl.LOCK_SH)  # tells the sweeper that it is in use

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        check_bytes(start + len(raw_data))
        super().receive_data_chunk(raw_data, start)
