"""Group a document's pages into invoices, by their page numbers, invoice numbers and totals."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from analysis.invoices import thresholds as th
from analysis.invoices.folding import bare
from analysis.invoices.kinds import find_titles, is_narrow, is_till_roll
from analysis.invoices.references import TITLES, find_number
from analysis.invoices.rows import Row, page_rows
from analysis.text.geometry import split_sheets
from ocr.page import Page

_PAGE_NUMBER = re.compile(
    r"[ .:\t]{0,3}(\d{1,3})(?:\s?(?:/|of|von|de|di|van|sur|z|av)\s?(\d{1,3}))?(?![\d,.]\d)"
)
_BARE_PAGE_NUMBER = re.compile(r"(\d{1,2}) ?(?:/|of) ?(\d{1,2})")
_MONEY = re.compile(r"\d[.,]\d\d")


class Sheet:
    """A page, or one of several pieces of paper in a picture."""

    def __init__(self, page: Page) -> None:
        self.page, self.rows = page, page_rows(page)

    @cached_property
    def page_number(self) -> tuple[int, int]:
        """The printed number and count of pages, each 0 if it is not printed."""
        matches = [
            _PAGE_NUMBER.match(row.folded, term.end)
            for row in self.rows
            if "page" in row.concepts and len(row.terms) < 2 * th.MAX_LABEL_WORDS
            for term in row.terms
            if "page" in term.concepts and (row.text[term.start].isupper() or len(row.terms) < 4)
        ]
        edges = [phrase for row in self.rows[:1] + self.rows[-1:] for phrase in row.phrases]
        matches += [_BARE_PAGE_NUMBER.fullmatch(phrase.text) for phrase in edges]
        numbers = [(int(match[1]), int(match[2] or 0)) for match in matches if match]
        sound = [(number, count) for number, count in numbers if number <= (count or number)]
        return max(sound, key=lambda each: bool(each[1]), default=(0, 0))

    @cached_property
    def number(self) -> str:
        found = find_number(self.rows)
        return (
            bare(found.span.text) if found and found.score >= th.MIN_GROUPING_NUMBER_SCORE else ""
        )

    @cached_property
    def title(self) -> frozenset[str]:
        titles = find_titles(self.rows)
        return titles[0].concepts if titles else frozenset()

    @cached_property
    def has_total(self) -> bool:
        sums = (row for row in self.rows if row.concepts & {"total", "due", "gross", "amount"})
        return any(
            not row.concepts & {"carry", "sub", "description", "price"}
            and any(_MONEY.search(each.text) for each in (row, *row.downwards(1)))
            for row in sums
        )

    @cached_property
    def has_head(self) -> bool:
        """Whether it is narrow, has a date and starts with an address, as a receipt does."""
        head = takewhile(lambda row: not _MONEY.search(row.text), self.rows)
        has_address = any(row.concepts & {"street", "contact"} for row in head)
        is_carried = any("carry" in row.concepts for row in self.rows)
        return (
            has_address
            and not is_carried
            and any(row.dates for row in self.rows)
            and is_narrow(self.rows)
        )

    @cached_property
    def words(self) -> set[str]:
        return {word.text for row in self.rows for word in row.words}

    def is_annex_to(self, number: str) -> bool:
        head = self.rows[: th.MAX_BLOCK_ROWS]
        is_annex = any("annex" in row.concepts for row in head)
        return is_annex and any(number in bare(row.text) for row in head)


@dataclass
class Group:
    sheets: list[Sheet] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [row for sheet in self.sheets for row in sheet.rows]

    def missing_pages(self) -> str | None:
        """Say so if the printed page numbers show a gap, or if a page was not read."""
        for sheet in self.sheets:
            if any(warning.code == "page_unread" for warning in sheet.page.warnings):
                return f"Page {sheet.page.number} could not be read."
        count = min((s.page_number[1] for s in self.sheets if s.page_number[1]), default=0)
        if count > len(self.sheets):
            return f"The invoice has {count} pages, of which the file holds {len(self.sheets)}."
        return None

    def is_ended_by(self, sheet: Sheet) -> bool:
        if len(self.sheets) >= th.MAX_INVOICE_PAGES:
            return True
        last, printed = self.sheets[-1], sheet.page_number[0]
        if not sheet.rows:
            return False
        has_total = any(each.has_total for each in self.sheets)
        number = next((each.number for each in self.sheets if each.number), "")
        is_renumbered = bool(number and sheet.number and number != sheet.number)
        if printed > 1:
            return is_renumbered and printed <= last.page_number[0]
        if number and sheet.is_annex_to(number):
            return False  # though it may number its pages anew
        if printed == 1 and (is_renumbered or sheet.title or sheet.has_total):
            return has_total or is_renumbered or number != sheet.number or not number
        if sheet.page.number == last.page.number or self._is_copied_by(sheet):
            return True
        if number and sheet.number:  # in a scan, the same number may have been read differently
            return is_renumbered and (has_total or not sheet.rows[0].is_scanned)
        if not (has_total or number or any(each.title & TITLES for each in self.sheets)):
            return bool(sheet.title) or is_till_roll(sheet.rows)  # after a covering letter
        if 0 < last.page_number[0] < last.page_number[1]:
            return False
        if sheet.title and not sheet.title & TITLES:
            return has_total
        is_complete = sheet.has_total and (
            sheet.title or sheet.has_head or is_till_roll(sheet.rows + last.rows)
        )
        is_new_start = sheet.number or is_complete or (sheet.has_total and last.page_number[1] > 0)
        return has_total and bool(is_new_start)

    def _is_copied_by(self, sheet: Sheet) -> bool:
        first = self.sheets[0]
        shared = len(first.words & sheet.words) / len(first.words | sheet.words)
        return shared > th.MIN_COPY_SHARE and any(each.has_total for each in self.sheets)


def group_pages(pages: Iterable[Page]) -> Iterator[Group]:
    """Each group may be an invoice. Only the pages of one are held at a time."""
    group = Group()
    for sheet in (Sheet(part) for page in pages for part in split_sheets(page)):
        if group.sheets and group.is_ended_by(sheet):
            yield group
            group = Group()
        if group.sheets or sheet.rows:
            group.sheets.append(sheet)
    if group.sheets:
        yield group
