"""Make the sheets of a scanner's batch, and scan them with a real scanner's faults."""

import random

import cv2
import numpy as np
import zxingcpp
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import inch
from reportlab.lib.utils import ImageReader

from tests.printing import render, typeset

PATCH_T = (0.08, 0.2, 0.08, 0.2)  # the widths of its bars, in inches


def bars(canvas, widths=PATCH_T, x=40, y=300, length=2.5 * inch):
    for width in widths:
        canvas.rect(x, y, width * inch, length, stroke=0, fill=1)
        x += (width + 0.08) * inch


def barcode(canvas, text, kind="Code39", x=380, y=760, size=(150, 30), angle=0):
    """A label whose lower left corner is at `x`, `y`."""
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat[kind])
    image = Image.fromarray(np.array(code.to_image(scale=6, add_quiet_zones=False)))
    canvas.saveState()
    canvas.translate(x, y)
    canvas.rotate(angle)
    canvas.drawImage(ImageReader(image), 0, 0, *size)
    canvas.restoreState()


def faint_line(text="Received with thanks", grey=0.8, points=10, y=400):
    def draw(canvas):
        canvas.setFillGray(grey)
        canvas.setFont("Helvetica", points)
        canvas.drawString(120, y, text)

    return draw


def printed(page, dpi=200):
    """The grey pixels of one page, as `typeset` takes it."""
    return np.asarray(render(typeset(page, size=A4), dpi)[0])


def scanned(front, back=None, dpi=200, seed=0, show_through=0.1, holes=True, noise=2.5):
    """One side of a sheet: skewed, soft and grainy, with specks, punch holes and an edge shadow."""
    chance, per_mm = random.Random(seed), dpi / 25.4
    height, width = front.shape
    grey = front.astype(np.float32)
    if back is not None:
        spread = chance.uniform(0.03, 0.3) * per_mm
        behind = cv2.GaussianBlur(255 - back[:, ::-1], (0, 0), spread).astype(np.float32)
        grey *= 1 - show_through / 255 * behind
    if holes:
        x = round(chance.choice([12 * per_mm, width - 12 * per_mm]))
        tone, thickness = chance.choice([(15, cv2.FILLED), (120, round(0.3 * per_mm))])
        for y in (-40, 40):
            cv2.circle(
                grey, (x, round(height / 2 + y * per_mm)), round(3 * per_mm), tone, thickness
            )
    for _ in range(chance.randrange(5, 60)):
        place = chance.randrange(width), chance.randrange(height)
        cv2.circle(
            grey, place, round(chance.uniform(0.05, 0.45) * per_mm), chance.randrange(150), -1
        )
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), chance.uniform(-1.2, 1.2), 1)
    grey = cv2.warpAffine(grey, skew, (width, height), borderValue=chance.choice([40, 200, 255]))
    grey = cv2.GaussianBlur(grey, (0, 0), 0.06 * per_mm) * chance.uniform(0.9, 0.98)
    grey += np.random.default_rng(seed).standard_normal(grey.shape, np.float32) * noise
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))
