"""Find a table's column headings, and the columns that each of them covers."""

import re
from collections import Counter
from itertools import groupby, pairwise, takewhile

from analysis.tables import thresholds as th
from analysis.tables.phrases import Phrase, TextLine, phrases_of
from analysis.tables.rows import Row
from analysis.tables.rulings import Rulings
from analysis.text import patterns
from analysis.text.geometry import slot
from analysis.text.marks import CHECKED, UNCHECKED

_NOTED = re.compile(r"(?:(?:19|20)\d\d ?)?\(\d\d?\)")  # a footnote's number, alone or on a year


def count_header_lines(bands: list[list[TextLine]]) -> int:
    """Count the text lines of the header. `bands` holds the text lines between rules."""
    if len(bands) > 1 and not any(bands[1:]) and not any(map(_is_record, bands[0])):
        return len(bands[0])  # a table to fill in
    bands = [band for band in bands if band]
    lines = [line for band in bands for line in band]
    below = phrases_of(lines[len(bands[0]) :]) if len(bands) > 2 else []
    if below and len(lines[0].phrases) > 2 and not any(phrase.last for phrase in below):
        return len(bands[0])  # its rows have only their labels
    if len(bands) > 2 and _ends_a_row(bands[0], bands[1]):
        return 0
    if len(bands) > 1 and _is_rest_of_row(bands[0]):
        return 0
    count = _count_leading_lines(bands, lines)
    if len(lines) > 1 and (_is_like_next(*lines[:2]) or _has_usual_entry(lines)):
        return 0
    if len(bands) > 1 and not any(phrase.last for phrase in phrases_of(lines[:count])):
        return 0  # the heading of a group of rows
    return count - (1 < count < len(lines) and _heads_section(lines[: count + 1]))


def lines_over_records(lines: list[TextLine]) -> int:
    """Another count of the header's lines: all over the first numbers, but the labels of rows."""
    count = _first_record(lines) or 0
    while count and all(phrase.last == 0 for phrase in lines[count - 1].phrases):
        count -= 1
    head = lines[:count]
    are_stacked = all(b.top - a.bottom < th.MAX_WRAP_GAP * b.size for a, b in pairwise(head))
    has_fields = any(":" in line.text for line in head)
    return count if count <= th.MAX_HEADER_LINES and are_stacked and not has_fields else 0


def _heads_section(lines: list[TextLine]) -> bool:
    """Whether the last line but one begins the body: a group of rows, or a label that wraps."""
    *headings, line, below = lines
    (label, *others), has_stub = line.phrases, any(h.phrases[0].first == 0 for h in headings)
    if others or line.middle - headings[-1].middle < th.INTERLEAVED * line.size:
        return False
    wraps = any(p.first == label.first and patterns.starts_lower(p.text) for p in below.phrases)
    if wraps or label.first:
        is_plain = headings[-1].bold and not label.bold
        return wraps and (
            is_plain or all(each.first != label.first for each in phrases_of(headings))
        )
    is_outdented = below.phrases[0].left > label.left + label.size / 2 or len(below.phrases) == 1
    return label.text.endswith(":") or (is_outdented and not has_stub)


def _count_leading_lines(bands: list[list[TextLine]], lines: list[TextLine]) -> int:
    first_record = _first_record(lines)
    lone = [line.text for line in takewhile(lambda line: len(line.phrases) == 1, lines[:2])]
    keyed = [
        line
        for line in lines[: th.MAX_HEADER_LINES]
        if len(line.phrases) > 1 and not line.phrases[0].first
    ]
    if (keyed[:1] == lines[:1] and _are_labelled_values(keyed[:3])) or any(
        map(patterns.is_price, lone)
    ):
        return 0
    ruled_off = len(bands[0]) if len(bands) > 1 else 0
    if _is_first_of_ruled_rows(bands, first_record) or _are_paragraphs(bands):
        return 0
    if count := _lines_over_blank(bands[0][: th.MAX_HEADER_LINES]) or _lines_over_first_row(bands):
        return count
    has_no_records = first_record is None or first_record >= ruled_off - 1
    if 1 < ruled_off <= th.MAX_HEADER_LINES and has_no_records and _ends_with_first_row(bands):
        return ruled_off - 1
    # The lines of headings that are centred in height lie between each other.
    is_bold = ruled_off <= 2 * th.MAX_HEADER_LINES and _stands_out(bands[0], lines[ruled_off:])
    if 0 < ruled_off <= th.MAX_HEADER_LINES or is_bold:
        if first_record is None or first_record >= ruled_off:
            return ruled_off
        if is_bold or _is_only_rule_near(bands):
            return ruled_off
    if first_record is not None and first_record <= th.MAX_HEADER_LINES:
        return _before_body(lines, first_record)
    bold = next((n for n, line in enumerate(lines) if not line.bold), 0)
    return bold if 0 < bold <= th.MAX_HEADER_LINES else 1


def _is_first_of_ruled_rows(bands: list[list[TextLine]], first_record: int | None) -> bool:
    """Whether the first band is one record whose cells are centred, like the band under it."""
    if len(bands) < 2 or not first_record or first_record >= len(bands[0]) or bands[0][0].bold:
        return False
    if any(sum(map(_is_record, band)) != 1 for band in bands[:2]):
        return False
    above = {phrase.first for phrase in phrases_of(bands[0][:first_record])}
    is_one_cell = len(above) == 1 and len(bands[0][first_record].phrases) > th.MIN_DENSE_ROWS
    return is_one_cell or (len(bands) > 2 and len(bands[0]) == len(bands[1]))


def _are_paragraphs(bands: list[list[TextLine]]) -> bool:
    """Whether the first band holds as much text as the next, in cells too long for headings."""
    if len(bands) < 3 or bands[0][0].bold or len(bands[0]) <= th.MAX_HEADING_LINES:
        return False
    first, second = (sum(len(p.words) for p in phrases_of(band)) for band in bands[:2])
    return first / 2 < second < 2 * first and first > th.WORDY_CELL * len(bands[0][0].phrases)


def _lines_over_blank(lines: list[TextLine]) -> int:
    """The number of lines over the first blank line, if they differ from the row under it."""
    gaps = (
        below.top - above.bottom > th.BLANK_LINE * below.size for above, below in pairwise(lines)
    )
    count = next((n for n, is_blank in enumerate(gaps, 1) if is_blank), 0)
    if not count or len(lines[0].phrases) < 2:
        return 0
    head, row = lines[:count], lines[count]
    has_data = patterns.has_digit(row.text) and not any(patterns.has_digit(h.text) for h in head)
    is_row = row.phrases[0].first == 0 and len(row.phrases) > 1
    return count if is_row and (has_data or _stands_out(head, [row])) else 0


def _are_labelled_values(lines: list[TextLine]) -> bool:
    """Whether each line is a label and its value, shown by their type or by the first value."""
    if len(lines) > 1 and all(line.phrases[0].text.endswith(":") for line in lines[:2]):
        return (len(lines[0].phrases) > 1 and not lines[0].bold) or lines[1].bold
    if len(lines) > 1 and all(_starts_with_bold_label(line) for line in lines):
        amounts = sum(patterns.is_amount(phrase.text) for phrase in lines[1].phrases)
        return amounts < 2 or patterns.has_digit(lines[0].text)
    if len(lines) < 3 or any(len(line.phrases) != 2 for line in lines):
        return False
    first, second = (line.phrases[1].text for line in lines[:2])
    return not lines[0].bold and patterns.is_datum(first) and not patterns.is_amount(second)


def _starts_with_bold_label(line: TextLine) -> bool:
    return len(line.phrases) > 1 and line.phrases[0].bold and not line.phrases[1].bold


def _is_like_next(line: TextLine, row: TextLine) -> bool:
    """Whether it has a code, a date or a checkbox where the next line has one, like any row."""
    first, second = (
        {
            p.first
            for p in each.phrases
            if patterns.is_datum(p.text) or p.text[0] in CHECKED + UNCHECKED
        }
        for each in (line, row)
    )
    return bool(first & second) and line.bold == row.bold


def _ends_a_row(band: list[TextLine], following: list[TextLine]) -> bool:
    """Whether it is the rest of a row from the page before: no label, and text in mid-sentence."""
    first, second = band[0].phrases, following[0].phrases
    is_open = all(p.first and patterns.starts_lower(p.text) and len(p.words) > 1 for p in first)
    return is_open and not band[0].bold and not any(patterns.is_value(p.text) for p in second)


def _is_rest_of_row(band: list[TextLine]) -> bool:
    """Whether it has no label, and more lines of plain words than a header would."""
    phrases = phrases_of(band)
    are_words = not any(p.bold or not p.first or patterns.is_value(p.text) for p in phrases)
    return are_words and len(band) > th.MAX_HEADER_LINES


def _has_usual_entry(lines: list[TextLine]) -> bool:
    """Whether the first line is a row, since most rows repeat one of its cells."""
    rows = [line for line in lines[1:] if len(line.phrases) > 1 and line.bold == lines[0].bold]
    texts = Counter((phrase.first, phrase.text) for phrase in phrases_of(rows))
    repeats = (texts[phrase.first, phrase.text] for phrase in lines[0].phrases if phrase.first)
    return max(repeats, default=0) > max(2, len(rows) / 2)


def _ends_with_first_row(bands: list[list[TextLine]]) -> bool:
    """Where rules run under the rows but not under the header, the first band holds both."""
    *_, heading, row = bands[0]
    following = bands[1][0]
    least = max(th.ROW_PITCH_RATIO * (following.middle - row.middle), th.MIN_ROW_PITCH * row.size)
    as_far_as_rows = row.middle - heading.middle > least
    is_whole = len(heading.phrases) == len(row.phrases) == len(following.phrases) > 1
    return len(bands) > 2 and as_far_as_rows and is_whole and not row.bold


def _lines_over_first_row(bands: list[list[TextLine]]) -> int:
    """The bold lines of the first band, if a line follows there that is like the next band's."""
    first = bands[0]
    count = next((n for n, line in enumerate(first) if not line.bold), 0)
    is_row = count and len(bands) > 1 and not first[count].phrases[0].first
    return count if is_row and _is_like_next(first[count], bands[1][0]) else 0


def _first_record(lines: list[TextLine]) -> int | None:
    for index, line in enumerate(lines):
        # Data rows may leave the first column empty, so three amounts in a column also count.
        stack = lines[index : index + 3]
        stacked = len(stack) == 3 and all(patterns.is_amount(s.phrases[-1].text) for s in stack)
        if _is_record(line) or (stacked and not patterns.is_value(line.phrases[0].text)):
            return index
    return None


def _is_record(line: TextLine) -> bool:
    first = line.phrases[0]
    if len(line.phrases) > 1 and first.first == 0 and patterns.is_date(first.text):
        return not all(p.bold and not patterns.has_digit(p.text) for p in line.phrases[1:])
    if any(patterns.is_price(phrase.text) for phrase in line.phrases[1:]):
        return True
    texts = [p.text for p in line.phrases[1:] if not (line.bold and _NOTED.fullmatch(p.text))]
    is_nil = len(texts) > 1 and all(map(patterns.is_nil, texts))
    return first.first == 0 and (is_nil or any(map(patterns.is_amount, texts)))


def _stands_out(header: list[TextLine], body: list[TextLine]) -> bool:
    return all(line.bold for line in header) and bool(body) and not body[0].bold


def _is_only_rule_near(bands: list[list[TextLine]]) -> bool:
    """Whether a rule sets one row of numbers above several, which makes it a header."""
    return sum(map(_is_record, bands[0])) == 1 and sum(map(_is_record, bands[1])) > 2


def _before_body(lines: list[TextLine], first_record: int) -> int:
    """Count the header's lines, without section headings and labels above the first numbers."""
    if first_record == 0 or len(lines) < 2:
        return int(_stands_out(lines[:1], lines[1:]))
    (name, *others), below = lines[0].phrases, lines[1].phrases[0]
    if not others and (
        name.starts_item(below)
        or (name.last == 0 and (first_record == 1 or patterns.ends_open(name.text)))
    ):
        return 0
    count = 1
    for above, line in pairwise(lines[:first_record]):
        headed = any(each.phrases[0].first == 0 for each in lines[:count])
        if line.phrases[0].first == 0 and line.middle - above.middle > th.INTERLEAVED * line.size:
            wraps = patterns.starts_lower(line.text) or (line.bold and len(line.phrases) > 1)
            if not wraps and (len(line.phrases) == 1 or (headed and above.bold)):
                break
        elif headed and above.bold and not line.bold:
            break
        count += 1
    return count


def split_lowest_headings(header: list[TextLine], row: TextLine, xs: list[float]) -> None:
    """Cut apart headings that are set a mere space apart, just over values or their units."""
    units = {phrase.text for phrase in header[-1].phrases}
    line = header[-2 if header[1:] and len(units) == 1 and patterns.is_unit(*units) else -1]
    if len(line.phrases) > 2 and any(patterns.is_amount(phrase.text) for phrase in row.phrases):
        line.phrases = [part for each in line.phrases for part in _one_for_each_column(each, xs)]


def _one_for_each_column(phrase: Phrase, xs: list[float]) -> list[Phrase]:
    parts = []
    for column, words in groupby(phrase.words, lambda word: slot(xs, word.box.centre[0])):
        parts.append(part := Phrase(list(words)))
        part.first = part.last = column
    is_even = len(parts) == phrase.last - phrase.first + 1 > 1
    slack = phrase.size
    fits = all(xs[p.first] - slack < p.left and p.right < xs[p.first + 1] + slack for p in parts)
    are_whole = not any(
        part.text[0].islower() or part.text.count("(") != part.text.count(")") for part in parts
    )
    return parts if is_even and fits and are_whole else [phrase]


def widen_headings(lines: list[TextLine], xs: list[float], horizontal: Rulings) -> None:
    """Extend each heading that stands over subheadings across all of their columns."""
    for index, line in enumerate(lines[:-1]):
        if _heads_repeats(line, lines[-1]):
            continue
        below = phrases_of(lines[index + 1 :])
        for phrase in line.phrases:
            others = (other for other in line.phrases if other is not phrase)
            taken = {column for other in others for column in range(other.first, other.last + 1)}
            span: range | None = _underlined(phrase, lines[index + 1], xs, horizontal)
            if not span or not taken.isdisjoint(span):  # two underlines may touch
                span = _centred(phrase, below, taken)
            if span and taken.isdisjoint(span):
                phrase.first, phrase.last = span[0], span[-1]


def _heads_repeats(line: TextLine, lowest: TextLine) -> bool:
    """Extend headings over the equal runs into which they divide the lowest ones, as N % N %.

    Return whether there are such runs, each with a heading that starts before its last column.
    """
    upper, lower = ([p for p in each.phrases if p.first] for each in (line, lowest))
    size, rest = divmod(len(lower), len(upper) or 1)
    if len(upper) < 2 or size < 2 or rest:
        return False
    runs = [lower[start : start + size] for start in range(0, len(lower), size)]
    texts = {tuple(phrase.text for phrase in run) for run in runs}
    pairs = list(zip(upper, runs, strict=True))
    are_distinct = len({phrase.text for phrase in upper}) == len(upper)
    are_over = all(
        run[0].left - th.STRAY_DISTANCE * p.size < p.left
        and p.left < (run[-1].left if are_distinct else run[0].right)
        and not patterns.starts_lower(run[0].text)
        for p, run in pairs
    )
    wraps = not are_distinct and all(abs(p.centre - run[0].centre) < p.size for p, run in pairs)
    if len(texts) > 1 or len(set(*texts)) < 2 or wraps or not are_over:
        return False
    for phrase, run in pairs:
        phrase.first, phrase.last = run[0].first, run[-1].last
    return True


def _underlined(phrase: Phrase, below: TextLine, xs: list[float], horizontal: Rulings) -> range:
    for rule in horizontal.between(
        phrase.middle, max(below.middle, phrase.bottom + phrase.size / 2)
    ):
        if rule.start < phrase.centre < rule.end:
            cells = enumerate(pairwise(xs))
            under = {p.first for p in below.phrases if p.first and rule.start < p.centre < rule.end}
            columns = [
                n
                for n, (a, b) in cells
                if n in under or rule.length_within(a, b) > th.UNDERLINED * (b - a)
            ]
            if 1 < len(columns) < len(xs) - 1:
                return range(columns[0], columns[-1] + 1)
    return range(0)


def _centred(phrase: Phrase, below: list[Phrase], taken: set[int]) -> range | None:
    """The widest run of columns over which a heading is centred, unless it heads just one."""
    lefts: dict[int, float] = {}
    rights: dict[int, float] = {}
    for under in below:
        if under.first == under.last:
            lefts[under.first] = min(under.left, lefts.get(under.first, under.left))
            rights[under.first] = max(under.right, rights.get(under.first, under.right))
    # A heading that is aligned with a word below only wraps. One aligned with a year may span.
    in_line = [under for under in below if phrase.aligns_with(under, th.HEADING_ALIGNED)]
    if phrase.first == phrase.last and not all(patterns.is_value(under.text) for under in in_line):
        return None
    best = None
    first, last = phrase.first, phrase.last
    for low in range(first, 0, -1):
        if low in taken or low not in lefts:
            break
        for high in range(last, max(rights) + 1):
            if high in taken or high not in rights:
                break
            off_centre = abs((lefts[low] + rights[high]) / 2 - phrase.centre)
            if off_centre < th.HEADING_CENTRED * phrase.size and high - low >= len(best or ()):
                best = range(low, high + 1)
    if best or first < last or first not in lefts:
        return best
    # Over columns of unequal width it is off centre, but still in the gutter between them.
    if phrase.centre > rights[first] and first + 1 in lefts:
        return range(first, first + 2)
    if phrase.centre < lefts[first] and first > 1:
        return range(first - 1, first + 1)
    return None


def header_rows(lines: list[TextLine]) -> list[Row]:
    """Group the header's lines into rows. A row ends where a heading has subheadings."""
    rows: list[Row] = []
    spanning: list[Phrase] = []
    for index, line in enumerate(lines):
        separated = any(_has_subheadings(over, lines[index:]) for over in spanning)
        above = phrases_of(rows[-1]) if rows else []
        joins = any(  # a unit under several headings
            len({over.first for over in above if under.first <= over.first <= under.last}) > 1
            for under in line.phrases
        )
        if separated or joins or not rows:
            rows.append([])
            spanning = []
        rows[-1].append(line)
        spanning += [phrase for phrase in line.phrases if phrase.last > phrase.first]
    return rows


def _has_subheadings(over: Phrase, below: list[TextLine]) -> bool:
    """Whether narrower headings start on the next line. One alone is where the heading wraps."""

    def starts(lines: list[TextLine]) -> set[int]:
        under = (p for p in phrases_of(lines) if over.first <= p.first and p.last <= over.last)
        return {p.first for p in under if p.last - p.first < over.last - over.first}

    is_wrapped = any(
        over.aligns_with(phrase) and not patterns.is_value(phrase.text)
        for phrase in below[0].phrases
    )
    return bool(starts(below[:1])) and not (is_wrapped and len(starts(below)) == 1)
