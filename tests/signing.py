"""Draw pen strokes that look like a signature."""

import numpy as np

from tests.printing import LETTER


def sign(canvas, x, y, width=130, height=26, seed=0):
    """Slanted loops of varying height, with their lower left corner at `x`, `y`."""
    random = np.random.default_rng(seed)
    turn = np.linspace(0, 2 * np.pi * 9, 500)
    sizes = np.interp(turn, turn[::50], [1, *random.uniform(0.3, 0.9, 9)])
    up = height * sizes * (1 - np.cos(turn)) / 2
    along = (width - height / 2) * turn / turn[-1] + 5 * np.sin(turn) + 0.5 * up
    path = canvas.beginPath()
    path.moveTo(x, y)
    for point in zip(x + along, y + up, strict=True):
        path.lineTo(*point)
    canvas.saveState()
    canvas.setStrokeColorRGB(0.1, 0.15, 0.5)
    canvas.drawPath(path)
    canvas.restoreState()


def unsigned_letter(canvas):
    for row, line in enumerate(LETTER * 2):
        canvas.drawString(60, 700 - 17 * row, line)
    canvas.drawString(60, 570, "Yours sincerely,")
    canvas.drawString(60, 510, "Sales Manager")


def signed_letter(canvas):
    unsigned_letter(canvas)
    sign(canvas, 60, 530)
