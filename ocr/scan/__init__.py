"""Read one scanned page: from its pixels to its words, rules and marks."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, compress

import cv2
import numpy as np
from PIL.Image import Image

from ocr import page_image
from ocr.order import lay_out
from ocr.page import Box, Line, Mark, Notice, Page, Point, Sheet, Word
from ocr.scan import thresholds as th
from ocr.scan.backwards import is_blank_back, is_skewed_by_mistake, main_turn, without_show_through
from ocr.scan.combs import Comb, outside, read_combs
from ocr.scan.components import ink
from ocr.scan.confidence import calibrated
from ocr.scan.detector import detect_lines
from ocr.scan.finder import LineFinder
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.orientation import Orientation, detect_orientation
from ocr.scan.overlays import Overlay, find_overlays
from ocr.scan.pixels import taken
from ocr.scan.prepared import Overview, PreparedScan
from ocr.scan.preprocess import Normalised, normalise
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.ppocr import load_ppocr
from ocr.scan.regions import LineRegion
from ocr.scan.routing import read_lines
from ocr.scan.selection import Recognisers
from ocr.scan.sheets import find_sheets, join_sheets, turned
from ocr.scan.signs import find_signs
from ocr.scan.strikes import mark_struck
from ocr.scan.surface import find_surface
from ocr.scan.words import join_cents, join_drop_caps, mark_bold, without_repeats, words_of

# Checkboxes that were too rough or too round to be found by shape, but that PP-OCR read.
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


def warm_up(languages: int | None = 1) -> None:
    """Load the models, of Tesseract's only the first `languages`, and convert any new ones."""
    blank = np.full((48, 96), 255, np.uint8)
    load_ppocr().read(blank)
    convnet.read(blank)
    detect_lines(blank, Box(0, 0, *blank.shape[::-1]), scale=1)
    for recogniser in Recognisers(()).tesseract[:languages]:
        recogniser.read(blank)


def read_scan(
    pixels: np.ndarray | Image,
    number: int,
    width: float,
    height: float,
    languages: Sequence[str] = (),
    may_turn: bool = True,
    sparse: bool = False,
) -> Page:
    """Read a page of `width` by `height` points from its grey or RGB pixels, at any resolution.

    With no `languages`, any installed one may be detected. Without `may_turn`, the page is neither
    rotated nor deskewed. `sparse` marks a picture that seldom holds text. An `Image` is closed.
    """
    page = Page(number, width, height)
    pixels = taken(pixels) if isinstance(pixels, Image) else pixels
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
    if may_turn:  # it is a whole page
        page_image.record(grey)
    if min(grey.shape) < 8:
        return page
    overview, normalised = _prepared(grey, is_photo=not sparse)
    if not ink(overview.small).any() or (sparse and not len(overview.letters)):
        return page
    if may_turn and is_blank_back(overview):
        return page
    recognisers, scale = Recognisers(languages), width / grey.shape[1]

    def read_part(part: np.ndarray, scale: float) -> Page:
        page = Page(number, part.shape[1] * scale, part.shape[0] * scale)
        _read_sheet(page, *_prepared(part), recognisers, may_turn=True, sparse=False)
        return page

    overlays = [] if sparse else find_overlays(pixels, overview)
    stamps = [(overlay, read_part(overlay.picture(), 1)) for overlay in overlays]
    if stamps := [(each, read) for each, read in stamps if each.is_certain or _has_word(read)]:
        grey = grey.copy()
        for overlay, _ in stamps:
            overlay.erase(pixels, grey)
        overview, normalised = _prepared(grey)
    del pixels  # in colour, they take more memory than all that follows

    areas = find_sheets(overview, normalised.background) if may_turn else []
    if len(areas) > 1:
        crops = [grey[int(a.top) : int(a.bottom), int(a.left) : int(a.right)] for a in areas]
        parts = zip(areas, crops, strict=True)
        join_sheets(page, [(area.scaled(scale), read_part(crop, scale)) for area, crop in parts])
    else:
        _read_sheet(page, overview, normalised, recognisers, may_turn, sparse)
    for overlay, read in stamps:
        _add_stamp(page, overlay, read, scale, (width, height))
    page.warnings = _one_of_each(page.warnings, number)
    if not (languages or recognisers.tesseract):
        page.warnings.insert(0, NO_LANGUAGE)
    return page


def _prepared(grey: np.ndarray, is_photo: bool = True) -> tuple[Overview, Normalised]:
    """Normalise a picture and, if it may be a photo, blank out the surface around the paper."""
    normalised = normalise(grey)
    overview = Overview(normalised.image)
    if is_photo and (surface := find_surface(grey, overview, normalised.background)) is not None:
        normalised = normalise(grey, surface)
        overview = Overview(normalised.image)
    return overview.rescaled(), normalised


def _has_word(page: Page) -> bool:
    words = (word for word in page.words if word.confidence > th.MIN_STAMP_CONFIDENCE)
    return any(sum(map(str.isalnum, word.text)) >= th.MIN_RUN for word in words)


def _read_sheet(
    page: Page,
    overview: Overview,
    normalised: Normalised,
    recognisers: Recognisers,
    may_turn: bool,
    sparse: bool,
) -> None:
    """Fill a page from the picture of one piece of paper."""
    page.turn, finder, orientation = _upright(overview, normalised, recognisers, may_turn)
    hypotheses, unread = read_lines(finder, recognisers, orientation.recogniser)
    mistake, is_level = main_turn(hypotheses), is_skewed_by_mistake(hypotheses, finder.scan.skew)
    if may_turn and (mistake or is_level):
        page.turn = (page.turn - mistake) % 360
        finder = _lines_at(page.turn, overview, normalised, recognisers, not is_level)
        hypotheses, unread = read_lines(finder, recognisers, None)
    if page.turn % 180:
        page.width, page.height = page.height, page.width
    page.skew = finder.scan.skew
    combs = read_combs(finder.scan)
    unread = list(compress(unread, outside(combs, unread)))
    _fill(page, finder, hypotheses := calibrated(hypotheses), combs)
    if not sparse and len(overview.letters) and _is_illegible(hypotheses, unread):
        page.warnings.append(Notice("illegible", ILLEGIBLE.format(page.number), page.number))
    if unread:
        boxes = [finder.scan.in_points(box, page.width) for box in unread]
        page.warnings.append(Notice.unread_text(page.number, boxes))


def _add_stamp(page: Page, overlay: Overlay, read: Page, scale: float, size: Point) -> None:
    """Add what was `read` in an overlay's picture. `size` is the page's before it was turned."""

    def place(box: Box) -> Box:
        box = turned(read.bounds(box), -read.turn % 360, (read.width, read.height))
        return in_points(overlay.on_page(box))

    def in_points(box: Box) -> Box:
        box = turned(box.scaled(scale), page.turn, size)
        sheet = page.sheet_at(box)
        shift = np.subtract(Sheet(sheet.box, -sheet.skew).sloped(box.centre), box.centre)
        return Box(*np.round(box + np.tile(shift, 2), 2).tolist())

    for word in read.words:
        word.box, word.size = place(word.box), round(word.size * overlay.factor * scale, 1)
    unread = [in_points(overlay.box)]  # it was erased, so it must not vanish in silence
    if _has_word(read):
        page.watermarks += read.lines
        unread = [place(box) for warning in read.warnings for box in warning.boxes]
    if unread:
        page.warnings.append(Notice.unread_text(page.number, unread))


def _one_of_each(warnings: list[Notice], number: int) -> list[Notice]:
    """Merge the warnings of a page's sheets and stamps."""
    unread = [box for warning in warnings for box in warning.boxes]
    others = list(dict.fromkeys(warning for warning in warnings if not warning.boxes))
    return [*others, Notice.unread_text(number, unread)] if unread else others


def _upright(
    overview: Overview, normalised: Normalised, recognisers: Recognisers, may_turn: bool
) -> tuple[int, LineFinder, Orientation]:
    """The clockwise rotation that makes the page upright, its lines then, and its script."""
    lines_at = partial(
        _lines_at, overview=overview, normalised=normalised, recognisers=recognisers, skew=may_turn
    )
    guess = 90 if may_turn and overview.runs_down else 0
    finder = lines_at(guess)
    orientation = detect_orientation(finder.scan, finder.printed, recognisers, may_turn)
    if not orientation.is_convincing:
        orientation = detect_orientation(finder.scan, finder.detected, recognisers, may_turn)
    turn = (guess - orientation.turn) % 360 if orientation.characters else 0
    return turn, finder if turn == guess else lines_at(turn), orientation


def _lines_at(
    turn: int, overview: Overview, normalised: Normalised, recognisers: Recognisers, skew: bool
) -> LineFinder:
    """The lines of the page once it is turned clockwise and, with `skew`, deskewed."""
    image = np.ascontiguousarray(np.rot90(overview.image, -turn // 90))
    rotated = Overview(image).rescaled() if turn else overview
    background = np.rot90(normalised.background, -turn // 90)
    scan = PreparedScan(rotated, background, np.rot90(normalised.original, -turn // 90), skew)
    return without_show_through(LineFinder(scan), normalised.black, recognisers)


def _fill(
    page: Page, finder: LineFinder, hypotheses: list[LineHypothesis], combs: list[Comb]
) -> None:
    scan = finder.scan

    def in_points(box: Sequence[float]) -> Box:
        return scan.in_points(Box(*box), page.width)

    read = [words_of(hypothesis.words, hypothesis.line) for hypothesis in hypotheses]
    mark_bold([w for words, _ in read for w in words], [s for _, strokes in read for s in strokes])
    runs = join_drop_caps(join_cents(without_repeats([words for words, _ in read])))
    runs += [[sign] for sign in find_signs(scan, list(chain(*runs)))]
    runs = [list(compress(run, outside(combs, [word.box for word in run]))) for run in runs]
    runs = [*filter(None, runs), *(comb.words for comb in combs)]
    words = list(chain(*runs))
    mark_struck(words, scan.strikes)
    for word in words:
        word.box = in_points(word.box)
        word.size = round(word.size * page.width / scan.page_shape[1], 1)
    runs = [[word for word in run if word.text not in READ_AS_MARKS] for run in runs]
    fragments = [fragment for run in runs for fragment in Line(run).split_at_gaps()]

    page.rules = [in_points(box) for box in (*scan.rules.horizontal, *scan.rules.vertical)]
    marks = compress(scan.marks, outside(combs, [mark.box for mark in scan.marks]))
    page.marks = [Mark(in_points(m.box), m.checked, m.confidence) for m in marks]
    read_marks = (word for word in words if word.text in READ_AS_MARKS)
    page.marks += [Mark(w.box, READ_AS_MARKS[w.text], th.READ_MARK_CONFIDENCE) for w in read_marks]
    page.figures = [box for box in map(in_points, scan.pictures) if _is_figure(box, words)]
    page.lines = fragments
    lay_out(page, page.rules, page.figures)
    page.languages = _languages(hypotheses)


def _is_illegible(hypotheses: list[LineHypothesis], unread: list[Box]) -> bool:
    """Whether most of the page's words are doubtful, or most of its text is unread."""
    words = [word.confidence for each in hypotheses for word in each.words]
    if len(words) >= th.MIN_JUDGED_WORDS and np.median(words) < th.MIN_LEGIBLE_WORDS:
        return True
    lost = sum(LineRegion(box).length for box in unread)
    legible = (each for each in hypotheses if each.confidence > th.LEGIBLE_CONFIDENCE)
    return lost > max(th.MIN_PRINT_TOTAL, sum(each.line.region.length for each in legible))


def _is_figure(box: Box, words: list[Word]) -> bool:
    """Whether a picture is a figure, rather than a stain or a shadow with text all over it."""
    covered = sum(word.box.area for word in words if box.contains(word.box.centre))
    return covered < th.MAX_FIGURE_TEXT * box.area


def _languages(hypotheses: list[LineHypothesis]) -> list[str]:
    """The languages that read a fair share of the page, the main one first."""
    amounts: Counter[str] = Counter()
    for hypothesis in hypotheses:
        if hypothesis.recogniser:
            amounts[hypothesis.recogniser.language] += hypothesis.length
    least = th.MIN_LANGUAGE_SHARE * amounts.total()
    return [code for code, amount in amounts.most_common() if amount >= least]
