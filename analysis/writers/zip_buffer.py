"""For a ZIP file that is sent while it is being written."""

import io


class ZipBuffer(io.RawIOBase):
    """Holds what the ZIP writer has written until it is sent."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data
