"""Tell whether a program is still writing a file. Scanners write in place, with long pauses."""

import fcntl
import os
import signal
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO

HEAD_BYTES, TAIL_BYTES, SAMPLE_BYTES = 1024, 4096, 4096
MAX_SEARCHED_BYTES = 64 * 2**20  # for a sample, which is from the first page or two
PDF, JPEG, PNG = b"%PDF-", b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
ZIP, ZIP_END = b"PK\x03\x04", b"PK\x05\x06"
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
TIFF_PIECES = {273: 279, 324: 325}  # the tags of strips' and tiles' offsets, and of their lengths
NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb")


def is_in_use(file: IO[bytes]) -> bool:
    """Whether it is locked or, as far as this machine can see, open for writing."""
    for lock in (fcntl.flock, fcntl.lockf):
        try:
            lock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            lock(file, fcntl.LOCK_UN)
        except (BlockingIOError, PermissionError):
            return True
        except OSError:  # this file system has no such locks
            continue
    return _is_open_for_writing(file.fileno())


def looks_unfinished(file: IO[bytes]) -> bool:
    """Whether it lacks the ending that its format calls for."""
    head = file.read(HEAD_BYTES)
    size = file.seek(0, os.SEEK_END)
    file.seek(max(0, size - TAIL_BYTES))
    tail = file.read()
    if head.startswith(ZIP):  # which most Office files are
        return ZIP_END not in tail
    if head.startswith(JPEG):
        return not _jpeg_ends(file)
    if head.startswith(PNG):
        return b"IEND" not in tail
    if head.startswith(TIFF):
        return not _tiff_ends(file, size)
    if PDF in head:
        _, end, rest = tail.rpartition(b"%%EOF")
        return not end or b" obj" in rest  # a further page is being appended
    is_only_space = not head.strip(b"\0")  # empty, or given its size before its content
    return is_only_space or any(start.startswith(head) for start in (PDF, JPEG, PNG, ZIP, *TIFF))


def sample(file: IO[bytes]) -> bytes:
    """Bytes from the middle of the file. In a scan they are image data, which a new page keeps."""
    size = file.seek(0, os.SEEK_END)
    length = min(size // 2, SAMPLE_BYTES)
    file.seek((size - length) // 2)
    return file.read(length)


def holds(file: IO[bytes], sample: bytes) -> bool:
    file.seek(0)
    return sample in file.read(MAX_SEARCHED_BYTES)


def _is_open_for_writing(descriptor: int) -> bool:
    """Linux refuses a read lease on such a file. It answers only the file's owner, or root."""
    if sys.platform != "linux":
        return False
    try:
        # A writer that comes during the lease raises a signal, and the default one would kill us.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return not _is_on_network(descriptor)  # where leases are refused for other reasons too
    except OSError:
        return False
    return False


def _is_on_network(descriptor: int) -> bool:
    device = os.fstat(descriptor).st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    kinds = (line.partition(" - ")[2] for line in mounts if line.split()[2] == number)
    return any(kind.startswith(NETWORK_FILE_SYSTEMS) for kind in kinds)


def _jpeg_ends(file: IO[bytes]) -> bool:
    """The end mark need not be last, and a thumbnail in the headers has one of its own."""
    file.seek(2)
    while len(header := file.read(4)) == 4 and header[0] == 0xFF and header[:2] != JPEG_SCAN:
        file.seek(max(0, int.from_bytes(header[2:]) - 2), os.SEEK_CUR)
    last = b""
    while chunk := file.read(2**20):
        if JPEG_END in last + chunk:
            return True
        last = chunk[-1:]
    return False


def _tiff_ends(file: IO[bytes], size: int) -> bool:
    from PIL.TiffImagePlugin import TiffImageFile

    file.seek(0)
    # Pillow has many ways to say that a directory is cut short. No pixel is decoded.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        image = TiffImageFile(file)
        for page in range(image.n_frames):
            image.seek(page)
            tags = image.tag_v2
            ends = [
                start + length
                for starts, lengths in TIFF_PIECES.items()
                for start, length in zip(tags.get(starts, ()), tags.get(lengths, ()), strict=True)
            ]
            if max(ends) > size:
                return False
        return True
    return False
