"""Give headings their levels, from the document's outline, their numbers and their type."""

from collections import Counter, defaultdict
from typing import NamedTuple

from analysis.layout import thresholds as th
from analysis.layout.headings import SECTION_NUMBER
from analysis.layout.model import Kind, Region

MAX_LEVEL = 6


class Rank(NamedTuple):
    """All that bears on a heading's level. Headings of one rank get the same level."""

    outline_depth: int | None
    number_depth: int | None  # 0 for "2", and 1 for "2.3"
    size: float
    emphasis: int  # orders headings of one size: bold, then capitals, then upright
    is_title: bool
    on_first_page: bool  # said only of a title
    scanned: bool
    level: int  # as the file's tags give it, or else 0

    @classmethod
    def of(cls, heading: Region) -> "Rank":
        line, number = heading.lines[-1], SECTION_NUMBER.match(heading.text)
        word, is_title = line.words[-1], heading.kind is Kind.TITLE
        emphasis = (
            0 if word.scanned else 4 * line.bold + 2 * line.text.isupper() + (not word.italic)
        )
        return cls(
            heading.outline_depth,
            number[1].count(".") if number else None,
            round(heading.size, 1),
            emphasis,
            is_title,
            is_title and heading.places[0].page == 1,
            word.scanned,
            0 if heading.tagged.kind == "item" else heading.tagged.level,
        )


def find_levels(ranks: list[Rank]) -> dict[Rank, int]:
    """Nest the headings in their order, then give each rank the level that it most often had.

    Level 1 is for titles. Sizes that no section uses, such as those of a cover, cost no level.
    """
    sizes = _size_classes(ranks)
    votes: dict[tuple[object, ...], Counter[int]] = defaultdict(Counter)

    def style(rank: Rank) -> tuple[object, ...]:
        return rank.level, rank.outline_depth, rank.number_depth, sizes[rank.size], rank.emphasis

    uses = Counter(map(style, ranks))

    def contains(outer: Rank, inner: Rank) -> bool:
        if outer.level and inner.level:
            return outer.level < inner.level
        if outer.outline_depth is not None and inner.outline_depth is not None:
            return outer.outline_depth < inner.outline_depth
        one, other = ((sizes[rank.size], rank.emphasis) for rank in (outer, inner))
        if outer.on_first_page and outer.number_depth is None:
            return one != other
        if outer.number_depth is None and inner.number_depth == 0 and not outer.is_title:
            # A part holds numbered sections, but an abstract or a subtitle does not.
            return uses[style(outer)] > 1 and outer.size > th.PART_SIZE * inner.size
        if outer.number_depth is None or inner.number_depth is None:
            return one > other or (one == other and bool(outer.number_depth or inner.number_depth))
        if outer.number_depth == inner.number_depth:
            return one > other and uses[style(outer)] > 1
        return outer.number_depth < inner.number_depth

    parents: list[tuple[Rank, int]] = []
    chapter: list[tuple[Rank, int]] = []  # the parents as they were after the last numbered heading
    for rank in ranks:
        if rank.number_depth and chapter and rank.outline_depth is None:
            parents = chapter.copy()
        while parents and not contains(parents[-1][0], rank):
            parents.pop()
        level = rank.level or (parents[-1][1] + 1 if parents else 1 if rank.is_title else 2)
        parents.append((rank, level))
        if rank.number_depth is not None or rank.is_title:
            chapter = parents.copy()
        votes[style(rank)][level] += 1
    usual = {key: max(n, key=lambda level: (n[level], -level)) for key, n in votes.items()}
    return {rank: min(usual[style(rank)], MAX_LEVEL) for rank in ranks}


def _size_classes(ranks: list[Rank]) -> dict[float, float]:
    """Map each size to the largest that looks the same."""
    classes, largest = {}, float("inf")
    same = th.SAME_SCANNED_SIZE if any(rank.scanned for rank in ranks) else th.SAME_SIZE
    for size in sorted({rank.size for rank in ranks}, reverse=True):
        largest = size if size * same < largest else largest
        classes[size] = largest
    return classes
