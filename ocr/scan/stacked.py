"""Split a detected region that holds several tight lines. A recogniser reads only one of them."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from ocr.scan import boxes as bx
from ocr.scan import thresholds as th
from ocr.scan.hypotheses import LineHypothesis
from ocr.scan.leftovers import Read
from ocr.scan.regions import LineImage, LineRegion, outlines
from ocr.scan.rivals import merits


def with_stacks_split(hypotheses: list[LineHypothesis], read: Read) -> list[LineHypothesis]:
    """The lines, with each tall one replaced by its rows if those account for more text."""
    usual = median([each.line.height for each in hypotheses] or [0])
    result = []
    for each in hypotheses:
        region = each.line.region
        # The halves of a headline can read well too, so a tall line that is convincing stays.
        is_tall = each.line.height > th.MIN_STACK * usual and each.confidence < th.CONVINCING
        is_crowded = each.length > th.MAX_DENSITY * region.length
        is_detected = region.foreign is None and not region.turn
        rows = _rows(each.line) if is_detected and (is_tall or is_crowded) else []
        found = read(rows) if rows else []
        if merits(found).sum() < merits([each]).sum() + th.MIN_REPLACING_GAIN or len(found) < 2:
            result.append(each)
            continue
        # Some of its rows may have been found by themselves as well.
        others = outlines([other.line.region for other in hypotheses if other is not each])
        result += [row for row in found if bx.share_in(row.span, others) < th.MIN_COVERED]
    return result


def _rows(line: LineImage) -> list[LineRegion]:
    """The regions between the valleys of the horizontal projection of its ink."""
    darkness = (255 - line.image[:, line.margin : -line.margin]).sum(axis=1)
    edges = np.flatnonzero(np.diff(darkness > th.MAX_VALLEY * darkness.max(), prepend=0, append=0))
    factor, region = line.scan.factor, line.region
    shortest = max(th.MIN_STACKED_BODY * line.scan.letter * factor, th.MIN_RUN)
    bodies = [(top, bottom) for top, bottom in edges.reshape(-1, 2) if bottom - top >= shortest]
    if len(bodies) < 2:
        return []
    cuts = [above + darkness[above:below].argmin() for (_, above), (below, _) in pairwise(bodies)]
    reach = (bodies[1][0] - bodies[0][1] + 1) / 2
    limits = np.array([bodies[0][0] - reach, *cuts, bodies[-1][1] + reach]) - line.margin
    sides = pairwise((round(region.box.top) + limits / factor).tolist())
    return [replace(region, box=region.box._replace(top=a, bottom=b)) for a, b in sides]
