"""Small scanned pages for the tests of OCR."""

import msgspec
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocr.scan import read_scan
from ocr.scan.prepared import Overview, PreparedScan
from ocr.scan.preprocess import normalise
from tests import needs
from tests.printing import render, typeset

SIZE = 360, 180  # points


def printed(content, dpi=300, size=SIZE, **typesetting):
    """Lines in one of PDF's own fonts, or what a function draws."""
    return render(typeset(content, size=size, **typesetting), dpi)[0]


def lettered(lines, font):
    """Lines in any script, shaped with an installed font."""
    image = Image.new("L", (1700, 160 + 80 * len(lines)), 255)
    face = ImageFont.truetype(needs.font(font), 46)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((100, 80 + 80 * row), line, font=face)
    return image


def prepared(image):
    """The image as line finding gets it, neither downscaled nor deskewed."""
    normalised = normalise(np.asarray(image))
    overview = Overview(normalised.image, 1)
    return PreparedScan(overview, normalised.background, normalised.original, deskew=False)


def read(image, dpi=300, **options):
    width, height = (side * 72 / dpi for side in image.size)
    page = read_scan(np.asarray(image), number=1, width=width, height=height, **options)
    msgspec.msgpack.encode(page)  # as it is when stored, which refuses NumPy's numbers
    return page


def lines_of(page):
    return [line.text for line in page.lines]
