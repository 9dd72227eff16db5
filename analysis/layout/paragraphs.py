"""Group lines into paragraphs."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from analysis.layout import thresholds as th
from analysis.layout.lists import BULLETS, marker
from analysis.layout.model import Style, StyledLine, step
from analysis.layout.notes import starts_caption, starts_note
from analysis.text import thresholds as text_th
from analysis.text.geometry import split_runs
from analysis.text.hyphenation import ends_with_hyphen
from analysis.text.patterns import has_digit
from analysis.text.words import gap

PLAIN_WORD = re.compile(r"[^\W\d][\w'’-]*\W*")  # and so no mail or web address
_NEW_SENTENCE = re.compile(r"\w{4}\. ")
_TOWN = re.compile(r"[\w .]{3,25}, [A-Z]{2} \d{5}|\d{5} [A-ZÄÖÜÉ][\w-]+")
_TYPED_RULE = re.compile(r"([-=*~─═])\1{9,}")  # underscores are a blank to fill in
_LABEL = re.compile(r"[^\W\d_][^:,]{0,30}: ")


def into_paragraphs(
    lines: list[StyledLine], pitch: float, heading_styles: Container[Style | None]
) -> Iterator[list[StyledLine]]:
    """Group the lines into paragraphs, and set `wraps` on each line."""
    for stack in split_runs(lines, lambda run, line: _starts_stack(run[-1], line, pitch)):
        paragraph = [stack[0]]
        mark_wraps(stack)
        for line, following in pairwise(stack):
            is_heading = line.style in heading_styles and paragraph[0].style == line.style
            ends_heading = is_heading and following.style != line.style
            if (ends_heading and not following.text[0].islower()) or _starts_paragraph(
                paragraph, following
            ):
                line.wraps = False
                yield paragraph
                paragraph = []
            paragraph.append(following)
        yield paragraph


def runs_into(line: StyledLine, following: StyledLine, pitch: float) -> bool:
    """Whether a sentence plainly goes on in the next line, whatever the tags say."""
    is_open = len(line.words) > th.OPENING_LINE_WORDS and not line.ends_sentence
    is_lower = following.words[0].text.islower() and len(following.words[0].text) > 1
    is_close = th.MIN_LINE_STEP < step(line, following) < pitch + th.PARAGRAPH_GAP
    return is_open and is_lower and is_close and not (marker(following) or ";" in line.text)


def mark_wraps(lines: list[StyledLine]) -> None:
    """Set `wraps` on lines that stand close under one another."""
    for index, (line, following) in enumerate(pairwise(lines)):
        around = lines[max(index - th.CONTEXT_LINES, 0) : index + th.CONTEXT_LINES + 1]
        line.wraps = _wraps(line, following, around)


def line_pitch(lines: list[StyledLine]) -> float:
    """The distance between lines of one paragraph on this page."""
    # A German letter continues in lower case after its greeting, but in a new paragraph.
    pairs = [pair for pair in pairwise(lines) if not pair[0].text.endswith(",")]
    steps = [(step(line, following), following) for line, following in pairs]
    steps = [(ems, following) for ems, following in steps if th.MIN_PITCH < ems < th.MAX_PITCH]
    if mid_sentence := sorted(ems for ems, line in steps if line.text[0].islower()):
        return mid_sentence[len(mid_sentence) // 2]
    ranked = sorted(ems for ems, _ in steps)
    return min(ranked[len(ranked) // 4], th.MAX_GUESSED_PITCH) if ranked else th.DEFAULT_PITCH


def _starts_stack(line: StyledLine, following: StyledLine, pitch: float) -> bool:
    """Whether `following` is in another style than `line`, or is not close under it."""
    if _TYPED_RULE.fullmatch(line.text) or _TYPED_RULE.fullmatch(following.text):
        return True
    runs_on = following.text[0].islower() and not line.ends_sentence
    # Small print is often set more loosely than the body, and a list of names has few lower case.
    is_open = len(line.words) > th.OPEN_LINE_WORDS and not line.ends_sentence
    widest = pitch + th.PARAGRAPH_GAP * (1 + (runs_on or is_open))
    is_close = th.MIN_LINE_STEP < step(line, following) < widest
    if not is_close or line.box.x_overlap(following.box) < -line.size:
        return True
    if runs_on and ends_with_hyphen(line.text) and line.text[-2:-1].isalpha():
        return False
    # A bold lead-in may end in either line.
    keeps_weight = line.words[-1].bold == following.words[0].bold and not line.ends_sentence
    goes_on = runs_on or (keeps_weight and line.bold != following.bold and not is_row(line))
    # Sizes measured on a scan are noisy, so a sentence that continues outweighs a small change.
    other_size = th.OTHER_SIZE + th.SCAN_SIZE_NOISE * (runs_on and line.words[0].scanned)
    return (
        max(line.size, following.size) > other_size * min(line.size, following.size)
        or (
            line.bold != following.bold
            and not (goes_on and len(line.words) > th.STYLE_CHANGE_WORDS)
        )
        or line.words[0].turn != following.words[0].turn
    )


def _wraps(line: StyledLine, following: StyledLine, around: list[StyledLine]) -> bool:
    if _LABEL.match(following.text) and _LABEL.match(line.text):
        return False
    if _TOWN.fullmatch(following.text) and has_digit(line.text):
        return False
    if ends_with_hyphen(line.text) and line.text[-2:-1].isalpha() and following.text[0].islower():
        return not (is_row(line) or is_row(following))
    next_word, right_edge = following.words[0], max([each.ltr_box.right for each in around])
    is_full = right_edge - line.ltr_box.right < next_word.box.width + th.FULL_LINE_SLACK * line.size
    in_rows = is_row(line) or is_row(following)
    is_lower = PLAIN_WORD.fullmatch(next_word.text) and next_word.text.islower()
    if is_lower and not line.ends_sentence:
        justified = is_full and not has_digit(line.text[3:] + following.text)
        return justified or (len(line.words) > 2 and not in_rows)
    is_wide = line.ltr_box.width > th.MIN_PROSE_WIDTH * line.size
    in_prose = sum(len(each.words) > th.SHORT_LINE_WORDS for each in around) > th.CONTEXT_LINES / 2
    is_long = is_wide or len(line.words) > th.SHORT_LINE_WORDS or in_prose
    continues = is_long or ends_with_hyphen(line.text) or _stops_midway(line, around)
    return is_full and not in_rows and continues


def _stops_midway(line: StyledLine, around: list[StyledLine]) -> bool:
    """Whether a short line stops mid-sentence, though the next starts with a capital (German)."""
    last = line.words[-1].text
    is_open = last.isalpha() and (last.islower() or _NEW_SENTENCE.search(line.text) is not None)
    return is_open and any(each.text[-1] == "." or marker(each) for each in around)


def is_row(line: StyledLine) -> bool:
    """Whether it is made of parts set far apart, as in a form. A list's marker is no such part."""
    words = line.words[bool(marker(line)) :]
    widest = th.ROW_GAP * text_th.MAX_JUSTIFIED_GAP * line.size
    return any(gap(before, after) > widest for before, after in pairwise(words))


def _starts_paragraph(paragraph: list[StyledLine], line: StyledLine) -> bool:
    first, last = paragraph[0], paragraph[-1]
    shift = (line.ltr_box.left - last.ltr_box.left) / line.size
    in_item = bool(marker(first))
    if (starts_caption(line.text) or starts_note(line)) and (last.ends_sentence or not last.wraps):
        return True
    if sign := marker(line):
        # A dash or a number may also be the word at which a sentence happened to wrap.
        return sign in BULLETS or in_item or last.ends_sentence or not _fills(paragraph, line)
    if in_item:
        hangs = line.ltr_box.left > first.ltr_box.left + th.INDENT * line.size
        return not hangs and ((len(paragraph) > 1 and shift < -th.INDENT) or not last.wraps)
    if _hangs(paragraph) and abs(line.ltr_box.left - first.ltr_box.left) < th.INDENT * line.size:
        return last.ends_sentence
    if not last.ends_sentence or line.text[0].islower():
        return False
    is_prose = len(paragraph) > 1 and paragraph[-2].wraps
    centred = abs(line.ltr_box.centre[0] - last.ltr_box.centre[0]) < line.size / 4
    may_hang = len(paragraph) == 1 and last.wraps and len(last.words) > th.SHORT_LINE_WORDS
    indented = th.INDENT < shift < th.MAX_INDENT and not (centred or may_hang)
    return indented or (not last.wraps and (is_prose or len(line.words) > th.OPENING_LINE_WORDS))


def _hangs(paragraph: list[StyledLine]) -> bool:
    """Whether its first line is full and all the others are indented, as in a bibliography."""
    first, *others = paragraph
    shifts = [(line.ltr_box.left - first.ltr_box.left) / first.size for line in others]
    is_even = bool(shifts) and max(shifts) - min(shifts) < th.INDENT
    return is_even and first.wraps and th.INDENT < shifts[0] < th.MAX_INDENT


def _fills(paragraph: list[StyledLine], line: StyledLine) -> bool:
    last = paragraph[-1]
    flush = abs(line.ltr_box.left - last.ltr_box.left) < th.INDENT * line.size
    return last.wraps and (flush or len(paragraph) == 1) and len(last.words) > th.SHORT_LINE_WORDS
