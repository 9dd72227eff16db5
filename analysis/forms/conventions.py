"""Learn from a page's clearest pairs how it sets keys and values, to judge the unclear ones."""

import math
from collections import Counter
from collections.abc import Hashable
from functools import cache
from statistics import median

from analysis.forms import thresholds as th
from analysis.forms.neighbours import flush, same_row
from analysis.forms.segments import Segment


class Conventions:
    """The type styles of a page's keys and values, and the columns in which they stand."""

    def __init__(self, pairs: list[tuple[Segment, Segment]]) -> None:
        self._pairs = pairs[: th.SAMPLE] if len(pairs) >= th.MIN_CLEAR_PAIRS else []
        self._top = min((key.box.top for key, _ in pairs), default=-math.inf)
        self._middle_size = 0.0
        if self._pairs:
            small, large = sorted(median(pair[side].size for pair in pairs) for side in (0, 1))
            if large > th.DISTINCT_SIZE * small:
                self._middle_size = math.sqrt(small * large)
        self._style = cache(self._style_odds)
        self._keys = Counter(each for key, _ in self._pairs for each in self._traits(key))
        self._values = Counter(each for _, value in self._pairs for each in self._traits(value))

    def _traits(self, segment: Segment) -> list[Hashable]:
        word = segment.words[0]
        return [
            (word.font, word.colour, segment.bold if word.scanned else word.bold),
            segment.size < self._middle_size,
        ]

    def _odds(self, trait: Hashable) -> float:
        """The log-odds that text with this trait is a key and not a value."""
        return math.log((self._keys[trait] + 1) / (self._values[trait] + 1))

    def _style_odds(self, segment: Segment) -> list[float]:
        return list(map(self._odds, self._traits(segment)))

    def is_key_style(self, segment: Segment) -> bool:
        """By its typeface alone, since an entry may be of any size."""
        return self._style(segment)[0] > th.CLEAR_STYLE

    def is_value_style(self, segment: Segment) -> bool:
        return self._style(segment)[0] < -th.CLEAR_STYLE

    def contrast(self, key: Segment, value: Segment) -> bool:
        """Whether the two are set as the page's keys and values are, and those differ."""
        if not self._pairs:
            return False
        first, second = sum(self._style(key)), sum(self._style(value))
        return first > 0 > second and first - second > 2 * th.CLEAR_STYLE

    def is_in_letterhead(self, segment: Segment) -> bool:
        """Whether it stands above all clear pairs, among the page's titles and logos."""
        return segment.box.bottom < self._top

    def in_columns(self, key: Segment, value: Segment) -> bool:
        """Whether clear pairs nearby have their keys and their values in the same two columns."""
        alike = (
            other is not key
            and abs(other.box.top - key.box.top) < th.COLUMN_REACH * key.size
            and flush(key, other)
            and flush(value, its_value)
            and same_row(other.box, its_value.box)
            for other, its_value in self._pairs
        )
        return sum(alike) >= th.MIN_COLUMN_PAIRS
