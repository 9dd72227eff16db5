"""The accepted formats. This reads only a file's first bytes, so any process may use it."""

import re
from pathlib import Path
from typing import NamedTuple

from ocr.errors import DocumentError

HEAD_BYTES = 1024  # viewers accept a PDF header anywhere within this
CONVERTED_ENDING = b"%docflow-conversion\n"  # the last line of a PDF that `ocr.convert` wrote


class Format(NamedTuple):
    label: str
    suffixes: tuple[str, ...]
    signature: bytes  # a pattern that matches the start of the file


# The formats that have pages, images under Pillow's names. PDF is last: its header may come late.
FORMATS = {
    "JPEG": Format("JPEG", (".jpg", ".jpeg"), rb"\xff\xd8\xff"),
    "PNG": Format("PNG", (".png",), rb"\x89PNG\r\n\x1a\n"),
    "TIFF": Format("TIFF", (".tif", ".tiff"), rb"II[*+]\x00|MM\x00[*+]"),
    "WEBP": Format("WebP", (".webp",), rb"RIFF....WEBP"),
    "GIF": Format("GIF", (".gif",), rb"GIF8[79]a"),
    "BMP": Format("BMP", (".bmp",), rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00"),
    "AVIF": Format("AVIF", (".avif",), rb"....ftyp(avi[fs]|mif1.{4,20}avif)"),
    "HEIF": Format("HEIC", (".heic", ".heif"), rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)"),
    "JPEG2000": Format("JPEG 2000", (".jp2",), rb"\x00\x00\x00\x0cjP  \r\n"),
    "PDF": Format("PDF", (".pdf",), rb".*%PDF-"),
}
# In a folder, a file with one of these is meant as a document.
SUFFIXES = tuple(suffix for each in FORMATS.values() for suffix in each.suffixes)

# The formats that `ocr.convert` turns into pages, by the endings of their names.
OFFICE_SUFFIXES = (
    *(".doc", ".docx", ".docm", ".dot", ".dotx", ".odt", ".ott", ".fodt", ".rtf"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".xltx", ".ods", ".ots", ".fods"),
    *(".ppt", ".pptx", ".pptm", ".pps", ".ppsx", ".potx", ".odp", ".otp", ".fodp", ".odg"),
)
MAIL_SUFFIXES = (".eml", ".msg", ".mbox", ".mht", ".mhtml")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
DELIMITED_SUFFIXES = (".csv", ".tsv")
TEXT_SUFFIXES = (".txt", *DELIMITED_SUFFIXES)
CONVERTED_SUFFIXES = (*OFFICE_SUFFIXES, *MAIL_SUFFIXES, *HTML_SUFFIXES, *TEXT_SUFFIXES, ".zip")

# What people send in place of a PDF or an image, and what to do about it.
UNSUPPORTED = {
    rb"PK\x03\x04": "a ZIP archive or an office document. Unpack it, or export it as a PDF",
    rb"\xd0\xcf\x11\xe0|\{\\rtf": "an office document. Export it as a PDF",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)": (
        "a web page, perhaps an error or login page saved in place of a download. "
        "Fetch the document again"
    ),
    rb"JVBERi0": "a PDF encoded as Base64. Send the decoded bytes",
}


def identify(path: Path) -> str:
    """Return a key of `FORMATS`, or raise if the file is no PDF or image."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    for signature, advice in UNSUPPORTED.items():
        if re.match(signature, head):
            raise DocumentError("unsupported_type", f"The file is {advice}.")
    for name, each in FORMATS.items():
        if re.match(each.signature, head, re.DOTALL):
            return name
    *labels, last = (each.label for each in FORMATS.values())
    raise DocumentError(
        "unsupported_type",
        "The file is not a PDF or an image, whatever its name says. "
        f"Send a {', '.join(labels)} or {last} file.",
    )
