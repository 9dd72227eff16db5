"""Tell what kind of file something is from its content. Its name only settles text's doubts."""

import re
import struct
import zipfile
from enum import Enum, auto
from pathlib import Path, PurePath

from ocr import formats, limits
from ocr.convert import charsets
from ocr.errors import DocumentError

HEAD_BYTES = 16 * 1024
ZIP, OLE, TNEF = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0", b"\x78\x9f\x3e\x22"
OFFICE_STREAMS = ("WordDocument", "Workbook", "Book", "PowerPoint Document", "EncryptedPackage")
OFFICE_PART = re.compile(r"(?i)(word|xl|ppt)[/\\][^/\\]+\.(xml|bin)")
OFFICE_XML = re.compile(
    r"<\?mso-application|<office:document\s|<Workbook\s[^>]*office:spreadsheet|<w:wordDocument"
)
HTML = re.compile(
    r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+"
    r"<(!doctype\s+html|html|head|body|meta|table|div|p|h1|style|title)[\s>]"
)
HEADER_BLOCK = re.compile(r"\s*(From .*\n)?([!-9;-~]+[ \t]*:.*\n(?:[ \t].*\n|\S.*\n)*)")
MAIL_HEADER = re.compile(
    r"(?im)^(from|to|subject|date|received|return-path|message-id|mime-version|content-type)\s*:"
)
TRANSPORT_HEADER = re.compile(r"(?im)^(received|return-path|message-id|mime-version):")
CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
MAX_CONTROL_SHARE = 0.01
UNNAMED = "document"  # the name of an upload that came without one


class Kind(Enum):
    PAGES = auto()  # a PDF or an image
    OFFICE = auto()
    MAIL = auto()
    OUTLOOK = auto()
    TNEF = auto()
    ZIP = auto()
    HTML = auto()
    DELIMITED = auto()
    TEXT = auto()


def detect(path: Path, name: str) -> Kind:
    limits.check_bytes(path.stat().st_size)
    suffix = PurePath(name).suffix.lower()
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(ZIP):
        return Kind.OFFICE if _is_office_package(path) else Kind.ZIP
    if head.startswith(OLE):
        return _compound_file_kind(path)
    if head.lstrip().startswith(b"{\\rtf"):
        return Kind.OFFICE
    if head.startswith(TNEF):
        return Kind.TNEF
    # A text may quote a PDF's header, and a PDF may have lines of text before its header.
    may_quote = suffix in (*formats.MAIL_SUFFIXES, *formats.TEXT_SUFFIXES)
    if _has_pages(path) and not (may_quote and head.find(b"%PDF-", 0, formats.HEAD_BYTES) > 3):
        return Kind.PAGES
    text = charsets.decode(head)
    if _is_mail(text, suffix):
        return Kind.MAIL
    if OFFICE_XML.search(text, 0, formats.HEAD_BYTES * 4):
        return Kind.OFFICE
    if text.startswith("JVBERi0"):
        formats.identify(path)  # which says that it is a PDF in Base64
    if len(CONTROLS.findall(text)) > MAX_CONTROL_SHARE * len(text):
        raise _unsupported()
    # Text under the name of a PDF, or under none, may be an error page in place of a download.
    if suffix in formats.SUFFIXES or name == UNNAMED:
        raise _misnamed("a web page" if HTML.match(text) else "plain text")
    if suffix in formats.HTML_SUFFIXES or HTML.match(text):
        return Kind.HTML
    is_delimited = suffix in formats.DELIMITED_SUFFIXES or (suffix == ".xls" and "\t" in text)
    if not is_delimited and suffix in (*formats.OFFICE_SUFFIXES, ".zip", ".msg"):
        raise _misnamed("plain text")
    return Kind.DELIMITED if is_delimited else Kind.TEXT


def is_zip(path: Path) -> bool:
    """`zipfile.is_zipfile` looks at a file's end, where a .doc file may hold a zipped theme."""
    with path.open("rb") as file:
        return file.read(len(ZIP[0])) in ZIP


def open_zip(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise DocumentError(
            "damaged_file",
            "The archive or Office file is damaged or cut short. Send it again, whole.",
        ) from None


def _has_pages(path: Path) -> bool:
    try:
        return bool(formats.identify(path))
    except DocumentError:
        return False


def _is_mail(text: str, suffix: str) -> bool:
    """A note that merely starts with To and From is plain text, which keeps all its lines."""
    if not (block := HEADER_BLOCK.match(text + "\n")):
        return False
    known = {name.lower() for name in MAIL_HEADER.findall(block[2])}
    if suffix in formats.MAIL_SUFFIXES:
        return bool(known) or len(block[0]) > HEAD_BYTES / 2
    return len(known) > 1 and bool(TRANSPORT_HEADER.search(block[2]))


def _is_office_package(path: Path) -> bool:
    with open_zip(path) as archive:
        names = set(archive.namelist())
    if {"mimetype", "content.xml"} <= names or {"content.xml", "META-INF/manifest.xml"} <= names:
        return True
    return "[Content_Types].xml" in names and any(map(OFFICE_PART.fullmatch, names))


def _compound_file_kind(path: Path) -> Kind:
    from olefile import OleFileIO

    try:
        with path.open("rb") as source, OleFileIO(source) as file:
            if file.exists("__properties_version1.0"):
                return Kind.OUTLOOK
            if any(map(file.exists, OFFICE_STREAMS)):
                return Kind.OFFICE
    except (OSError, ValueError, struct.error):
        raise DocumentError(
            "damaged_file", "The Office or Outlook file is damaged or cut short. Send it again."
        ) from None
    raise _unsupported()


def _misnamed(what: str) -> DocumentError:
    return DocumentError(
        "unsupported_type",
        f"The file is not a PDF or an image but {what}, perhaps an error or login page saved in "
        "place of a download. Fetch it again or, if it is the right file, name it .txt or .html.",
    )


def _unsupported() -> DocumentError:
    return DocumentError(
        "unsupported_type",
        "The file is not a PDF or an image, an Office document, an e-mail, a ZIP archive, HTML or "
        "plain text, whatever its name says. Export it as a PDF.",
    )
