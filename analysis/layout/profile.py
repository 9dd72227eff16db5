"""What the whole document shows about each of its pages: its type styles, and what repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from analysis import AnalysedPage
from analysis.layout import thresholds as th
from analysis.layout.margins import Repeats
from analysis.layout.model import Style, StyledLine, body_size
from analysis.layout.notes import starts_caption
from ocr.page import Line

_LATIN_WORD = re.compile(r"[A-Za-z_]{2,}")


class Profile:
    """Made in one pass over the pages. It keeps counts, and none of the pages."""

    def __init__(self, pages: Iterable[AnalysedPage]) -> None:
        self.repeats = Repeats()
        self._sizes: Counter[float] = Counter()  # words in long lines
        self._fonts: Counter[int] = Counter()  # words
        self._lines: Counter[Style | None] = Counter()
        self._leads: Counter[Style] = Counter()  # short lines that introduce prose in another style
        self._widths: dict[int, dict[str, float]] = defaultdict(dict)  # ems a letter, by word
        tagged: Counter[str] = Counter()  # regions of each kind
        for analysed in pages:
            tagged.update(region.kind for region in analysed.page.regions)
            self.repeats.add(analysed.page)
            boxes, lines = [table.box for table in analysed.tables], analysed.page.lines
            self._add(
                [e for e in lines if not any(b.contains(e.words[0].box.centre) for b in boxes)]
            )
        self.has_tagged_title = bool(tagged["title"])
        self.has_tagged_headings = tagged["title"] + tagged["heading"] >= th.MIN_TAGGED_HEADINGS
        self.body_size = max(self._sizes, key=self._sizes.__getitem__, default=0.0)
        self.body_font = max(self._fonts, key=self._fonts.__getitem__, default=0)
        self.code_fonts = {font for font, widths in self._widths.items() if _are_even(widths)}
        in_code = sum(self._fonts[font] for font in self.code_fonts)
        if in_code > th.TYPEWRITTEN_SHARE * self._fonts.total():
            self.code_fonts = set()
        self.heading_styles = {
            style
            for style, leads in self._leads.items()
            if leads >= max(th.MIN_STYLE_LEADS, th.MIN_LEAD_SHARE * self._lines[style])
            and style.size >= th.MIN_STYLED_HEADING_SIZE * self.body_size
            and style.font not in self.code_fonts
        }

    def _add(self, lines: list[Line]) -> None:
        styles = [Style.of(line.words) for line in lines]
        self._lines.update(styles)
        for line in lines:
            count, middle = len(line.words), line.words[len(line.words) // 2]
            self._fonts[middle.font] += count
            if count > th.SHORT_LINE_WORDS:
                self._sizes[round(middle.size, 1)] += count
            for word in line.words if middle.font and not middle.turn else ():
                widths = self._widths[word.font]
                if len(widths) < th.MAX_WIDTH_SAMPLES and _is_latin(word.text):
                    widths[word.text] = word.box.width / len(word.text) / (word.size or 1)
        for (line, style), (following, other) in pairwise(zip(lines, styles, strict=True)):
            if style and style != other and _leads(line, following, style):
                self._leads[style] += 1

    def body_size_among(self, lines: list[StyledLine], free: list[StyledLine]) -> float:
        """The size of a page's body text. `free` are the lines outside its tables.

        Tables and footnotes in small type may outweigh it, so the larger estimate is used.
        """
        prose: Counter[float] = Counter()
        for line in free:
            if len(line.words) > th.SHORT_LINE_WORDS and not (line.bold or line.words[0].scanned):
                prose[round(line.size, 1)] += len(line.words)
        words = sum(len(line.words) for line in free)
        enough = max(th.MIN_BODY_WORDS, th.MIN_BODY_SHARE * words)
        sizes = [size for size, n in prose.items() if n > enough or size == self.body_size]
        if words > th.MIN_BODY_WORDS:
            sizes.append(body_size(free))
        elif len(lines) == len(free) and self._sizes[self.body_size] > th.MIN_BODY_WORDS:
            return self.body_size  # a cover, or a slide with only its title
        return max([body_size(lines), *sizes])


def _leads(line: Line, following: Line, style: Style) -> bool:
    """Whether a line stands as a heading does, over the start of a paragraph in another type."""
    if len(following.words) <= th.SHORT_LINE_WORDS or len(line.words) > th.MAX_LEAD_WORDS:
        return False
    text, box, below = line.text, line.box, following.box
    in_style = sum((w.font, w.colour, round(w.size), w.bold) == style for w in following.words)
    return (
        2 * in_style < len(following.words)
        and not (text[0].islower() or following.text[0].islower() or starts_caption(text))
        and text.lstrip("(")[:1].isalnum()
        and text[-1] not in ".,;:"
        and ": " not in text
        and -style.size / 2 < below.top - box.bottom < th.MAX_LEAD_GAP * style.size
        and abs(below.left - box.left) < th.MAX_INDENT * style.size
        and box.width < below.width
        and following.words[-1].size < th.HEADING_SIZE * style.size
    )


def _is_latin(text: str) -> bool:
    """Only such words show a fixed-width font. Chinese characters have one width in any font."""
    return text.isascii() and bool(_LATIN_WORD.search(text))


def _are_even(widths: dict[str, float]) -> bool:
    """Whether a font's letters are all of one width. Capitals vary little in any font."""
    ranked = sorted(widths.values())
    if len(ranked) < th.MIN_WIDTH_SAMPLES:
        return False
    outliers = len(ranked) // 10
    has_lower = sum(not word.isupper() for word in widths) >= th.MIN_WIDTH_SAMPLES
    spread = th.MAX_CODE_SPREAD if has_lower else th.MAX_CAPITALS_SPREAD
    return ranked[0] > th.MIN_CODE_WIDTH and ranked[-1 - outliers] < spread * ranked[outliers]
