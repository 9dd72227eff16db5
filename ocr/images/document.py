"""An image file as a document. Each frame of a TIFF and each photo of a HEIC is a page."""

from __future__ import annotations

import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from PIL import ExifTags, Image

from ocr import limits, memory
from ocr.base import Document
from ocr.errors import DocumentError
from ocr.images import frames, to_pdf
from ocr.images.frames import ImageFrame
from ocr.page import Notice, Page

if TYPE_CHECKING:
    import pikepdf

# `ocr.limits` is checked before any frame is unpacked, and allows more than Pillow does.
Image.MAX_IMAGE_PIXELS = None

Tag = ExifTags.Base
THUMBNAIL_FLAG = 1
PYTHON_ERRORS = SyntaxError, ValueError, TypeError, KeyError, RuntimeError, struct.error

ANIMATED = Notice("first_frame_only", "The image has several frames, and only the first was read.")


class ImageDocument(Document):
    kind = "image"

    def __init__(self, path: Path, file_format: str) -> None:
        self.path, self._format = path, file_format
        self.warnings = []
        if file_format == "HEIF":
            from pi_heif import register_heif_opener

            register_heif_opener(thumbnails=False, decode_threads=1)
        # Given a path, Pillow memory-maps an uncompressed TIFF and then rotates it wrongly.
        self._file = path.open("rb")
        try:
            with self._decoding():
                self._image = Image.open(self._file, formats=[file_format])
                self._frames = self._tiff_frames() if file_format == "TIFF" else self._photos()
        except BaseException:
            self._file.close()
            raise
        self.page_count = len(self._frames)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """Translate Pillow's many exceptions into `truncated_file` or `damaged_file`."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # they concern metadata that is not used
                yield
        except (OSError, EOFError, *PYTHON_ERRORS) as error:
            if any(sign in str(error).lower() for sign in ("truncated", "end of file", "enough")):
                raise _truncated() from None
            raise DocumentError(
                "damaged_file",
                f"The {self._format} image is damaged or incomplete, and cannot be read. "
                "Save or send it again.",
            ) from None

    def _photos(self) -> list[ImageFrame]:
        found, total = [], getattr(self._image, "n_frames", 1) if self._format == "HEIF" else 1
        limits.check_pages(total)
        for position in range(total):
            self._image.seek(position)
            found.append(frames.describe(self._image))
        # A phone's JPEG holds previews and depth maps as further frames, which are not pages.
        if self._format not in ("JPEG", "HEIF") and getattr(self._image, "is_animated", False):
            self.warnings.append(ANIMATED)
        # Only decoding shows whether the file is complete.
        with self._pixels(found[-1], "L", (1, 1)) as image:
            image.load()
        return found

    def _tiff_frames(self) -> list[ImageFrame]:
        found: list[ImageFrame] = []
        size = self.path.stat().st_size
        for position in count():
            limits.check_pages(position)
            tags = self._image.tag_v2  # type: ignore[attr-defined]
            starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
            lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
            ends = (start + length for start, length in zip(starts, lengths, strict=False))
            if tags.next >= size or max(ends, default=0) > size:
                raise _truncated()
            if not (found and tags.get(Tag.NewSubfileType, 0) & THUMBNAIL_FLAG):
                found.append(frames.describe(self._image))
            try:
                self._image.seek(position + 1)
            except EOFError:
                break
        limits.check_pages(len(found))
        return found

    @contextmanager
    def _pixels(self, frame: ImageFrame, mode: str, size: tuple[int, int]) -> Iterator[Image.Image]:
        """Open the frame. A JPEG is decoded directly to about `size` in `mode`, which is faster."""
        with self._decoding():
            if self._format == "JPEG":
                with Image.open(self.path, formats=["JPEG"]) as jpeg:
                    jpeg.draft(mode, (size[1], size[0]) if frame.orientation >= 5 else size)
                    yield jpeg
            else:
                self._image.seek(frame.position)
                yield self._image

    def _picture(self, frame: ImageFrame, mode: str, scale: float) -> Image.Image:
        """The upright page at `scale` pixels per point."""
        size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
        with self._pixels(frame, mode, size) as image:
            flat = frames.flattened(image)
            flat = flat.convert("L") if flat.mode == "1" or mode == "L" else flat
            return frames.upright(flat, frame, size).convert(mode)

    def _read(self, index: int, languages: Sequence[str], drawings: bool, trust: bool) -> Page:
        frame, number = self._frames[index], index + 1
        if trust:
            return Page(number, frame.width, frame.height)
        from ocr.scan import read_scan

        reduction = limits.reading_scale(frame.width * frame.scale, frame.height * frame.scale)
        memory.prepare_for(frame.width * frame.height * frame.scale**2)
        pixels = self._picture(frame, frame.mode, frame.scale * reduction)
        page = read_scan(pixels, number, frame.width, frame.height, languages)
        if reduction < 1:
            page.warnings.append(limits.reduced(number))
        return page

    def render_page(self, number: int, longest_side: int, turn: int = 0) -> Image.Image:
        frame = self._frames[self._index(number)]
        picture = self._picture(frame, "RGB", longest_side / max(frame.width, frame.height))
        return picture.rotate(-turn, expand=True)

    def as_pdf(self) -> pikepdf.Pdf:
        import pikepdf

        # A file keeps a long TIFF out of memory. It is unlinked at the end of the block, and its
        # data stays readable until the PDF is closed.
        with NamedTemporaryFile() as file:
            to_pdf.write_pdf(self._encoded(), file)
            return pikepdf.open(file.name)

    def _encoded(self) -> Iterator[tuple[ImageFrame, to_pdf.EncodedImage]]:
        with self.path.open("rb") as file:
            for frame in self._frames:
                with self._decoding():
                    self._image.seek(frame.position)
                    encoded = to_pdf.encode(self._image, file)
                yield frame, encoded

    def close(self) -> None:
        self._image.close()
        self._file.close()


def _truncated() -> DocumentError:
    return DocumentError(
        "truncated_file",
        "The image is cut short, probably by an interrupted download. Send it again, whole.",
    )
