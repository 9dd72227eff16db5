"""Choose among scored pairs, so that no text is in two of them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from analysis.diagnostics import record
from analysis.forms.segments import Segment


class Pair(NamedTuple):
    odds: float
    key: Segment
    value: Segment

    def record(self, kept: bool, reason: str) -> None:
        odds, key, value = self
        words = key.words + value.words
        record("field", words, kept, reason, key=key.text, value=value.text, score=odds)


def best_pairs(candidates: Iterable[Pair]) -> list[Pair]:
    """Accept the best pairs first. Then let a key without a value take one from a key that has a
    second choice, if the two pairs score more than the one."""
    ranked = sorted(candidates, key=lambda pair: -pair.odds)
    holder: dict[Segment, Pair] = {}
    choices = defaultdict(list)
    for pair in ranked:
        choices[pair.key].append(pair)
        if pair.key not in holder and pair.value not in holder:
            holder[pair.key] = holder[pair.value] = pair
    for pair in ranked:
        rival = holder.get(pair.value)
        if pair.key in holder or not rival or rival.value is not pair.value:
            continue
        free = (each for each in choices[rival.key] if each.value not in holder)
        second = next((each for each in free if each.value is not pair.key), None)
        if second and min(pair.odds, second.odds) > rival.odds / 2:
            holder[pair.key] = holder[pair.value] = pair
            holder[second.key] = holder[second.value] = second
    return [pair for pair in ranked if holder.get(pair.key) is pair]
