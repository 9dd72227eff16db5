"""Group lines into paragraphs. Distances are in type sizes."""

import re
from collections.abc import Iterator
from itertools import pairwise

from analysis.layout.lists import BULLETS, marker
from analysis.layout.model import SetLine
from analysis.spelling import ends_with_hyphen
from analysis.wording import has_digit
from analysis.words import WIDEST_JUSTIFIED_GAP, gap

USUAL_PITCH = 1.25  # from one line to the next, where the page does not tell
WIDEST_PITCH = 2.5  # double spacing
EXTRA_WHITE = 0.3  # over the page's pitch, which parts paragraphs
OTHER_SIZE = 1.12
INDENT = 0.7
NARROWEST_PROSE = 16
NEIGHBOURS = 4  # lines to either side that show how wide the column is here
_PLAIN_WORD = re.compile(r"[^\W\d][\w'’-]*\W*")  # and so no mail or web address
_NEW_SENTENCE = re.compile(r"\w{4}\. ")
_TOWN = re.compile(r"[\w .]{3,25}, [A-Z]{2} \d{5}|\d{5} [A-ZÄÖÜÉ][\w-]+")
_LABEL = re.compile(r"[^\W\d_][^:,]{0,30}: ")


def into_paragraphs(lines: list[SetLine], pitch: float) -> Iterator[list[SetLine]]:
    """Also notes on each line whether it wraps."""
    for stack in _stacks(lines, pitch):
        paragraph = [stack[0]]
        for index, (line, following) in enumerate(pairwise(stack)):
            around = stack[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1]
            line.wraps = _wraps(line, following, around)
            if _starts_paragraph(paragraph, following):
                line.wraps = False
                yield paragraph
                paragraph = []
            paragraph.append(following)
        yield paragraph


def line_pitch(lines: list[SetLine]) -> float:
    """The distance between lines of one paragraph on this page."""
    # A German letter goes on in lower case after its greeting, but in a new paragraph.
    pairs = [pair for pair in pairwise(lines) if not pair[0].text.endswith(",")]
    steps = [(_step(line, following), following) for line, following in pairs]
    steps = [(step, following) for step, following in steps if 0.8 < step < WIDEST_PITCH]
    if mid_sentence := sorted(step for step, line in steps if line.text[0].islower()):
        return mid_sentence[len(mid_sentence) // 2]
    return min(sorted(step for step, _ in steps)[len(steps) // 4], 1.7) if steps else USUAL_PITCH


def _step(line: SetLine, following: SetLine) -> float:
    return (following.frame.bottom - line.frame.bottom) / max(line.size, following.size)


def _stacks(lines: list[SetLine], pitch: float) -> Iterator[list[SetLine]]:
    """Runs of lines in one type, each close under the last."""
    stack = lines[:1]
    for line, following in pairwise(lines):
        runs_on = following.text[0].islower() and not line.ends_sentence
        # Sizes measured on a scan waver, so a sentence that runs on outweighs a small change.
        other_size = OTHER_SIZE + 0.4 * (runs_on and line.words[0].scanned)
        if (
            not 0.4 < _step(line, following) < pitch + EXTRA_WHITE * (1 + runs_on)
            or line.box.x_overlap(following.box) < -line.size
            or max(line.size, following.size) > other_size * min(line.size, following.size)
            or (line.bold != following.bold and not (runs_on and len(line.words) > 5))
            or line.words[0].turn != following.words[0].turn
        ):
            yield stack
            stack = []
        stack.append(following)
    if stack:
        yield stack


def _wraps(line: SetLine, following: SetLine, around: list[SetLine]) -> bool:
    if _LABEL.match(following.text) and _LABEL.match(line.text):
        return False
    if _TOWN.fullmatch(following.text) and has_digit(line.text):
        return False
    next_word, right_edge = following.words[0], max([each.frame.right for each in around])
    is_full = right_edge - line.frame.right < next_word.box.width + 1.5 * line.size
    in_rows = is_row(line) or is_row(following)
    if (
        _PLAIN_WORD.fullmatch(next_word.text)
        and next_word.text.islower()
        and not line.ends_sentence
    ):
        justified = is_full and not has_digit(line.text[3:] + following.text)
        return justified or (len(line.words) > 2 and not in_rows)
    is_long = line.frame.width > NARROWEST_PROSE * line.size or len(line.words) > 4
    return (
        is_full
        and not in_rows
        and (is_long or ends_with_hyphen(line.text) or _stops_midway(line, around))
    )


def _stops_midway(line: SetLine, around: list[SetLine]) -> bool:
    """In a narrow column of sentences or items, the next line may start with a German noun."""
    last = line.words[-1].text
    is_open = last.isalpha() and (last.islower() or _NEW_SENTENCE.search(line.text) is not None)
    return is_open and any(each.text[-1] == "." or marker(each) for each in around)


def is_row(line: SetLine) -> bool:
    """Whether it is made of parts set far apart, as in a form. A list's marker is no such part."""
    words = line.words[bool(marker(line)) :]
    widest = 1.5 * WIDEST_JUSTIFIED_GAP * line.size
    return any(gap(before, after) > widest for before, after in pairwise(words))


def _starts_paragraph(paragraph: list[SetLine], line: SetLine) -> bool:
    first, last = paragraph[0], paragraph[-1]
    shift = (line.frame.left - last.frame.left) / line.size
    in_item = bool(marker(first))
    if sign := marker(line):
        # A dash or a number may also be the word at which a sentence happened to wrap.
        return sign in BULLETS or in_item or last.ends_sentence or not _fills(paragraph, line)
    if in_item:
        hangs = line.frame.left > first.frame.left + INDENT * line.size
        return not hangs and ((len(paragraph) > 1 and shift < -INDENT) or not last.wraps)
    if not last.ends_sentence or line.text[0].islower():
        return False
    is_prose = len(paragraph) > 1 and paragraph[-2].wraps
    centred = abs(line.frame.centre[0] - last.frame.centre[0]) < line.size / 4
    return (INDENT < shift < 6 and not centred) or (
        not last.wraps and (is_prose or len(line.words) > 7)
    )


def _fills(paragraph: list[SetLine], line: SetLine) -> bool:
    last = paragraph[-1]
    flush = abs(line.frame.left - last.frame.left) < INDENT * line.size
    return last.wraps and (flush or len(paragraph) == 1) and len(last.words) > 4
