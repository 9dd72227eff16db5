"""Find a page's tables: first those that rules enclose, then those of aligned text."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from analysis.diagnostics import decisions, record
from analysis.tables import Table
from analysis.tables import thresholds as th
from analysis.tables.candidates import find_candidates
from analysis.tables.cells import build_table
from analysis.tables.filters import Filters, ruled_filters, stacked_filters, unruled_filters
from analysis.tables.frames import TableFrame, find_frames
from analysis.tables.grid import Grid, grid_in_frame, grid_over_text
from analysis.tables.phrases import Phrase, TextLine, box_around, page_phrases, phrases_of, to_lines
from analysis.tables.rulings import Drawing
from analysis.tables.scoring import choose, is_crowded, overlap, score
from analysis.tables.splitting import split_by_rows, split_by_rules, split_off_sums
from analysis.tables.stacks import find_charts, find_stacks
from analysis.tables.zones import find_divide, split_into_zones
from analysis.text.marks import find_combs
from analysis.text.turning import TurnedPage
from ocr.page import Box, Page


def find_tables(page: Page) -> list[Table]:
    """The page's tables, from the top down. No two overlap."""
    sideways = list(sideways_tables(page))
    others = [table for table in _upright_tables(page) if _is_free(table.box, sideways)]
    return sorted(sideways + others, key=lambda table: (round(table.box.top), table.box.left))


def _upright_tables(page: Page) -> list[Table]:
    page = replace(page, figures=[box for box in page.figures if not _is_background(box, page)])
    drawing = Drawing.of(page)
    phrases = page_phrases(page, drawing.vertical)
    for chart in list(find_charts(drawing, phrases)):
        record("table", chart, False, "find_charts: the numbers of an axis stand on its rules")
        phrases = [each for each in phrases if not chart.contains((each.centre, each.middle))]
    found, fragments = _ruled_tables(page, phrases, drawing)
    if page.shades and any(rule.height > rule.width for rule in page.rules):
        # Word processors paint a cell in several pieces, whose edges divide nothing.
        unshaded = Drawing.of(replace(page, shades=[]))
        found = choose(found + fragments, _ruled_tables(page, phrases, unshaded)[0])
        fragments = [table for table in fragments if table in found]
        found = [table for table in found if table not in fragments]
    for table in list(filter(is_crowded, found)):  # its rules hide columns, or enclose more
        rivals = _unruled_tables(page, _inside(table.box, phrases), drawing)
        found = choose(found, [rival for rival in rivals if overlap(rival.box, table)])
    found = _with_unruled(page, phrases, drawing, found, fragments)
    return choose(found, list(_stacked_tables(page, phrases, drawing, found)))


def _with_unruled(
    page: Page, phrases: list[Phrase], drawing: Drawing, found: list[Table], fragments: list[Table]
) -> list[Table]:
    """Add the tables of aligned text, each of which replaces the fragments that it completes."""
    unruled = list(_unruled_tables(page, _outside(found, phrases), drawing))
    for table in unruled:  # grows by what is left of those that lose
        parts = [part for part in fragments if _overlaps(part.box, [table])]
        if not _is_free(table.box, found):
            continue
        grown = _outgrows(table, parts)
        for loser in parts if grown else [table]:
            record("table", loser.box, False, "outgrows: an overlapping candidate is more complete")
        if grown:
            found.append(table)
            fragments = [part for part in fragments if part not in parts]
        else:
            top = max(part.box.bottom for part in parts)
            below = [phrase for phrase in _inside(table.box, phrases) if phrase.top > top]
            unruled += _unruled_tables(page, below, drawing)
    return found + fragments


def _is_background(figure: Box, page: Page) -> bool:
    inside = sum(len(line.words) for line in page.lines if figure.contains(line.box.centre))
    return inside > th.BACKGROUND_WORDS * len(page.words) and page.lines[0].words[0].scanned


def _ruled_tables(
    page: Page, phrases: list[Phrase], drawing: Drawing
) -> tuple[list[Table], list[Table]]:
    """The tables in frames, and apart from them those that may be part of an unruled table."""
    found: list[Table] = []
    fragments: list[Table] = []
    for frame in find_frames(drawing, phrases):
        if not _is_free(frame.box, found + fragments):
            continue
        table = build_table(page, grid_in_frame(frame, drawing), drawing)
        if _passes(table, ruled_filters(table, page.figures)):
            (fragments if _may_be_a_part(frame) else found).append(table)
    return found, fragments


def _stacked_tables(
    page: Page, phrases: list[Phrase], drawing: Drawing, others: list[Table]
) -> Iterator[Table]:
    """Tables between horizontal rules, alone and joined with the `others` that overlap them."""
    found: list[Table] = []
    level = [phrase for phrase in phrases if not phrase.words[0].turn]

    def add(lines: list[TextLine]) -> bool:
        if find_divide(phrases_of(lines), drawing):
            return False
        table = build_table(page, grid_over_text(lines, drawing), drawing)
        if split_by_rows(table, lines) or not _passes(table, stacked_filters(table, page.figures)):
            return False
        found.append(table)
        return True

    for lines in find_stacks(drawing, level):
        extent = box_around(phrases_of(lines)).grown(th.TEXT_MARGIN)
        if all(table.box != extent for table in others) and add(lines):
            own = found[-1]
            alike = [t.box for t in others if t.columns == own.columns and overlap(own.box, t)]
            whole = Box.around([own.box, *alike])
            if whole.height > max(box.height for box in (own.box, *alike)) + lines[0].size:
                add(to_lines(_inside(whole, level), drawing.vertical))
    found.sort(key=score, reverse=True)
    return (t for n, t in enumerate(found) if not any(overlap(t.box, other) for other in found[:n]))


def _may_be_a_part(frame: TableFrame) -> bool:
    """A boxed header or a few shaded rows may belong to a table that is otherwise unruled."""
    return len(frame.ys) <= th.FRAGMENT_RULES and len(frame.lines) <= th.FRAGMENT_LINES


def _outgrows(table: Table, parts: list[Table]) -> bool:
    if not parts:
        return True
    # Boxes of a form, such as "Bill to", may stand over a small table that is complete.
    top = min(part.box.top for part in parts)
    above = [bool(cell.words) for cell in table.cells if cell.box.centre[1] < top]
    if table.box.bottom <= max(part.box.bottom for part in parts) and 2 * sum(above) <= len(above):
        return False
    as_wide = all(table.columns >= part.columns for part in parts)
    is_better = score(table) > sum(map(score, parts))
    return as_wide and is_better and table.rows >= sum(part.rows for part in parts) + 2


def _unruled_tables(page: Page, phrases: list[Phrase], drawing: Drawing) -> Iterator[Table]:
    # Neither a chart's axis title nor the characters in a comb make cells.
    combs = find_combs(page)
    free = [p for p in phrases if not p.words[0].turn and not combs.at((p.centre, p.middle))]
    zones = list(split_into_zones(free, drawing))
    while zones:
        for lines in find_candidates(to_lines(zones.pop(), drawing.vertical), drawing.horizontal):
            reason = "split_by_rules: it is two ruled tables side by side"
            if not (split := split_by_rules(lines, drawing.horizontal)):
                reason, split = "split_off_sums: text is beside its sums", split_off_sums(lines)
            if not split:
                grid = grid_over_text(lines, drawing)
                table, ruled_off = build_table(page, grid, drawing), _is_ruled_off(grid, drawing)
                reason = "split_by_rows: it is two unruled tables side by side"
                split = [] if ruled_off else split_by_rows(table, lines)
            if split:
                record("table", box_around(phrases_of(lines)), False, reason)
                zones += split
            elif _passes(table, unruled_filters(table, page.figures, ruled_off)):
                yield table


def _is_ruled_off(grid: Grid, drawing: Drawing) -> bool:
    """Whether a rule runs across the grid, or several run down it, one for each column."""
    inner = drawing.vertical.between(grid.xs[0] + th.MAX_PADDING, grid.xs[-1] - th.MAX_PADDING)
    top, bottom = grid.ys[0] + th.MAX_PADDING, grid.ys[-1] - th.MAX_PADDING
    dividers = sum(rule.start < top and bottom < rule.end for rule in inner)
    return len(grid.drawn_ys) > 2 or dividers == len(grid.xs) - 2 > 1


def _passes(table: Table, filters: Filters) -> bool:
    reason = next((reason for reason, applies in filters if applies), "")
    shape = {"rows": table.rows, "columns": table.columns}
    record("table", table.box, not reason, reason or "passes: no filter applies", **shape)
    return not reason


def _is_free(box: Box, tables: list[Table]) -> bool:
    if overlaps := _overlaps(box, tables):
        record("table", box, False, "is_free: it overlaps a table that was found before it")
    return not overlaps


def _inside(box: Box, phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if box.contains((phrase.centre, phrase.middle))]


def _outside(tables: list[Table], phrases: list[Phrase]) -> list[Phrase]:
    for table in tables:
        phrases = [p for p in phrases if not table.box.contains((p.centre, p.middle))]
    return phrases


def _overlaps(box: Box, tables: list[Table]) -> bool:
    return any(overlap(box, table) for table in tables)


def sideways_tables(page: Page) -> Iterator[Table]:
    words = page.words
    for turn, count in Counter(word.turn for word in words if word.turn).items():
        if count < th.MIN_SIDEWAYS_WORDS:
            continue
        for table in _found_turned(page, turn):
            inside = [word.turn == turn for word in words if table.box.contains(word.box.centre)]
            if sum(inside) > th.SIDEWAYS_SHARE * len(inside):
                yield table
            else:
                record("table", table.box, False, "sideways_tables: only its headings are turned")


def _found_turned(page: Page, turn: int) -> list[Table]:
    turned, earlier = TurnedPage(page, turn), len(decisions.get() or [])
    tables = _upright_tables(turned.page)
    for decision in (decisions.get() or [])[earlier:]:
        decision.box = turned.box_back(decision.box)
    for table in tables:
        table.box = turned.box_back(table.box)
        for cell in table.cells:
            cell.box, cell.words = turned.box_back(cell.box), turned.words_back(cell.words)
            cell.marks = list(map(turned.mark_back, cell.marks))
    return tables
