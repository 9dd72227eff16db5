"""Correct errors that every recogniser makes, by measuring the printed shapes."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.capitals import with_accented_i
from ocr.scan.hypotheses import WordHypothesis, Words, inked, line_metrics
from ocr.scan.raised import with_raised
from ocr.scan.regions import LineImage
from ocr.scan.shapes import WordInk
from ocr.scan.signs import is_tick
from ocr.scan.spaces import with_lost_spaces, without_false_spaces

CODE = re.compile(r"[A-Z].*\d|\d.*[A-Z]")
CAPITALS = re.compile(r"[A-Z\d][A-Z\d.,]+")
LIKE_LITRES = re.compile(r"(\d+[x×])?\d[.,]\d\d?1")
LIKE_TICKS = {"V", "v", "J", "√"}
LIKE_SLASHES = {"1", "I", "l", "|"}
LONG_MINUS = re.compile(r"^[—–](?=[$€£]?\d[\d.,]*%?$)")
RULE_BEFORE = re.compile(r"^\|(?=\d{4})")
LIKE_STEMS = re.compile(r"([Il1|!iT]*)([.,:;]?)")
LIKE_NUMERAL = re.compile(r"[VX]+[Iil]{1,3}[.:]?|I[Il]{1,2}[.:]?|\|")
WORDS_OF_STEMS = {"Il", "Ill", "ll"}


def corrected(words: Words, line: LineImage) -> Words:
    baseline, _ = line_metrics(line, words)
    words = with_raised(without_false_spaces(words), line, baseline)
    words = with_lost_spaces(words, line)
    words = _with_numerals(_with_capital_is(words, line, baseline))
    words = [with_accented_i(_without_false_edges(word, line), line) for word in words]
    words = [_zero_or_o(_dollar(word, words, line), line) for word in words]
    words = [_litres(word, line, baseline) for word in words]
    is_open = len(words) == 1 or sum(word.text.islower() for word in words) >= th.MIN_RUN
    words = [_slash(_tick(word, line), line, is_open) for word in words]
    return [_bullet(word, line, baseline) for word in words[:1]] + words[1:]


def _zero_or_o(word: WordHypothesis, line: LineImage) -> WordHypothesis:
    """Tell 0 from O in a code by width: a zero is as wide as the other digits."""
    if not (CODE.search(word.text) and set(word.text) & set("O0")):
        return word
    widths = [right - left for left, right in line.stretches(word.left, word.right)]
    if len(widths) != len(word.text):  # letters touch or are broken
        return word
    glyphs = list(zip(word.text, widths, strict=True))
    digit = max((width for character, width in glyphs if character in "23456789"), default=0)
    capital = max((width for character, width in glyphs if character.isupper()), default=0)
    if digit < th.MIN_DIGIT_WIDTH:
        return word

    def chosen(character: str, width: int) -> str:
        if character == "0" and width > th.MIN_O_WIDTH * digit:
            return "O"
        # On a typewriter every character is as wide as a digit.
        is_narrow = width < th.MAX_ZERO_WIDTH * digit and capital > th.MIN_CAPITAL_WIDTH * digit
        return "0" if character == "O" and is_narrow else character

    return replace(word, text="".join(chosen(*glyph) for glyph in glyphs))


def _litres(word: WordHypothesis, line: LineImage, baseline: int) -> WordHypothesis:
    """Tell 1,5l from 1,51: an l is a bare stroke that takes less room than a digit."""
    if not LIKE_LITRES.fullmatch(word.text):
        return word
    shapes = line.stretches(word.left, word.right)
    if len(shapes) != len(word.text):
        return word
    (start, stop), last = shapes[-2:]
    is_bare = _stems(line.ink[:, slice(*last)], baseline - line.margin)[0] == 1
    if not is_bare or word.text[-2] == "1" or last[1] - stop > th.MAX_L_ROOM * (stop - start):
        return word
    text = word.text[:-1] + "l"
    return replace(word, text=text, confidence=th.SPLIT_CONFIDENCE, evidence=None, is_measured=True)


def _dollar(word: WordHypothesis, words: Words, line: LineImage) -> WordHypothesis:
    """Replace a lone S with $ if it passes the nearest number or capitals both above and below."""
    if word.text not in ("S", "s"):
        return word
    others = (other for other in words if CAPITALS.fullmatch(other.text))
    nearest = min(others, key=lambda other: abs(other.left - word.left), default=None)
    own, shapes = WordInk(word, line).shapes, WordInk(nearest, line).shapes if nearest else []
    if not (own and shapes):
        return word
    tallest = max(shape.height for shape in shapes)
    bodies = [(s.top, s.bottom) for s in shapes if s.height >= th.MIN_BODY * tallest]
    top, bottom = np.median(bodies, axis=0)
    sign = max(own, key=lambda shape: shape.height)
    is_tall = min(top - sign.top, sign.bottom - bottom) > th.MIN_DOLLAR_OVERSHOOT * (bottom - top)
    return replace(word, text="$") if is_tall else word


def _tick(word: WordHypothesis, line: LineImage) -> WordHypothesis:
    """Replace a lone V or J with a tick if it has the shape of one."""
    if word.text not in LIKE_TICKS:
        return word
    ink = WordInk(word, line)
    if len(ink.shapes) != 1:
        return word
    left, top, right, bottom, _ = ink.shapes[0]
    if not is_tick(ink.labels[top:bottom, left:right] > 0):
        return word
    confidence = th.SPLIT_CONFIDENCE if word.text == "J" else th.SIGN_CONFIDENCE  # italics look so
    return replace(word, text="✓", confidence=confidence, evidence=None, is_measured=True)


def _slash(word: WordHypothesis, line: LineImage, is_open: bool) -> WordHypothesis:
    """Replace a lone 1, I or l with a slash if it is a bare stroke that leans, unlike its line."""
    if word.text not in LIKE_SLASHES or len((ink := WordInk(word, line)).shapes) != 1:
        return word
    rows, columns = np.nonzero(ink.labels)
    if np.ptp(rows) < th.MIN_STEM:
        return word
    lean, start = np.polyfit(rows, columns, 1)
    is_bare = np.abs(columns - lean * rows - start).max() < th.MAX_SLASH_WIDTH * np.ptp(rows)
    if not is_bare or -lean < th.MIN_SLASH_LEAN or _leans(line):
        return word
    # A 1 looks the same in handwriting, or among a few words in italics.
    confidence = th.SPLIT_CONFIDENCE if word.text == "1" and is_open else th.SIGN_CONFIDENCE
    return replace(word, text="/", confidence=confidence, evidence=None, is_measured=True)


def _leans(line: LineImage) -> bool:
    """Whether a line of several characters is italic: its edges then run up to the right."""
    if len(line.stretches(0, line.width)) < th.MIN_RUN:
        return False
    ink = line.ink
    upright, leaning = ink[4:, :-1] & ink[:-4, :-1], ink[4:, :-1] & ink[:-4, 1:]
    return bool(leaning.sum() > th.MIN_ITALIC_GAIN * upright.sum())


def _without_false_edges(word: WordHypothesis, line: LineImage) -> WordHypothesis:
    """Remove the remains of a rule and a quote that is a T's arm, and shorten a minus."""
    text = LONG_MINUS.sub("-", RULE_BEFORE.sub("", word.text.strip("_")) or word.text)
    has_quote = text[0] == "‘" and text[1:2].isalpha()
    if has_quote and (shapes := line.stretches(word.left, word.right)):
        is_letter = line.ink[:, slice(*shapes[0])].any(axis=1).mean() > th.MIN_LETTER_ROWS
        text = text[1:] if is_letter else text
    return word if text == word.text else replace(word, text=text)


def _bullet(word: WordHypothesis, line: LineImage, baseline: int) -> WordHypothesis:
    """Replace a line's first character with a bullet if it is a solid dot above the baseline."""
    if len(word.text) > 1:
        return word
    patch = line.ink[:, word.left : word.right]
    rows = np.flatnonzero(patch.any(axis=1))
    is_dot = len(rows) > 3 and 0.75 < len(rows) / patch.shape[1] < 1.33 and patch[rows].mean() > 0.7
    floats = is_dot and line.margin + rows.mean() < baseline - 0.2 * line.height
    if not floats:
        return word
    # A small, blurred 0, 6 or a fills its box too, but is paler inside than on its outline.
    grey = line.image[line.margin + rows[0] : line.margin + rows[-1] + 1, word.left : word.right]
    down, across = (side // 4 for side in grey.shape)
    inside = grey[down : len(grey) - down, across : grey.shape[1] - across]
    return replace(word, text="•") if inside.max() < grey.min() + th.MAX_BULLET_SPREAD else word


def _with_capital_is(words: Words, line: LineImage, baseline: int) -> Words:
    """Correct I, II and III, which recognisers miscount, miss, or take for l, 1, i and |."""
    words = _with_unread(words, line)
    following = [word.text for word in words[1:]] + [""]
    fixed = (_as_numeral(*pair, line, baseline) for pair in zip(words, following, strict=True))
    kept = [word for word in fixed if word.text]
    return [_capitalised(word, line, baseline) for word in kept[:1]] + kept[1:]


def _with_numerals(words: Words) -> Words:
    """In a line of capitals, Vill and a bar after a word are Roman numerals."""
    texts = [word.text for word in words if not LIKE_NUMERAL.fullmatch(word.text)]
    if len(texts) == len(words) or not "".join(texts).isupper():
        return words

    fixed = list(words)
    for index, (before, word) in enumerate(pairwise(words), 1):
        is_divider = word.text == "|" and len(words) > 2
        if before.text.isalpha() and LIKE_NUMERAL.fullmatch(word.text) and not is_divider:
            fixed[index] = replace(word, text=re.sub(r"[il|]", "I", word.text))
    return fixed


def _with_unread(words: Words, line: LineImage) -> Words:
    """Add an empty hypothesis for any ink that follows a word and belongs to none."""
    result = []
    ends = [word.left for word in words[1:]] + [line.width - line.margin + 1]
    for word, end in zip(words, ends, strict=True):
        result.append(word)
        if line.columns[word.right : end].any():
            left, right = inked(line, word.right, end)
            result.append(
                WordHypothesis(
                    "", left, right, th.UNREAD_CONFIDENCE, word.posteriors, is_measured=True
                )
            )
    return result


def _as_numeral(word: WordHypothesis, after: str, line: LineImage, baseline: int) -> WordHypothesis:
    if not (match := LIKE_STEMS.fullmatch(word.text)):
        return word
    letters, stop = match.groups()
    starts_a_phrase = after[:1].islower() and after != "x"  # 1 x is a quantity
    # In some typefaces a 1 is a bare stroke too, and a wrong digit is the worse mistake.
    is_clear = baseline - line.margin >= th.MIN_STEM_FOR_DIGIT
    is_clear &= not (word.evidence and word.evidence.votes[-1].chance > th.CONFIRMED)
    if "1" in letters and not (word.text == "1" and starts_a_phrase and is_clear):
        return word
    ink = line.ink[:, word.left : word.right]
    count, end = _stems(ink, baseline - line.margin)
    is_word = letters in WORDS_OF_STEMS and len(letters) == count and (starts_a_phrase or count < 3)
    if not count or is_word or (letters in ("|", "l") and count == 1 and not starts_a_phrase):
        return word
    if not word.text and len(rows := np.flatnonzero(ink[:, end + 1 :].any(axis=1))):
        stop = "," if line.margin + rows[-1] > baseline else "."
    return replace(word, text="I" * count + stop)


def _stems(ink: np.ndarray, baseline: int) -> tuple[int, int]:
    """The number of capital I's in the ink, ignoring a comma, and the column where they end."""
    top = int(ink.any(axis=1).argmax())
    height = baseline - top
    if height < max(th.MIN_STEM, th.MIN_STEM_ROWS * len(ink)):
        return 0, 0
    quarter, slack = height // 4, max(1, height // 10)
    middle = ink[top + quarter : baseline - quarter - slack]
    is_stem = ink[top + 1 : baseline - slack].all(axis=0)
    edges = np.flatnonzero(np.diff(is_stem, prepend=False, append=False)).reshape(-1, 2)
    if not 1 <= len(edges) <= 3 or ink[baseline + slack :, is_stem].any():
        return 0, 0
    widths = np.diff(edges)
    is_bare = middle.sum(axis=1).max() <= is_stem.sum() + len(edges) * slack
    if not is_bare or widths.max() > th.MAX_STEM_WIDTH * height or np.ptp(widths) > slack:
        return 0, 0
    # Serifs must stand out equally at all four corners, as those of a 1, an l or a T do not.
    head = np.flatnonzero(ink[top : top + quarter].any(axis=0))
    foot = np.flatnonzero(ink[baseline - quarter : baseline, : head[-1] + slack + 2].any(axis=0))
    first, last = edges[0, 0], edges[-1, 1] - 1
    serifs = [first - head[0], head[-1] - last, first - foot[0], foot[-1] - last]
    return (len(edges), int(foot[-1]) + 1) if np.ptp(serifs) <= 1 + height // 30 else (0, 0)


def _capitalised(word: WordHypothesis, line: LineImage, baseline: int) -> WordHypothesis:
    """Capitalise a line's first "i" if the recogniser found that plausible and it has no dot."""
    capital = "I" + word.text[1:]
    if not word.text.startswith("i") or word.posteriors.log_likelihood(capital) < th.LIKELY_CAPITAL:
        return word
    shapes = line.stretches(word.left, word.right)
    is_stem = shapes and _stems(line.ink[:, slice(*shapes[0])], baseline - line.margin)[0]
    return replace(word, text=capital) if is_stem else word
