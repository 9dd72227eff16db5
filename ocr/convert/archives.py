"""List the files in a ZIP archive or a PDF portfolio."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

import pikepdf

from ocr import limits
from ocr.convert.message import Member
from ocr.errors import DocumentError

# What file managers add to an archive by themselves.
METADATA = re.compile(r"(?i)(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")
ENCRYPTED_FLAG, UTF_8_FLAG = 0x1, 0x800
STRONG_ENCRYPTION = 99  # the compression method that stands for AES
PIECE_BYTES = 2**20
DAMAGED = DocumentError("damaged_file", "It is damaged and cannot be unpacked.")


def zip_entries(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = (entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))
    return [entry for entry in entries if not METADATA.search(entry.filename)]


def is_locked(entry: zipfile.ZipInfo) -> bool:
    return bool(entry.flag_bits & ENCRYPTED_FLAG)


def zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str) -> Member:
    return Member(_name(entry), _unpacked(archive, entry, password))


def _name(entry: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 without setting the flag that says so."""
    if not entry.flag_bits & UTF_8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _unpacked(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, password: str
) -> bytes | DocumentError:
    if entry.compress_type == STRONG_ENCRYPTION:
        message = "It is encrypted with AES. Unpack the archive, and send its files."
        return DocumentError("unsupported_encryption", message)
    if is_locked(entry) and not password:
        message = "It needs a password to open. Send the archive with its password."
        return DocumentError("password_required", message)
    try:
        with archive.open(entry, pwd=password.encode()) as file:
            # In pieces, so that an entry that understates its size is never unpacked in full.
            return b"".join(iter(lambda: file.read(PIECE_BYTES), b""))
    except NotImplementedError:
        message = "Its compression method is not supported. Pack it again with Deflate."
        return DocumentError("unsupported_type", message)
    except MemoryError:  # bzip2 and LZMA unpack each piece whole
        raise limits.ContainerTooLarge("unpacks to more than fits in memory") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ):
        if is_locked(entry):
            return DocumentError("wrong_password", "The password does not open it.")
        return DAMAGED


def portfolio_members(pdf: pikepdf.Pdf) -> Iterator[Member]:
    for key, specification in pdf.attachments.items():
        name = specification.filename or key
        try:
            yield Member(name, _embedded_file(specification.get_file().obj))
        except (pikepdf.PdfError, zlib.error, RuntimeError, TypeError):
            yield Member(name, DAMAGED)


def _embedded_file(stream: pikepdf.Object) -> bytes:
    """Measure a compressed stream piece by piece first, since the library unpacks it whole."""
    if stream.get("/Filter") in (pikepdf.Name.FlateDecode, [pikepdf.Name.FlateDecode]):
        inflater, size = zlib.decompressobj(), 0
        data = stream.read_raw_bytes()
        for start in range(0, len(data), PIECE_BYTES // 16):
            size += len(inflater.decompress(data[start : start + PIECE_BYTES // 16]))
            limits.check_container(size=size)
    try:
        return stream.read_bytes()
    except MemoryError:
        raise limits.ContainerTooLarge("unpacks to more than fits in memory") from None
