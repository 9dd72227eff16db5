"""Find printed dates, each with every day that it can mean."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from analysis.invoices.folding import fold

# English, German, French, Spanish, Italian, Dutch, Portuguese, Polish, Romanian and Nordic names.
_MONTH_NAMES = """
    january januar janner janvier enero gennaio januari janeiro stycznia ianuarie
    february februar fevrier febrero febbraio februari fevereiro lutego februarie
    march marz maerz mrz mars marzo maart mrt marco marca martie marts
    april avril abril aprile kwietnia aprilie
    may mai mayo maggio mei maio maja maj
    june juni juin junio giugno junho czerwca iunie
    july juli juillet julio luglio julho lipca iulie
    august aout agosto augustus sierpnia augusti
    september septembre septiembre setiembre settembre setembro wrzesnia septembrie
    october oktober octobre octubre ottobre outubro pazdziernika octombrie
    november novembre noviembre novembro listopada noiembrie
    december dezember decembre diciembre dicembre dezembro grudnia decembrie desember
"""
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.strip().splitlines(), 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"
}
_YEAR = r"(?:19|20)\d\d"
_END = r"(?![\d%]|:\d\d|[.,]\d\d(?![\d.:]))"  # not the start of an amount or a time
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|o|°)?"
_MONTH = r"(?P<month>[a-z]{3,12})"
_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?<!\d)(?P<year>{_YEAR}) ?(?P<mark>[-./年]) ?(?P<first>[01]?\d) ?(?:(?P=mark)|月) ?"
        r"(?P<second>[0-3]?\d)(?!\d)",
        r"(?<![\d/])(?<!\d[-.,])(?P<first>[0-3]?\d) ?(?P<mark>[-./]) ?(?P<second>[0-3]?\d) ?"
        rf"(?P=mark) ?(?P<year>{_YEAR}(?=\d\d?:\d\d|\D|$)|\d\d(?!\d|[-./,]\d+(?![\d:])))",
        rf"(?<!\d)(?<!\d[,.:]){_DAY}[-./ \t]{{0,3}}(?:de |of )?{_MONTH}[-./, \t]{{0,3}}(?:del? |')?"
        rf"(?P<year>{_YEAR}|\d\d){_END}",
        rf"(?<![a-z]){_MONTH}[-./ \t]{{0,3}}{_DAY}(?:[-./, \t]{{1,3}}'?|')"
        rf"(?P<year>{_YEAR}|\d\d){_END}",
        # The date has run into a code.
        r"(?P<first>[0-3]\d)(?P<mark>/)(?P<second>[0-3]\d)/(?P<year>20[0-3]\d)(?!\d)",
        # A separator was misread, which is only believed beside a full year.
        r"(?<![\d/.,-])(?P<first>[0-3]\d)(?P<mark>[-./, ])(?P<second>[0-3]\d)[-./, ]"
        rf"(?P<year>20[0-3]\d){_END}",
    )
]
_NOT_A_SHORT_DATE = re.compile(r"\t|\d[.,]\d")  # as in "Salmon set 21.90"
_FULL_YEAR = re.compile(rf", ?{_YEAR}\b")
CENTURY_PIVOT = 70  # a two-digit year below it is in this century


class PrintedDate(NamedTuple):
    start: int
    end: int
    day_first: date | None  # what it means where the day comes before the month
    month_first: date | None  # the same date, if the order is not in question
    mark: str  # the separator, where the order is in question
    year_first: date | None = None  # what 25-03-12 means in Sweden

    def meanings(self, day_first: bool | None) -> list[date]:
        """The days that it can mean under a convention, which may be unknown."""
        both = list(dict.fromkeys(day for day in (self.day_first, self.month_first) if day))
        return both if day_first is None or len(both) == 1 else [both[not day_first]]


def find_dates(folded: str) -> list[PrintedDate]:
    """The dates in folded text, from left to right."""
    found: list[PrintedDate] = []
    for each in _matches(folded):
        if all(each.end <= other.start or other.end <= each.start for other in found):
            found.append(each)
    return sorted(found, key=lambda each: each.start)


def parse_date(text: str, day_first: bool | None) -> list[date]:
    """The days that a text with one date in it can mean."""
    found = find_dates(fold(text))
    if len(found) != 1:
        return []
    return found[0].meanings(True if day_first is None and found[0].mark == "." else day_first)


def _matches(folded: str) -> Iterator[PrintedDate]:
    for pattern in _PATTERNS:
        for match in pattern.finditer(folded):
            parts, mark, year_first = match.groupdict(), "", None
            year = int(parts["year"])
            year += 0 if year > 99 else 2000 if year < CENTURY_PIVOT else 1900
            if "month" in parts:
                is_day = _FULL_YEAR.match(folded, match.end())  # as in "Jul 19 - Aug 19, 2024"
                if len(parts["year"]) == 2 and (is_day or _NOT_A_SHORT_DATE.search(match[0])):
                    continue
                one = other = _day(year, _MONTHS.get(parts["month"], 0), int(parts["day"]))
            elif match.start("year") == match.start():
                one = other = _day(year, int(parts["first"]), int(parts["second"]))
            else:
                first, second, mark = int(parts["first"]), int(parts["second"]), parts["mark"]
                one, other = _day(year, second, first), _day(year, first, second)
                if len(parts["year"]) == len(parts["first"]) == 2:
                    year_first = _day(2000 + first, second, int(parts["year"]))
            if one or other:
                yield PrintedDate(match.start(), match.end(), one, other, mark, year_first)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
