"""Search a page for its best grids: propose candidates, cut them, and compare their scores."""

from collections.abc import Iterator

from msgspec.structs import replace

from analysis.diagnostics import record
from analysis.tables import thresholds as th
from analysis.tables.builder import ON_BARS, Builder
from analysis.tables.candidate import Candidate, choose, total
from analysis.tables.cuts import after_list, cuts_across, cuts_down
from analysis.tables.extensions import extend
from analysis.tables.filters.forms import stands_out_of_form
from analysis.tables.filters.measures import fill_of, is_numeric
from analysis.tables.filters.pictures import clutter
from analysis.tables.frames import TableFrame, find_frames, inner_grids, loose_ends
from analysis.tables.growing import find_candidates
from analysis.tables.phrases import Phrase, TextLine, box_around, outside, phrases_of, to_lines
from analysis.tables.rulings import Drawing
from analysis.tables.splitting import split_by_rows, split_by_rules, split_off_sums
from analysis.tables.stacks import find_stacks
from analysis.tables.zones import find_divide, split_into_zones
from analysis.text import patterns
from ocr.page import Box, Page

_FORM_FILTERS = ("is_patchwork", "has_labels_over_values")


class Search:
    def __init__(self, page: Page) -> None:
        self.page, self.builder = page, Builder(page)
        self.drawing = self.builder.drawing
        self._kept: dict[Candidate, list[Candidate]] = {}  # itself, or its parts, or nothing
        self._forms: list[Box] = []  # of the candidates that were dropped as parts of a form

    def best(self) -> list[Candidate]:
        framed = self._in_frames(self.drawing)
        if self.page.shades and any(rule.height > rule.width for rule in self.page.rules):
            # Word processors paint a cell in several pieces, whose edges divide nothing.
            framed = choose(framed + self._in_frames(Drawing.of(replace(self.page, shades=[]))))
        framed = choose(framed + list(self._side_by_side(framed)))
        framed = choose(framed + list(self._with_labels(framed)))
        certain = [each.box for each in framed if _is_certain(each) and not self._is_tinted(each)]
        unruled = self._in_text(outside(certain, self.builder.level), 0)
        found = framed + [each for each in unruled if not _only_widens(each, framed)]
        chosen = choose(found + list(self._in_stacks(found)))
        # A sound piece that is too small to be kept may become a table with the lines around it.
        dropped = (each for each, kept in self._kept.items() if not (kept or each.frame))
        pieces = [each for each in dropped if not each.misfits and each.score >= th.MIN_PART_SCORE]
        chosen = extend(self.builder, chosen, pieces)
        kept = list(self._on_this_page(list(map(self._completed, chosen)))) if chosen else []
        return kept + choose(list(self._in_inner_grids(kept)))

    def _in_inner_grids(self, kept: list[Candidate]) -> Iterator[Candidate]:
        """Well filled grids that were dropped together with the rules that they touch."""
        sides = (Box(at, start, at, end) for at, start, end in self.drawing.vertical.all)
        areas = [each.box.grown(th.MAX_PADDING) for each in kept]
        if sum(not any(area.contains(side.centre) for area in areas) for side in sides) < 3:
            return
        for drawing in inner_grids(self.drawing):
            if any(each.overlaps(Box.around(drawing.boxes())) for each in kept):
                continue
            for frame in find_frames(drawing, self.builder.phrases):
                each = self.builder.build("frame", frame.lines, frame, drawing)
                is_sound = not each.misfits and fill_of(each.table) > th.RECORD_FILL
                is_sound = is_sound and (not self.builder.is_form or stands_out_of_form(each))
                if is_sound and not self.builder.reason_to_drop(each):
                    each.record(True, "inner_grids: it is a complete grid among other rules")
                    each.doubt(th.IN_FORM)
                    yield each

    def _completed(self, candidate: Candidate) -> Candidate:
        """The table with the text inside it that was set aside as prose or as another block."""
        if candidate.frame:
            return candidate
        own, box = phrases_of(candidate.lines), candidate.box
        taken = {id(word) for phrase in own for word in phrase.words}
        inside = (p for p in self.builder.level if box.contains((p.centre, p.middle)))
        missed = [p for p in inside if id(p.words[0]) not in taken]
        tail = list(self._wrapped_tail(candidate))
        if not (missed or tail):
            return candidate
        whole = self.builder.build(
            candidate.source, to_lines(own + missed + tail, self.drawing.vertical)
        )
        if whole.score >= candidate.score and not self.builder.reason_to_drop(whole):
            return whole
        candidate.doubt(th.INCOMPLETE if missed else 1)
        return candidate

    def _wrapped_tail(self, candidate: Candidate) -> Iterator[Phrase]:
        """The lines under it on which a sentence in its last row goes on, at the same left edge."""
        box, last = candidate.box, candidate.lines[-1].phrases[1:]
        under = (p for p in self.builder.level if p.middle > box.bottom)
        for phrase in (p for p in under if box.left < p.centre < box.right):
            above = next((p for p in last if abs(p.left - phrase.left) < 1), None)
            if not above or above.text[-1] == "." or len(above.words) < th.WORDY_CELL:
                return
            is_ruled_off = self.drawing.horizontal.cross(above.middle, phrase.middle, phrase.centre)
            if is_ruled_off or phrase.top - above.bottom > th.MAX_WRAP_GAP * phrase.size:
                return
            yield phrase
            last = [phrase]

    def _on_this_page(self, chosen: list[Candidate]) -> Iterator[Candidate]:
        """Apply the filters that depend on what the whole search has learnt about the page."""
        is_form = self.builder.is_form
        rules = Drawing.of(replace(self.page, shades=[])) if self.page.shades else self.drawing
        ends = list(loose_ends(rules, self.drawing))
        for each in chosen:
            if (share := clutter(each, ends)) > 1:
                each.record(False, "clutter: its rules stop short or turn, as in a diagram")
            elif is_form and not stands_out_of_form(each):
                reason = "stands_out_of_form: on a form, it is irregular or has no header"
                each.record(False, reason)
            elif any(map(each.overlaps, self.builder.bars)):
                each.record(False, ON_BARS)
            else:
                each.record(True, "passes: no filter applies")
                each.doubt(1 - th.CLUTTER_DOUBT * share)
                if any(box.contains(each.box.centre) for box in self._forms):
                    each.doubt(1 if is_numeric(each.table) else th.IN_FORM)
                yield each

    def _in_frames(self, drawing: Drawing) -> list[Candidate]:
        found: list[Candidate] = []
        for frame in find_frames(drawing, self.builder.phrases):
            if not any(each.overlaps(frame.box) and _is_certain(each) for each in found):
                found += self._best_of(self.builder.build("frame", frame.lines, frame, drawing), 0)
        return found

    def _is_tinted(self, candidate: Candidate) -> bool:
        """Whether it has no upright rule, and only some columns are set off by their shade."""
        box = candidate.box
        upright = (rule for rule in self.page.rules if rule.height > rule.width)
        if any(box.grown(th.SNAP).contains(rule.centre) for rule in upright):
            return False
        shades = [shade for shade in self.page.shades if box.contains(shade.centre)]
        return bool(shades) and Box.around(shades).width < box.width / 2

    def _side_by_side(self, framed: list[Candidate]) -> Iterator[Candidate]:
        """Join a frame to one at its left that labels its numbers, or is a double rule away."""
        for right in framed:
            if not right.frame:
                continue
            for left in framed:
                gap, size = right.box.left - left.box.right, right.lines[0].size
                is_level = abs(left.box.bottom - right.box.bottom) < th.SNAP
                if not (left.frame and is_level and 0 < gap < th.MAX_SPACER * size):
                    continue
                is_double = gap < th.MIN_CELL and left.frame.ys[1:-1] == right.frame.ys[1:-1]
                if is_double or (_has_words(left) and not _has_words(right)):
                    box = Box.around([left.box, right.box])
                    inside = (p for p in self.builder.phrases if box.contains((p.centre, p.middle)))
                    lines = to_lines(inside, self.drawing.vertical)
                    ys = [box.top, *left.frame.ys[1:]]
                    frame = TableFrame(left.frame.xs[:-1] + right.frame.xs, ys, lines)
                    yield from self._best_of(self.builder.build("frame", lines, frame), 0)

    def _with_labels(self, framed: list[Candidate]) -> Iterator[Candidate]:
        """Add to a frame that holds only numbers the unruled labels at the left of its rows."""
        for each in (each for each in framed if each.frame and _starts_with_numbers(each)):
            free = outside([other.box for other in framed], self.builder.level)
            box = each.box
            left = [p for p in free if box.top < p.middle < box.bottom and p.right < box.left]
            records = [line for line in each.lines if patterns.is_value(line.phrases[-1].text)]
            labelled = sum(
                sum(abs(p.middle - line.middle) < th.SAME_LINE * p.size for p in left) == 1
                for line in records
            )
            if labelled > max(1, th.WELL_ALIGNED * len(records)) and len(left) <= len(each.lines):
                lines = to_lines(left + phrases_of(each.lines), self.drawing.vertical)
                yield from self._best_of(self.builder.build("text", lines), 0)

    def _in_text(self, phrases: list[Phrase], depth: int) -> list[Candidate]:
        found: list[Candidate] = []
        horizontal, vertical = self.drawing
        zones = list(split_into_zones(phrases, self.drawing))
        while zones:
            for lines in find_candidates(to_lines(zones.pop(), vertical), horizontal):
                reason = "split_by_rules: it is two ruled tables side by side"
                if not (split := split_by_rules(lines, horizontal)):
                    reason, split = "split_off_sums: text is beside its sums", split_off_sums(lines)
                if not split:
                    candidate = self.builder.build("text", lines)
                    reason = "split_by_rows: it is two unruled tables side by side"
                    if not candidate.grid.is_ruled_off(self.drawing):
                        split = split_by_rows(candidate.table, lines)
                if split:
                    record("table", box_around(phrases_of(lines)), False, reason)
                    zones += split
                else:
                    found += self._best_of(candidate, depth)
        return found

    def _in_stacks(self, others: list[Candidate]) -> Iterator[Candidate]:
        known = {each.box for each in others}
        for lines in find_stacks(self.drawing, self.builder.level):
            extent = box_around(phrases_of(lines)).grown(th.TEXT_MARGIN)
            if extent not in known and not find_divide(phrases_of(lines), self.drawing):
                candidate = self.builder.build("stack", lines)
                if not split_by_rows(candidate.table, lines):
                    yield from self._best_of(candidate, 0)

    def _best_of(self, whole: Candidate, depth: int) -> list[Candidate]:
        """The candidate itself, or the tables in its parts if they score more, or nothing."""
        if whole in self._kept:
            return self._kept[whole]
        if reason := self.builder.reason_to_drop(whole):
            whole.record(False, reason)
        if reason.startswith(_FORM_FILTERS):
            self._forms.append(whole.box)
        best = self._kept[whole] = [] if reason else [whole]
        if reason.startswith("is_list") and not whole.frame and depth < th.MAX_CUTS:
            # A table that follows a list is grown together with it.
            best = self._kept[whole] = self._in_part(whole, after_list(whole.lines), depth + 1)
        if not whole.misfits or depth == th.MAX_CUTS or reason.startswith(("is_chart", ON_BARS)):
            return best
        divisions = self._divisions(whole, depth + 1)
        while not self.builder.is_spent and (parts := next(divisions, None)) is not None:
            parts = [part for part in parts if part.score >= th.MIN_PART_SCORE]
            is_cleaner = reason or sum(part.misfits for part in parts) < whole.misfits
            if is_cleaner and total(parts) > total(best):
                best = parts
        if not reason and whole not in best:
            whole.record(False, "best_of: its parts score higher")
        self._kept[whole] = best
        return best

    def _divisions(self, whole: Candidate, depth: int) -> Iterator[list[Candidate]]:
        """Yield the tables that each way of cutting it leaves."""
        for parts in cuts_across(whole):
            yield [each for part in parts for each in self._in_part(whole, part, depth)]
        for sides in () if whole.frame else cuts_down(whole, self.drawing.horizontal):
            found = [self._in_text(side, depth) for side in sides]
            if not (found[0] and found[1]) or any(map(_has_words, found[1])):  # numbers need labels
                yield found[0] + found[1]

    def _in_part(self, whole: Candidate, lines: list[TextLine], depth: int) -> list[Candidate]:
        if len(lines) < 2:
            return []
        frame = whole.frame and whole.frame.around(lines, self.drawing.vertical)
        if frame and max(len(frame.xs) - 1, len(frame.ys)) > 2:  # one rule alone makes no grid
            return self._best_of(self.builder.build("frame", lines, frame), depth)
        found = self._in_text(phrases_of(lines), depth)
        if whole.source == "stack" and len(rows := _without_titles(lines)) > 1:
            found = choose(found + self._best_of(self.builder.build("stack", rows), depth))
        return found


def _without_titles(lines: list[TextLine]) -> list[TextLine]:
    """The lines from the first to the last that has several phrases."""
    rows = [n for n, line in enumerate(lines) if len(line.phrases) > 1]
    return lines[rows[0] : rows[-1] + 1] if rows else []


def _has_words(candidate: Candidate) -> bool:
    body = (cell for cell in candidate.table.cells if cell.words and not cell.header)
    return not all(patterns.is_value(cell.text) for cell in body)


def _starts_with_numbers(candidate: Candidate) -> bool:
    """Whether most of its lines start with an amount, and none of them counts the rows."""
    firsts = [line.phrases[0].text for line in candidate.lines]
    values = [text for text in firsts if patterns.is_amount(text) or patterns.is_nil(text)]
    return 2 * len(values) > len(firsts) and values[:2] != ["1", "2"]


def _is_certain(candidate: Candidate) -> bool:
    """Whether a ruled grid needs no rivals. A few boxed rows may be part of an unruled table."""
    if not candidate.frame:
        return False
    is_small = len(candidate.frame.ys) <= th.FRAGMENT_RULES
    is_fragment = is_small and len(candidate.lines) <= th.FRAGMENT_LINES
    return not is_fragment and candidate.misfits < 2


def _only_widens(candidate: Candidate, framed: list[Candidate]) -> bool:
    """Whether it is a sound ruled table together with the text beside it, and no further rows."""
    return any(
        candidate.overlaps(each.box)
        and candidate.box.width > each.box.width + th.STRAY_DISTANCE * each.lines[0].size
        and candidate.table.rows < each.table.rows + 2
        for each in framed
        if not each.misfits
    )
