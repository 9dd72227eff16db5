"""Generate pages of known text, damaged as scanners, faxes, tills and phones damage them."""

import io
import random
import re
import string
from pydoc_data.topics import topics

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FIXED_PITCH = [
    "DejaVuSansMono.ttf",
    "LiberationMono-Regular.ttf",
    "LiberationMono-Bold.ttf",
    "NimbusMonoPS-Regular.otf",
    "DejaVuSansMono-Bold.ttf",
]
SCRIPT = ["Z003-MediumItalic.otf", "URWGothic-BookOblique.otf", "NotoSans-Italic.ttf"]
FONTS = [
    *FIXED_PITCH,
    "DejaVuSans.ttf",
    "DejaVuSerif.ttf",
    "DejaVuSansCondensed-Bold.ttf",
    "LiberationSans-Regular.ttf",
    "LiberationSans-Bold.ttf",
    "LiberationSerif-Regular.ttf",
    "LiberationSerif-Italic.ttf",
    "NimbusSansNarrow-Regular.otf",
    "C059-Roman.otf",
    "P052-Roman.otf",
    "URWGothic-Book.otf",
]
PROSE = re.findall(r"(?<= )[A-Za-z]+[.,:]?(?= )", " ".join(topics.values()))
# In these, # stands for a digit, @ for a capital and N for a name.
FORMS = (
    "##/##/20## ##.##.## ##-##-## ##:## ##:##:## ###-#### ##-######## (###) # # # ## ## ### #### "
    "##### #.# #% @@-#### @##@ @### ###@ #x ######### ############# (######-@) N:#### @@#.## "
    "N N N N N @@@ @@ @ @.@. N/N"
)
EM, ROWS, WIDTH = 40, 12, 1300  # pixels in an em, lines on a page, and pixels across it
Rows = dict[float, list[str]]  # the words of each row, by its place from 0 (the top) to 1


def amount(rng: random.Random, decimals: int, is_european: bool) -> str:
    text = f"{10 ** rng.triangular(-0.5, 5, 1):,.{decimals}f}"
    text = text.translate(str.maketrans(".,", ",.")) if is_european else text
    return rng.choice(["{}"] * 8 + ["-{}", "${}", "({})", "{}%"]).format(text)


def token(rng: random.Random) -> str:
    """A name, date, code or other word that no lexicon has."""

    def filled(kind: str) -> str:
        if kind == "N":
            name = "".join(rng.choice("bcdfghklmnprstvw") + rng.choice("aeiou") for _ in range(3))
            return rng.choice([name.title(), name.upper()])
        return rng.choice({"#": "001" + string.digits, "@": string.ascii_uppercase}.get(kind, kind))

    return "".join(map(filled, rng.choice(FORMS.split())))


def typeset(rng: random.Random, fonts: list[str]) -> tuple[np.ndarray, Rows]:
    """The ink, from 0 to 1, of a page of prose and table rows, and the words on it."""
    font, pitch = ImageFont.truetype(rng.choice(fonts), EM), rng.uniform(1.1, 1.7) * EM
    image = Image.new("L", (WIDTH, round((ROWS + 3) * pitch)))
    draw, printed = ImageDraw.Draw(image), {}
    decimals, is_european = [rng.choice([0, 1, 2, 2, 2]) for _ in range(2)], rng.random() < 0.3
    amounts: list[list[str]] = [[], [], []]  # by their decimals; a total repeats an item's price
    for row in range(ROWS):
        y, start, is_table = (row + 2) * pitch, rng.randrange(len(PROSE) - 12), row >= ROWS // 2
        words = [token(rng) if rng.random() < 0.4 else word for word in PROSE[start : start + 12]]
        words = [word.upper() for word in words] if rng.random() < 0.4 else words
        while font.getlength(" ".join(words)) > WIDTH * (0.45 if is_table else 0.9):
            words.pop()
        draw.text((60, y), " ".join(words), 255, font, "ls")
        for column, places in enumerate(decimals if is_table else []):
            known = amounts[places] if rng.random() < 0.3 else []
            words.append(rng.choice(known or [amount(rng, places, is_european)]))
            amounts[places].append(words[-1])
            draw.text((WIDTH * (0.72 + 0.23 * column), y), words[-1], 255, font, "rs")
        if rng.random() < 0.15:
            below = y + rng.uniform(0, 0.3) * EM
            draw.line([40, below, WIDTH - 40, below + rng.uniform(-4, 4)], 255, 2)
        printed[(y - EM / 3) / image.height] = words
    for _ in range(rng.choice([0, 0, 2, 4])):  # pen strokes and scratches
        x, y = rng.uniform(0, WIDTH), rng.uniform(0, image.height)
        ends = [x, y, x + rng.uniform(-150, 150), y + rng.uniform(-60, 60)]
        draw.line(ends, rng.choice([0, 255]), 3)
    return np.asarray(image, np.float32) / 255, printed


def _field(ink: np.ndarray, rng: random.Random, across: int, down: int) -> np.ndarray:
    """Smooth noise, with features of about this many pixels."""
    noise = np.random.default_rng(rng.getrandbits(32))
    coarse = noise.normal(size=(ink.shape[0] // down + 1, ink.shape[1] // across + 1))
    return cv2.resize(coarse.astype(np.float32), ink.shape[::-1])


def from_till(ink: np.ndarray, rng: random.Random) -> np.ndarray:
    """Narrow letters on a coarse grid of dots, from a print head with some dead ones."""
    dot, narrow = rng.uniform(1.8, 3.2), rng.uniform(0.6, 1)
    grid = cv2.resize(ink, None, None, narrow / dot, 1 / dot, cv2.INTER_AREA)
    grid = (grid > rng.uniform(0.3, 0.5)).astype(np.float32)
    grid[:, rng.sample(range(grid.shape[1]), rng.choice([0, 0, 4, 12]))] = 0
    ink = cv2.resize(grid, None, None, 3, 3, cv2.INTER_NEAREST)
    if rng.random() < 0.4:  # the pins of a dot-matrix printer
        ink[::3] *= 0.2
    return ink * (1 + rng.uniform(0, 0.25) * _field(ink, rng, 40, 200)).clip(0.2, 1)


def by_hand(ink: np.ndarray, rng: random.Random) -> np.ndarray:
    """Letters that wobble as handwriting does."""
    y, x = np.indices(ink.shape, np.float32)
    shift = rng.uniform(1.5, 4)
    return cv2.remap(ink, *(a + shift * _field(ink, rng, 20, 20) for a in (x, y)), cv2.INTER_LINEAR)


def photocopied(ink: np.ndarray, rng: random.Random) -> np.ndarray:
    """Strokes that have bled together or broken up in black and white."""
    rough = cv2.GaussianBlur(ink, (0, 0), rng.uniform(1, 2.2)) + 0.07 * _field(ink, rng, 3, 3)
    level = rng.uniform(0.27, 0.55) + 0.05 * _field(ink, rng, 120, 60)
    return (rough > level.clip(0.22)).astype(np.float32)


def scanned(ink: np.ndarray, rng: random.Random) -> np.ndarray:
    """Grey pixels: blurred, unevenly inked, speckled, reduced, and compressed or binarised."""
    noise, wear = np.random.default_rng(rng.getrandbits(32)), rng.random()
    patches = 1 + 0.4 * wear * rng.random() * _field(ink, rng, 7, 7)
    ink = cv2.GaussianBlur(ink, (0, 0), 0.6 + 1.5 * wear * rng.random())
    ink = (ink * rng.uniform(0.9, 1 + wear) * patches).clip(0, 1)
    specks = noise.random(ink.shape) < rng.choice([0, 0, 2e-4])
    ink = np.maximum(ink, cv2.dilate(specks.view(np.uint8), np.ones((4, 4))))
    scale = rng.choice([0.24, 0.28, 0.33, 0.4, 0.5, 0.7, 1.0])
    ink = cv2.resize(ink, None, None, scale, scale, cv2.INTER_AREA)
    ink += noise.normal(0, 0.05 * wear, ink.shape)
    if scale > 0.35 and rng.random() < 0.25:
        return np.where(ink > rng.uniform(0.3, 0.5), 0, 255).astype(np.uint8)
    stream = io.BytesIO()
    grey = (235 - 200 * ink).clip(0, 255).astype(np.uint8)
    Image.fromarray(grey).save(stream, "JPEG", quality=rng.randint(40, 95))
    return np.asarray(Image.open(stream))


def damaged_page(seed: int) -> tuple[np.ndarray, Rows]:
    """A page's pixels, and the words that were printed on it."""
    rng = random.Random(seed)
    kinds = [(FONTS, None), (FIXED_PITCH, from_till), (FONTS, photocopied), (SCRIPT, by_hand)]
    ((fonts, process),) = rng.choices(kinds, [4, 3, 3, 1])
    ink, words = typeset(rng, fonts)
    return scanned(process(ink, rng) if process else ink, rng), words
