"""Tell a file's format from its first bytes."""

import re
from pathlib import Path

from ocr.errors import DocumentError

HEAD_BYTES = 1024  # viewers accept a PDF header anywhere within this

# File signatures, by Pillow's name for each format.
IMAGES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00",
    "AVIF": rb"....ftyp(avi[fs]|mif1.{4,20}avif)",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "JPEG2000": rb"\x00\x00\x00\x0cjP  \r\n",
}

# What people send by mistake, and what to do about it.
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
    """Return "PDF" or a key of `IMAGES`."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    for name, signature in IMAGES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    for signature, advice in UNSUPPORTED.items():
        if re.match(signature, head):
            raise DocumentError("unsupported_type", f"The file is {advice}.")
    if b"%PDF-" in head:
        return "PDF"
    raise DocumentError(
        "unsupported_type",
        "The file is not a PDF or an image, whatever its name says. "
        "Send a PDF, JPEG, PNG, TIFF, WebP, GIF, BMP, HEIC, AVIF or JPEG 2000 file.",
    )
