"""Score each group of pen strokes by its shape and by the print around it."""

import math
import re
from statistics import median

from PIL.Image import Image

from analysis.diagnostics import record, warn_on_error
from analysis.signatures import Signature
from analysis.signatures import thresholds as th
from analysis.signatures.strokes import Strokes, find_strokes, may_be_print
from ocr.base import Document
from ocr.page import Box, Line, Page

# English, German, French, Spanish, Portuguese, Italian and Dutch.
CLOSING = re.compile(
    r"\b(sincerel|truly|regards|yours\b|faithfully|respectfully|cordial|best wishes|thank"
    r"|gr(ü|u|ue)(ß|ss)e?|hochachtung|salutations|sentiments|atentamente|saludos|atenciosamente"
    r"|cumprimentos|saluti\b|groet|hoogachtend)",
    re.IGNORECASE,
)
LABEL = re.compile(
    r"\b(signature|signed|signé|sign here|approved|authori[sz]ed|accepted|witness|attest"
    r"|unterschrift|gez\.|firma\b|firmado|assinatura|handtekening)|^(by|per)\b\W*$",
    re.IGNORECASE,
)
NAME_PARTICLES = {"de", "del", "della", "di", "du", "la", "le", "van", "von", "der", "den", "of"}


def find_signatures(page: Page, document: Document) -> list[Signature]:
    with warn_on_error(page, "find the signatures"):
        return _find(page, document.render_page(page.number, th.PICTURE_SIDE, page.turn))
    return []


def _find(page: Page, picture: Image) -> list[Signature]:
    em = _usual_size(page)
    runs = (run for line in page.lines for run in line.split_at_gaps())
    words = ([word for word in run.words if may_be_print(word, em)] for run in runs)
    printed = [Line(some) for some in words if some]
    candidates = [each for each in find_strokes(page, picture, em) if _could_be_written(each, em)]
    signatures = []
    for strokes in candidates:
        evidence = _shape(strokes, em) | _place(strokes.box, page, printed, em)
        evidence |= _reading(strokes.box, page)
        evidence["in_note"] = any(_is_next_line(strokes, other, em) for other in candidates)
        found = [name for name, holds in evidence.items() if holds]
        odds = th.PRIOR + sum(th.WEIGHTS[name] for name in found)
        record("signature", strokes.box, odds > 0, f"score {odds:+.1f}: {', '.join(found)}")
        if odds > 0:
            signatures.append(Signature(strokes.box, round(1 / (1 + math.exp(-odds)), 3)))
    return _joined(signatures)


def _joined(parts: list[Signature]) -> list[Signature]:
    """Join the parts of a signature that overlap, unless one only reaches into the next line."""
    whole: list[Signature] = []
    for part in sorted(parts, key=lambda each: each.box.top):
        for other in whole:
            shared = other.box.y_overlap(part.box) / min(other.box.height, part.box.height)
            if other.box.x_overlap(part.box) > 0 and shared > th.MIN_SHARED_HEIGHT:
                other.box = Box.around([other.box, part.box])
                other.confidence = max(other.confidence, part.confidence)
                break
        else:
            whole.append(part)
    return whole


def _usual_size(page: Page) -> float:
    side = max(page.width, page.height)
    sizes = [word.size for word in page.words if word.confidence >= th.PRINT_CONFIDENCE]
    return min(max(median(sizes or [th.DEFAULT_EM * side]), th.MIN_EM * side), th.MAX_EM * side)


def _could_be_written(strokes: Strokes, em: float) -> bool:
    is_large = strokes.box.width >= th.MIN_WIDTH * em and strokes.box.height >= th.MIN_HEIGHT * em
    is_curved = strokes.straight <= th.STRAIGHT_LINE
    return is_large and is_curved and strokes.path >= th.MIN_PATH and strokes.pen <= th.MAX_PEN


def _shape(strokes: Strokes, em: float) -> dict[str, bool]:
    return {
        "flowing": min(strokes.joined, strokes.slanted) > th.FLOWING
        and strokes.path > th.LONG_PATH,
        "low": strokes.box.height < th.FULL_HEIGHT * em,
        "narrow": strokes.box.width < th.FULL_WIDTH * em,
        "wide": strokes.box.width > th.MAX_WIDTH * em,
        "dense": strokes.density > th.MAX_DENSITY,
        "upright": strokes.slanted < th.MIN_SLANTED,
        "straight": strokes.straight > th.MAX_STRAIGHT,
        "unjoined": strokes.joined < th.MIN_JOINED,
    }


def _place(box: Box, page: Page, printed: list[Line], em: float) -> dict[str, bool]:
    x, y = box.centre
    near = [
        line
        for line in printed
        if line.box.x_overlap(box) > -th.CUE_SIDE * em
        and line.box.y_overlap(box) > -th.CUE_REACH * em
        and len(line.words) <= th.MAX_CUE_WORDS
    ]
    below = [line for line in near if line.box.centre[1] > y and line.box.x_overlap(box) > 0]
    lines = (line.box for line in printed if len(line.words) >= th.MIN_PROSE_WORDS)
    prose = sorted(lines, key=lambda line: line.top)
    read = sum(line.top < y for line in prose)
    foot = Box(box.left, y, box.right, box.bottom + th.LINE_REACH * em)
    rules = [rule for rule in page.rules if rule.x_overlap(foot) > box.width / 2]
    edges = x / page.width, 1 - x / page.width, y / page.height, 1 - y / page.height
    return {
        "after_closing": any(CLOSING.search(line.text) for line in near if line.box.top < y),
        "beside_label": any(LABEL.search(line.text) for line in near),
        "over_name": any(map(_is_name, below)),
        "on_line": any(rule.y_overlap(foot) >= 0 for rule in rules),
        "ends_body": read > len(prose) / 2 and box.top - prose[read - 1].bottom < th.END_REACH * em,
        "before_body": read < len(prose) / 2,
        "in_margin": min(edges) < th.MARGIN,
    }


def _is_name(line: Line) -> bool:
    """Whether it could be a typed name or a job title."""
    words = [word.text.strip("(),") for word in line.words if word.text not in NAME_PARTICLES]
    is_short = 1 < len(words) <= th.MAX_NAME_WORDS
    return is_short and all(word[:1].isupper() for word in words) and ":" not in line.text


def _reading(box: Box, page: Page) -> dict[str, bool]:
    """Handwriting that reads as a date or a sentence is no signature."""
    words = [word for word in page.words if word.scanned and box.contains(word.box.centre)]
    written = [word.text for word in words if word.box.height > box.height / 2]
    text = "".join(written)
    return {
        "reads_as_number": sum(map(str.isdigit, text)) > max(2, len(text) / 3),
        "reads_as_prose": sum(word.isalpha() and word.islower() for word in written) > 1,
    }


def _is_next_line(one: Strokes, other: Strokes, em: float) -> bool:
    a, b = one.box, other.box
    is_aligned = a.x_overlap(b) > max(a.width, b.width) / 3
    return one is not other and is_aligned and a.y_overlap(b) > -th.NOTE_REACH * em
