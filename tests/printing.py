"""Make the documents that tests read: typeset them as PDFs, and scan those."""

import io
from pathlib import Path

import img2pdf
import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

LETTER = [
    "Thank you for your order of seven garden chairs.",
    "They will leave our warehouse early next week,",
    "and the invoice for 1,284.50 follows by post.",
]


def typeset(*pages, size=A4, font="Times-Roman", points=12):
    """A digital PDF. Each page is a list of lines, or a function that draws on a canvas."""
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size, invariant=True)
    for page in pages:
        canvas.setFont(font, points)
        if callable(page):
            page(canvas)
        else:
            for row, line in enumerate(page):
                canvas.drawString(60, size[1] - 70 - row * points * 1.4, line)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def render(pdf, dpi=300):
    """Each page of a PDF, given as bytes or a path, as a grey image."""
    with pdfium.PdfDocument(str(pdf) if isinstance(pdf, Path) else pdf) as document:
        return [page.render(dpi / 72, grayscale=True).to_pil().copy() for page in document]


def worn(image, skew=0.0, blur=0.8, noise=4.0, seed=0):
    """The image as a scanner returns it: soft, grainy, and `skew` degrees clockwise."""
    image = image.rotate(-skew, Image.Resampling.BICUBIC, fillcolor=255)
    grey = np.asarray(image.filter(ImageFilter.GaussianBlur(blur))) * 0.85 + 20
    grey += np.random.default_rng(seed).normal(0, noise, grey.shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def bind(images, dpi=300):
    """An image-only PDF: CCITT for 1-bit images, JPEG for the others."""
    streams = []
    for image in images:
        buffer = io.BytesIO()
        if image.mode == "1":
            image.save(buffer, "TIFF", compression="group4", strip_size=2**30)
        else:
            image.save(buffer, "JPEG", quality=80)
        streams.append(buffer.getvalue())
    return img2pdf.convert(streams, layout_fun=img2pdf.get_fixed_dpi_layout_fun((dpi, dpi)))


def scan(*pages, dpi=300, **typesetting):
    """A clean 1-bit scan of what `typeset` makes of the same pages."""
    images = render(typeset(*pages, **typesetting), dpi)
    return bind([image.convert("1", dither=Image.Dither.NONE) for image in images], dpi)
