"""A search within the document that the viewer shows."""

from functools import cached_property

from analysis import AnalysedPage
from docflow.search import matching, ranking
from docflow.search.passages import page_text
from docflow.search.query import within_job
from docflow.search.terms import Term, parse
from ocr import DocumentError


class Find:
    """An exact search heeds capitals and accents. The links of names and places ask for one."""

    def __init__(self, job_id: int, query: str, is_exact: bool = False) -> None:
        self.job_id, self.query, self.is_exact = job_id, query.strip(), is_exact
        self.terms: list[Term] = []
        self.error = ""
        try:
            self.terms = parse(self.query)
        except DocumentError as error:
            self.error = error.message

    @cached_property
    def pages(self) -> list[int]:
        """Those that match, in order."""
        if not self.terms:
            return []
        entries = within_job(self.job_id, self.terms)
        if not self.is_exact:
            return [entry.page for entry in entries.only("id")]
        return [entry.page for entry in entries.only("text") if self._matches(entry.text)]

    @property
    def best_page(self) -> int | None:
        if self.is_exact or not self.pages:
            return self.page_after(0)
        entries = within_job(self.job_id, self.terms).only("tokens")[: ranking.PAGES_PER_BATCH]
        return ranking.ranked(list(entries), self.terms).best_page if entries else None

    def page_after(self, number: int) -> int | None:
        """The next page that matches. The first follows the last."""
        return min([page for page in self.pages if page > number] or self.pages, default=None)

    def page_before(self, number: int) -> int | None:
        return max([page for page in self.pages if page < number] or self.pages, default=None)

    def on_page(self, analysed: AnalysedPage) -> tuple[list[set[int]], int]:
        """The words of each match, as positions in `Page.words`, and the number of the best."""
        if not self.terms:
            return [], 0
        indexed = page_text(analysed)
        # The text has a wrapped cell twice. Of two matches that share a word, the better is kept.
        best_first = sorted(self._matches(indexed.text), key=lambda one: one.score, reverse=True)
        kept: list[set[int]] = []
        taken: set[int] = set()
        for match in best_first:
            words = {word for span in match.spans for word in indexed.words_between(*span)}
            if taken.isdisjoint(words):
                kept.append(words)
                taken |= words
        in_order = sorted(kept, key=min)
        return in_order, in_order.index(kept[0]) if kept else 0

    def _matches(self, text: str) -> list[matching.Match]:
        matches = matching.find(text, self.terms)
        return matching.spelled_as(self.query, text, matches) if self.is_exact else matches
