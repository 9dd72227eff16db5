"""Damage a line of text as printers, copiers, faxes, scanners and cameras do."""

import random

import cv2
import numpy as np

from training.fonts import BASELINE, CAP, ROWS, Font

FIELD = 512, 4096  # rows and columns of the noise that lines take their parts from


class Damage:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        noise = np.random.default_rng(rng.getrandbits(32))
        coarse = {
            size: noise.normal(size=(FIELD[0] // size, FIELD[1] // size))
            for size in (1, 2, 4, 12, 48)
        }
        self._fields = {
            size: cv2.resize(values.astype(np.float32), FIELD[::-1], interpolation=cv2.INTER_CUBIC)
            for size, values in coarse.items()
        }
        self._grid = np.indices((ROWS, FIELD[1]), np.float32)

    def applied(self, ink: np.ndarray, font: Font, rows: slice, aspect: float) -> np.ndarray:
        """These rows of a line as grey pixels, with white paper and black ink."""
        rng = self._rng
        ink = ink.astype(np.float32) / 255
        if rng.random() < (0.45 if font.is_fixed else 0.04):
            ink = self._from_till(ink, font)
        if rng.random() < 0.4:
            ink = self._warped(ink)
        ink = self._cluttered(ink)[rows]
        if rng.random() < 0.45:
            ink = self._photocopied(ink)
        return self._scanned(ink, aspect)

    def _noise(self, like: np.ndarray, size: int) -> np.ndarray:
        """Noise with features of about this many pixels."""
        height, width = like.shape
        top, left = self._rng.randrange(FIELD[0] - height), self._rng.randrange(FIELD[1] - width)
        return self._fields[size][top : top + height, left : left + width]

    def _from_till(self, ink: np.ndarray, font: Font) -> np.ndarray:
        """Letters on a coarse grid, from a print head with separate pins or dead dots."""
        rng = self._rng
        dot = font.dot if font.is_bitmap else rng.uniform(1.4, 2.6)
        if not font.is_bitmap:
            grid = cv2.resize(ink, None, None, 1 / dot, 1 / dot, cv2.INTER_AREA)
            grid = (grid > rng.uniform(0.25, 0.45)).astype(np.float32)
            ink = cv2.resize(grid, ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
        y, x = self._grid[:, :, : ink.shape[1]]
        if dot > 2 and rng.random() < 0.6:
            pins = 0.6 - 0.4 * np.cos(2 * np.pi * (y[:, :1] + 0.5 - BASELINE) / dot)
            ink = ink * pins * (0.75 - rng.uniform(0, 0.25) * np.cos(2 * np.pi * x[:1] / dot))
        for _ in range(rng.choice([0, 0, 1, 2]) * (1 + ink.shape[1] // 120)):
            left = rng.randrange(ink.shape[1])
            ink[:, left : left + rng.randint(1, 3)] *= rng.uniform(0, 0.4)
        if rng.random() < 0.15:
            top = BASELINE - rng.randrange(CAP)
            ink[top : top + 2] *= rng.uniform(0, 0.4)
        return ink

    def _warped(self, ink: np.ndarray) -> np.ndarray:
        """Slanted, sloped and curved, or wobbling as handwriting does."""
        rng = self._rng
        y, x = self._grid[:, :, : ink.shape[1]]
        shift, size = rng.choice([(0.5, 48), (1.2, 48), (0.5, 12), (1.1, 12)])
        across = x + rng.gauss(0, 0.08) * (y - BASELINE + CAP / 2) + shift * self._noise(ink, size)
        slope = rng.gauss(0, 3) / max(ink.shape[1], 100)
        down = y + slope * (x - ink.shape[1] / 2) + shift * self._noise(ink, size)
        return cv2.remap(ink, across, down, cv2.INTER_LINEAR)

    def _cluttered(self, ink: np.ndarray) -> np.ndarray:
        """With parts of the neighbouring lines, rules, pen strokes and specks."""
        rng, width = self._rng, ink.shape[1]
        if rng.random() < 0.25:
            pitch, other = rng.randint(36, 46), np.roll(ink, rng.randrange(width), axis=1)
            for target, source in rng.sample([(0, pitch), (pitch, 0)], rng.randint(1, 2)):
                part = ink[target : target + ROWS - pitch]
                np.maximum(part, other[source : source + ROWS - pitch], out=part)
        rules = np.zeros(ink.shape, np.uint8)
        for chance, low, high in (0.2, BASELINE - 2, BASELINE + 10), (0.06, 9, BASELINE - CAP - 1):
            if rng.random() < chance:
                y, left = rng.randint(low, high), rng.choice([0, 0, rng.randrange(width)])
                cv2.line(rules, (left, y), (width, y + rng.randint(-2, 2)), 255, rng.randint(1, 2))
        if rng.random() < 0.3:  # dotted or dashed
            period = rng.randint(5, 18)
            rules[:, np.arange(width) % period > period * rng.uniform(0.3, 0.7)] = 0
        if rng.random() < 0.06:
            x = rng.choice([rng.randint(0, 3), width - rng.randint(1, 4), rng.randrange(width)])
            cv2.line(rules, (x, 0), (x + rng.randint(-1, 1), ROWS), 255, rng.randint(1, 2))
        if rng.random() < 0.03:
            x, y = rng.randrange(width), rng.randrange(ROWS)
            cv2.line(rules, (x, y), (x + rng.randint(-90, 90), rng.randrange(ROWS)), 255, 2)
        for _ in range(rng.choice([0] * 6 + [1, 4]) * (1 + width // 80)):
            centre = rng.randrange(width), rng.randrange(ROWS)
            cv2.circle(rules, centre, rng.choice([0, 1, 1]), 255, -1)
        if rng.random() < 0.04:  # a dithered tint
            rules[self._noise(ink, rng.choice([1, 2])) > rng.uniform(1, 2)] = 255
        return np.maximum(ink, rules * np.float32(rng.uniform(0.5, 1) / 255))

    def _photocopied(self, ink: np.ndarray) -> np.ndarray:
        """Strokes that have bled together or broken up in black and white."""
        rng = self._rng
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.5, 1.7))
        ink /= max(float(ink.max()), 0.1)
        ink *= 1 + rng.uniform(0, 0.3) * rng.random() * self._noise(ink, rng.choice([2, 4]))
        ink += rng.uniform(0, 0.06) * self._noise(ink, 2)
        level = (rng.uniform(0.17, 0.56) + 0.04 * self._noise(ink, 48)).clip(0.17)
        if rng.random() < 0.3:  # a fax has few rows
            across = rng.uniform(0.55, 1)
            down = rng.uniform(0.3, across)
            coarse = cv2.resize(ink - level, None, None, across, down, cv2.INTER_LINEAR)
            ink, level = cv2.resize(coarse, ink.shape[::-1], interpolation=cv2.INTER_NEAREST), 0
        return (ink > level).astype(np.float32)

    def _scanned(self, ink: np.ndarray, aspect: float) -> np.ndarray:
        """Unevenly inked, blurred, reduced, noisy and compressed, and then in full contrast."""
        rng = self._rng
        wear = rng.random()
        ink = ink * (
            1 + 0.3 * wear * rng.random() * self._noise(ink, rng.choice([4, 12, 48]))
        ).clip(0.15)
        scale = rng.choice([rng.uniform(0.23, 0.36), rng.uniform(0.3, 0.55), rng.uniform(0.5, 1)])
        if rng.random() < 0.5:
            blur = (0.3 + 1.5 * wear * rng.random() for _ in range(2))
            ink = cv2.GaussianBlur(ink, (0, 0), next(blur), sigmaY=next(blur))
        scale = min(1, scale / min(aspect, 1))
        size = max(2, round(ink.shape[1] * scale * aspect)), max(5, round(len(ink) * scale))
        way = cv2.INTER_LINEAR if rng.random() < 0.2 else cv2.INTER_AREA
        ink = cv2.resize(ink, size, interpolation=way)
        ink /= max(float(ink.max()), 0.1)
        if rng.random() < 0.15:  # phones sharpen
            ink += rng.uniform(0.5, 1.5) * (ink - cv2.GaussianBlur(ink, (0, 0), 1))
        ink = np.minimum(ink * rng.uniform(1, 1.5), 1)
        if rng.random() < 0.5:
            ink += 0.09 * wear * rng.random() * self._noise(ink, rng.choice([1, 1, 2]))
            ink += 0.08 * rng.random() * self._noise(ink, rng.choice([12, 48]))
        if rng.random() < 0.4:
            grey = (225 - rng.uniform(60, 200) * ink).clip(0, 255).astype(np.uint8)
            _, stream = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 92)])
            ink = 225 - cv2.imdecode(stream, cv2.IMREAD_GRAYSCALE).astype(np.float32)
        paper = rng.uniform(-0.03, 0.12)
        ink = (ink / max(float(ink.max()), 0.1) - paper) / (1 - paper)
        return (255 - rng.triangular(170, 256, 255) * ink).clip(0, 255).astype(np.uint8)
