"""Score the names on an invoice's first page as its supplier, and choose one."""

import re
from itertools import takewhile
from statistics import fmean, median

from analysis.invoices import thresholds as th
from analysis.invoices.domains import Domains
from analysis.invoices.folding import bare
from analysis.invoices.names import (
    NAME_WORDS,
    Name,
    address_after,
    has_legal_form,
    is_address,
    is_sentence,
    lines_below,
    party_of,
    whole_name,
)
from analysis.invoices.record import Fields
from analysis.invoices.rows import Row, Span, joined_value

Clues = dict[str, object]  # a float is a degree, and anything else counts by its truth

_CODE = re.compile(r"[A-Z]-?\d{3}")
_STRAY_SIGN = re.compile(r"[^\w\s.,:&+@#!'’`´\"„“”«»()/®™°–—-]")
_TOWN_LINE = re.compile(r"[^\d,]+,\s+[A-Z]{2}\s+\d{5}(-\d{4})?")
_PRICE = re.compile(r"\d[.,]\d\d\b(?![.,])")


class Suppliers:
    def __init__(self, rows: list[Row], first_page: list[Row], is_receipt: bool) -> None:
        self._is_receipt = is_receipt
        self._size = median(word.size for row in first_page for word in row.words) or 1.0
        ends = rows[: th.MAX_HEADER_ROWS] + rows[th.MAX_HEADER_ROWS :][-th.MAX_HEADER_ROWS :]
        self._text = bare(" ".join(row.text for row in ends))
        self._domains = Domains("\n".join(row.text for row in ends))
        head = takewhile(lambda row: not (is_receipt and _ends_in_price(row)), first_page)
        self._ranks = {row: rank for rank, row in enumerate(filter(_has_words, head))}

    def choose(self, names: list[Name]) -> tuple[Fields, list[Span]]:
        """The supplier's name and address, and the lines of that address."""
        billed = (name for name in names if name.party == "buyer" and _is_billed(name))
        buyers = {bare(name.span.text) for name in billed}
        scores = {name: self.score(name, buyers) for name in names}
        ranked = sorted((n for n in names if scores[n] > 0), key=lambda name: -scores[name])
        if not ranked or scores[ranked[0]] < th.MIN_SUPPLIER_SCORE:
            return {}, []
        # A logo, a branch and the company itself share their first word, or their domain.
        firms = (name.span for name in ranked if _trades_as(name.span, ranked[0].span))
        stems = set(map(_stem, (ranked[0].span, *firms)))
        related = [name for name in ranked if _stem(name.span) in stems]
        least = th.MIN_LEGAL_NAME_SHARE * scores[ranked[0]]
        chosen = self._fullest([name for name in related if scores[name] >= least], ranked)
        lines = self._domains.logo_around(chosen.span) or whole_name(chosen.span, self._text)
        fields = {"supplier": joined_value(lines, " ", chosen.label)}
        starts = [lines[-1], *(name.span for name in related)]
        if address := next(filter(None, map(address_after, starts)), []):
            fields["supplier_address"] = joined_value(address, ", ")
        own = bare(" ".join(each.text for each in (*starts, *lines, *address)))
        others = (n for n in ranked if bare(n.span.text) not in own)
        rivals = {n.span: scores[n] for n in others if not n.span.text[0].isdigit()}
        best = scores[ranked[0]] if self._has_clue(related, th.SUPPORTING_CLUES) else 0.0
        fields["supplier"].doubt = (
            self._misreading(lines)
            or _doubt(chosen.span, scores[chosen], best, rivals)
            or self._letterhead_doubt(related, rivals)
        )
        return fields, address

    def _fullest(self, related: list[Name], ranked: list[Name]) -> Name:
        """The legal name, which may also be a different one right under a brand's logo."""
        best = related[0].span
        under = next(best.in_column(best.row.downwards(2), th.MAX_FIRST_LINE_GAP), None)
        owner = [name for name in ranked[1:2] if name.span == under and not self._is_receipt]
        legal = [name for name in related + owner if has_legal_form(name.span)]
        trading = [n for n in related if len(best.terms) == 1 and "business" in n.span.concepts]
        legible = [name for name in related if not self._misreading([name.span])]
        return (legal + trading + legible + related)[0]

    def _clues(self, name: Name) -> Clues:
        return self._wording(name.span) | self._placing(name) | self._neighbours(name.span)

    def _has_clue(self, names: list[Name], wanted: tuple[str, ...]) -> bool:
        return any(clues[clue] for clues in map(self._clues, names) for clue in wanted)

    def _letterhead_doubt(self, forms: list[Name], rivals: dict[Span, float]) -> str | None:
        """A buyer has a legal form and an address too, so under a letterhead they prove nothing."""
        if self._is_receipt or self._has_clue(forms, th.ISSUER_CLUES):
            return None
        first = min((name.span for name in forms), key=lambda span: span.row.position)
        own = set(first.in_column(first.row.upwards(th.MAX_BLOCK_ROWS)))
        for rival, score in rivals.items():
            is_before = rival.row.position <= first.row.position and rival.phrase not in own
            if is_before and score >= th.SURE_SUPPLIER_SCORE:
                return f"The supplier could also be {rival.text}."
        return None

    def _misreading(self, lines: list[Span]) -> str | None:
        """A scanned name must be legible, or else be read the same in a second place."""
        text = " ".join(line.text for line in lines)
        is_faint = min(line.confidence for line in lines) < th.MIN_NAME_CONFIDENCE
        is_garbled = _STRAY_SIGN.search(text) or text.count("(") != text.count(")")
        is_unclear = is_garbled or (is_faint and self._text.count(bare(text)) < 2)
        return "The name is hard to read." if is_unclear and lines[0].row.is_scanned else None

    def score(self, name: Name, buyers: set[str]) -> float:
        clues = self._clues(name)
        if buyers:  # an address without a label is then not the buyer's
            clues |= {"address_only": False, "abroad": False}
        clues["also_buyer"] = name.party != "buyer" and bare(name.span.text) in buyers
        return sum(
            th.SUPPLIER_WEIGHTS[clue] * (found if isinstance(found, float) else bool(found))
            for clue, found in clues.items()
        )

    def _wording(self, span: Span) -> Clues:
        key, is_company = bare(span.text), has_legal_form(span)
        domains = self._domains.kinds_with(span)
        domains |= {"web"} if self._domains.logo_around(span) else set()
        labels = fmean(not term.concepts & (NAME_WORDS | {"filler"}) for term in span.terms)
        lower_words = sum(word.islower() and len(word) > 3 for word in span.text.split())
        return {
            "legal_form": is_company,
            "business": "business" in span.concepts,
            "web_domain": "web" in domains,
            "mail_domain": domains == {"mail"},
            "repeated": len(key) > 4 and self._text.count(key) > 1,
            "other_words": not is_company and labels,
            "lower_case": span.text.islower() or lower_words > 1,
            "sentence": is_sentence(span) or (_is_within_prose(span.row) and not domains),
            "short": len(key) < 4,
            "unclear": 1 - fmean(word.confidence for word in span.words),
        }

    def _placing(self, name: Name) -> Clues:
        span, row = name.span, name.span.row
        rank = self._ranks.get(row, th.MAX_HEADER_ROWS)
        size = median(word.size for word in span.words) / self._size
        label = span.label_before()
        is_value = label and row.text[label.end : span.start].strip(" .\t") == ":"
        return {
            "labelled_supplier": name.party == "supplier" and 1 / (1 + name.distance),
            "labelled_buyer": name.party in ("buyer", "ship_to"),
            "other_label": label and is_value and not (party_of(label) or "name" in label.concepts),
            "top": th.TOP_DECAY**rank,
            "top_of_receipt": self._is_receipt and rank < th.RECEIPT_HEAD_ROWS,
            "second_in_row": self._is_receipt and span.start and row.phrases[0].unknown_words,
            # A note that someone wrote at the top is large too, but reads badly.
            "large": min(max(size - 1, th.MIN_RELATIVE_SIZE), span.confidence**2),
        }

    def _neighbours(self, span: Span) -> Clues:
        row, is_company = span.row, has_legal_form(span)
        after, below = Span(row, span.end, span.phrase.end), lines_below(span)
        above = next(span.in_column(row.upwards(2)), None)
        over = above.concepts if above else frozenset()
        has_address = any(map(is_address, below[:2]))
        is_reachable = any("contact" in e.concepts or "@" in e.text for e in (after, *below))
        has_contact = is_reachable or any("tax_id" in e.concepts for e in (after, *below))
        is_town = len(after.text) <= th.MAX_POSTCODE_LENGTH
        is_inside = is_address(span.phrase) and (is_town or span.start > span.phrase.start)
        # A till's wide spaces look like gaps.
        is_inside |= self._is_receipt and bool(_TOWN_LINE.fullmatch(row.text))
        is_abroad = any(line.concepts == {"country"} for line in below[: th.MAX_ADDRESS_LINES])
        return {
            "address_below": has_address,
            "address_beside": is_address(after) and not (span.has_digit or is_town),
            "contact_below": has_contact,
            "address_only": has_address and not (has_contact or self._is_receipt),
            "abroad": has_address and is_abroad and not is_reachable,
            "part_of_address": is_inside and not is_company,
            "within_address": above and (is_address(above) or "tax_id" in over) and not is_company,
            "addressed": "salutation" in span.concepts or over == {"salutation"},
            "bank": "bank" in span.phrase.concepts
            or (above and "bank" in over and not above.has_digit),
            "in_item": _PRICE.search(row.text, span.start) and not is_address(after),
        }


def _is_within_prose(row: Row) -> bool:
    """Whether it is a line of a notice, with sentences above and below it."""
    return all(each and is_sentence(each.phrases[0]) for each in (row.above, row.below))


def _ends_in_price(row: Row) -> bool:
    return len(row.phrases) > 1 and not row.dates and bool(_PRICE.search(row.phrases[-1].text))


def _has_words(row: Row) -> bool:
    if all(map(is_sentence, row.phrases)) or _is_within_prose(row):
        return False
    return any(term.concepts & NAME_WORDS and term.end - term.start > 2 for term in row.terms)


def _is_billed(name: Name) -> bool:
    """A guest's or an account's name has a label like the buyer's, but no address."""
    is_addressed = name.label and "to" in name.label.text.lower().split()
    has_address = any(map(is_address, lines_below(name.span)))
    return bool(has_address or is_addressed or has_legal_form(name.span))


def _trades_as(firm: Span, brand: Span) -> bool:
    """Whether the firm gives the brand's domain as its own, under its address."""
    if has_legal_form(brand) or not has_legal_form(firm):
        return False
    return bool(Domains(" ".join(line.text for line in lines_below(firm))).kinds_with(brand))


def _stem(span: Span) -> str:
    """The first word, with the next where it is as short as an article."""
    words = [bare(word) for word in span.text.split()]
    return words[0] if len(words[0]) > 3 else "".join(words[:2])


def _doubt(chosen: Span, score: float, best: float, rivals: dict[Span, float]) -> str | None:
    """`best` is the score of the chosen name's most prominent form, such as its logo."""
    if best < th.SURE_SUPPLIER_SCORE or (_CODE.search(chosen.text) and not has_legal_form(chosen)):
        return "Little in the document says that this is the supplier."
    for rival, rival_score in rivals.items():
        is_firm = has_legal_form(rival) or "business" in rival.concepts
        is_stronger = is_firm and not has_legal_form(chosen)
        margin = th.MIN_FIRM_MARGIN if is_stronger else th.MIN_NAME_MARGIN
        if best - rival_score < margin or (has_legal_form(rival) and rival_score > score):
            return f"The supplier could also be {rival.text}."
    return None
