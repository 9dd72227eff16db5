"""Match names with the domains of an invoice's web and mail addresses."""

import re
from itertools import product

from analysis.invoices import thresholds as th
from analysis.invoices.folding import bare
from analysis.invoices.rows import Row, Span

_DOMAIN = re.compile(r"(@|www\.|https?://(?!www))([\w-]{3,})\.[a-z]", re.IGNORECASE)


class Domains:
    def __init__(self, text: str) -> None:
        found = _DOMAIN.findall(text)
        self._all = {("mail" if start == "@" else "web", bare(name)) for start, name in found}

    def kinds_with(self, name: Span) -> set[str]:
        """Which of "web" and "mail" have a domain that is in the name or starts as it does."""
        key, first = bare(name.text), bare(name.row.text[name.start : name.terms[0].end])
        return {
            kind
            for kind, domain in self._all
            if domain in key or (len(first) > 3 and domain.startswith(first))
        }

    def logo_around(self, piece: Span) -> list[Span]:
        """The pieces of a logo on two rows, if together they spell a domain."""
        key = bare(piece.text)
        domains = {domain for _, domain in self._all if key in domain and key != domain}
        if not domains:
            return []
        for upper, lower in ((piece.row.above, piece.row), (piece.row, piece.row.below)):
            for lines in product(_runs(upper), _runs(lower)):
                is_own = any(line.row is piece.row and line.overlaps(piece) for line in lines)
                if is_own and bare(lines[0].text + lines[1].text) in domains:
                    return list(lines)
        return []


def _runs(row: Row | None) -> list[Span]:
    """Each phrase, alone and with the next, since a logo's spaces are wide."""
    phrases = row.phrases[: th.MAX_COLUMNS] if row else []
    return [
        Span(first.row, first.start, last.end)
        for index, first in enumerate(phrases)
        for last in phrases[index : index + 2]
    ]
