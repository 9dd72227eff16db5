"""Write images into a PDF, one page at a time, without degrading them."""

import io
import struct
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from PIL import ExifTags, Image
from PIL.PdfParser import PdfDict, PdfName, PdfParser

from ocr.images import thresholds as th
from ocr.images.frames import ImageFrame, flattened

Tag = ExifTags.Base
COLOUR_SPACES = {"1": "DeviceGray", "L": "DeviceGray", "RGB": "DeviceRGB", "CMYK": "DeviceCMYK"}

# For each EXIF orientation, the matrix that places the image upright in the unit square.
PLACEMENTS = {
    1: "1 0 0 1 0 0",
    2: "-1 0 0 1 1 0",
    3: "-1 0 0 -1 1 1",
    4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1",
    6: "0 -1 1 0 0 1",
    7: "0 1 1 0 0 0",
    8: "0 1 -1 0 1 0",
}


class EncodedImage(NamedTuple):
    data: bytes
    entries: dict[str, Any]  # of the PDF's image dictionary


def write_pdf(pages: Iterator[tuple[ImageFrame, EncodedImage]], file: IO[bytes]) -> None:
    pdf = PdfParser(f=file, mode="w+b")
    pdf.start_writing()
    pdf.write_header()
    tree, kids = pdf.next_object_id(0), []
    for frame, image in pages:
        xobject = pdf.write_obj(
            None,
            stream=image.data,
            Type=PdfName("XObject"),
            Subtype=PdfName("Image"),
            **image.entries,
        )
        placement = f"{frame.width} 0 0 {frame.height} 0 0 cm {PLACEMENTS[frame.orientation]} cm"
        page = pdf.write_obj(
            None,
            Type=PdfName("Page"),
            Parent=tree,
            MediaBox=[0, 0, frame.width, frame.height],
            Resources=PdfDict(XObject=PdfDict(Scan=xobject)),
            Contents=pdf.write_obj(None, stream=f"q {placement} /Scan Do Q".encode()),
        )
        kids.append(page)
    pdf.write_obj(tree, Type=PdfName("Pages"), Count=len(kids), Kids=kids)
    pdf.write_xref_and_trailer(pdf.write_obj(None, Type=PdfName("Catalog"), Pages=tree))
    file.flush()


def encode(image: Image.Image, file: IO[bytes]) -> EncodedImage:
    """Encode the current frame as a PDF image stream. `file` is the image's own file."""
    if image.format in ("JPEG", "MPO"):
        file.seek(0)
        return _jpeg(image, file.read())
    if _is_one_fax_strip(image):
        return _fax(image, file)
    flat = flattened(image)
    buffer = io.BytesIO()
    if flat.mode == "1":
        # A copy, because saving a TIFF carries its tags over, strip size and bit order included.
        flat.copy().save(buffer, "TIFF", compression="group4", strip_size=2**31 - 1)
        return _fax(Image.open(buffer, formats=["TIFF"]), buffer)
    if _is_lossy(image, file):
        flat.save(buffer, "JPEG", quality=th.JPEG_QUALITY)
        return _jpeg(flat, buffer.getvalue())
    flat.save(buffer, "PNG", compress_level=6)
    return _png(flat, buffer.getvalue())


def _entries(image: Image.Image, filter_name: str, **more: Any) -> dict[str, Any]:
    return {
        "Width": image.width,
        "Height": image.height,
        "ColorSpace": PdfName(COLOUR_SPACES[image.mode]),
        "BitsPerComponent": 1 if image.mode == "1" else 8,
        "Filter": PdfName(filter_name),
        **more,
    }


def _jpeg(image: Image.Image, data: bytes) -> EncodedImage:
    # CMYK JPEGs store inverted values, following Photoshop.
    inverted = {"Decode": [1, 0] * 4} if image.mode == "CMYK" else {}
    return EncodedImage(data, _entries(image, "DCTDecode", **inverted))


def _is_one_fax_strip(image: Image.Image) -> bool:
    tags = getattr(image, "tag_v2", {})
    return (
        image.info.get("compression") == "group4"
        and len(tags.get(Tag.StripOffsets, ())) == 1
        and Tag.StripByteCounts in tags
        and tags.get(Tag.FillOrder, 1) == 1
        and tags.get(Tag.Orientation, 1) == 1
    )


def _fax(image: Any, file: IO[bytes]) -> EncodedImage:
    tags = image.tag_v2
    file.seek(tags[Tag.StripOffsets][0])
    parameters = PdfDict(
        K=-1,
        Columns=image.width,
        Rows=image.height,
        BlackIs1=tags.get(Tag.PhotometricInterpretation, 0) == 1,
    )
    data = file.read(tags[Tag.StripByteCounts][0])
    return EncodedImage(data, _entries(image, "CCITTFaxDecode", DecodeParms=parameters))


def _png(image: Image.Image, png: bytes) -> EncodedImage:
    """PDF's Flate filter accepts a PNG's compressed rows unchanged."""
    rows, at = [], 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            rows.append(png[at + 8 : at + 8 + length])
        at += length + 12
    parameters = PdfDict(Predictor=15, Colors=len(image.mode), Columns=image.width)
    return EncodedImage(b"".join(rows), _entries(image, "FlateDecode", DecodeParms=parameters))


def _is_lossy(image: Image.Image, file: IO[bytes]) -> bool:
    """Whether the image is in a lossy format, and would be ten times as large stored losslessly."""
    if image.format == "WEBP":
        file.seek(0)
        return b"VP8L" not in file.read(4096)
    in_tiff = image.info.get("compression") in ("jpeg", "tiff_jpeg")
    return in_tiff or image.format in ("HEIF", "AVIF", "JPEG2000")
