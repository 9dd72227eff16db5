"""Read one scanned page from end to end."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from ocr.order import arrange
from ocr.page import Box, Line, Mark, Notice, Page, Word
from ocr.scan.attempts import Attempt, Readers
from ocr.scan.blobs import ink
from ocr.scan.lighting import even_out
from ocr.scan.readers.careful import careful_reader
from ocr.scan.routing import Lines, read_lines
from ocr.scan.sheet import Glance, Sheet
from ocr.scan.signs import find_signs
from ocr.scan.survey import Verdict, survey
from ocr.scan.words import join_initials, mark_bold, words_of

WIDE_GAP = 1.0  # of the type size; `arrange` decides whether the words beyond it join the line
# Boxes whose shape was too rough or too round to be sure of, but which the careful reader knew.
READ_AS_MARKS = {"□": False, "☐": False, "☑": True, "☒": True}
NO_LANGUAGE = Notice(
    "no_language_file",
    "No language file is installed, so scans are read more slowly. "
    "Run `docflow models install eng`.",
)
ILLEGIBLE = (
    "Most of page {} could not be made out. It may be handwritten, too blurred, or in a language "
    "that is not installed or was not chosen (see `docflow models list`)."
)


def warm_up() -> None:
    """Load the models that most pages need."""
    blank = np.full((48, 96), 255, np.uint8)
    careful_reader().read(blank)
    for reader in Readers(()).fast[:1]:
        reader.read(blank)


def read_scan(
    grey: np.ndarray,
    *,
    number: int,
    width: float,
    height: float,
    languages: Sequence[str] = (),
    may_turn: bool = True,
    sparse: bool = False,
) -> Page:
    """Read a page of `width` by `height` points from its pixels, at any resolution.

    With no `languages`, any installed one may be found. Without `may_turn`, the page is neither
    turned nor straightened. A `sparse` one is a picture that seldom holds text.
    """
    page = Page(number, width, height)
    if min(grey.shape) < 8:
        return page
    image, ground = even_out(grey)
    glance = Glance(image)
    if not ink(glance.small).any() or (sparse and not len(glance.closer().letters)):
        return page

    readers = Readers(languages)
    if not (languages or readers.fast):
        page.warnings.append(NO_LANGUAGE)
    page.turn, lines, verdict = _upright(glance, ground, readers, may_turn)
    if page.turn % 180:
        page.width, page.height = height, width
    page.skew = lines.sheet.skew
    attempts = read_lines(lines, readers, verdict.reader)
    _fill(page, lines, attempts)
    if not sparse and _is_illegible(lines, attempts):
        page.warnings.append(Notice("illegible", ILLEGIBLE.format(number), number))
    return page


def _upright(
    glance: Glance, ground: np.ndarray, readers: Readers, may_turn: bool
) -> tuple[int, Lines, Verdict]:
    """The clockwise turn that puts the page upright, its lines then, and who can read them."""

    def turned(turn: int) -> Lines:
        image = np.ascontiguousarray(np.rot90(glance.image, -turn // 90))
        look = Glance(image) if turn else glance
        return Lines(Sheet(look, np.rot90(ground, -turn // 90), straighten=may_turn))

    guess = 90 if may_turn and glance.runs_down else 0
    lines = turned(guess)
    verdict = survey(lines.sheet, lines.printed, readers, may_turn)
    if not verdict.is_convincing:
        verdict = survey(lines.sheet, lines.detected, readers, may_turn)
    turn = (guess - verdict.turn) % 360 if verdict.characters else 0
    return turn, lines if turn == guess else turned(turn), verdict


def _fill(page: Page, lines: Lines, attempts: list[Attempt]) -> None:
    sheet = lines.sheet

    def in_points(box: Sequence[float]) -> Box:
        return sheet.in_points(Box(*box), page.width)

    read = [words_of(attempt.drafts, attempt.cutting) for attempt in attempts]
    mark_bold([w for words, _ in read for w in words], [s for _, strokes in read for s in strokes])
    runs = join_initials([words for words, _ in read])
    runs += [[sign] for sign in find_signs(sheet.blobs, sheet.letter, list(chain(*runs)))]
    words = list(chain(*runs))
    for word in words:
        word.box = in_points(word.box)
        word.size = round(word.size * page.width / sheet.page_shape[1], 1)
    runs = [[word for word in run if word.text not in READ_AS_MARKS] for run in runs]
    fragments = [fragment for run in runs for fragment in _cut_at_gaps(run)]

    page.rules = [in_points(box) for box in (*sheet.rules.horizontal, *sheet.rules.vertical)]
    page.marks = [Mark(in_points(m.box), m.checked, m.confidence) for m in sheet.marks]
    page.marks += [
        Mark(w.box, READ_AS_MARKS[w.text], 0.7) for w in words if w.text in READ_AS_MARKS
    ]
    page.figures = [box for box in map(in_points, sheet.pictures) if _is_figure(box, words)]
    page.lines = arrange(fragments, page.rules, page.figures)
    page.languages = _languages(attempts)


def _is_illegible(lines: Lines, attempts: list[Attempt]) -> bool:
    """Whether the page has lines of print, and most of them could not be made out."""
    printed = sum(strip.length for strip in lines.printed if strip.length > 8)
    read = sum(attempt.cutting.strip.length for attempt in attempts if attempt.sureness > 0.85)
    return printed > 40 and read < 0.4 * printed


def _cut_at_gaps(words: list[Word]) -> list[Line]:
    fragments = [Line(words[:1])]
    for last, word in pairwise(words):
        if -min(last.box.x_overlap(word.box), last.box.y_overlap(word.box)) > WIDE_GAP * word.size:
            fragments.append(Line([]))
        fragments[-1].words.append(word)
    return fragments


def _is_figure(box: Box, words: list[Word]) -> bool:
    """A stain or a shadow with print all over it is no figure."""
    return sum(word.box.area for word in words if box.contains(word.box.centre)) < 0.1 * box.area


def _languages(attempts: list[Attempt]) -> list[str]:
    """Those that read a fair share of the page, the main one first."""
    amounts: Counter[str] = Counter()
    for attempt in attempts:
        if attempt.reader:
            amounts[attempt.reader.language] += attempt.length
    return [code for code, amount in amounts.most_common() if amount >= 0.15 * amounts.total()]
