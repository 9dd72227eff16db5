"""Find an invoice's number, order number and dates, each as the best labelled candidate."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from analysis.invoices import currencies
from analysis.invoices import thresholds as th
from analysis.invoices.conventions import Conventions
from analysis.invoices.folding import bare
from analysis.invoices.record import Fields, Value
from analysis.invoices.rows import Row, Span
from analysis.invoices.terms import Concepts

TITLES = frozenset({"invoice", "receipt", "credit"})
_LABELS_OF_CODES = TITLES | {"number", "document", "order"}
_PART = r"[^\W_](?:[\w./-]*[^\W_])?"
_CODE = re.compile(rf"(?<![\w(])(?<!\d[,.:]){_PART}(?:(?: ?[-/] ?|\u00a0)(?=[A-Z]*\d){_PART})*")
_GLUED_LABEL = re.compile(r"(?i)(?:no|nr|n°|nº|num)\.(?=\w)|n[º°]|(?:no|nr)(?=\d)")
_NOT_A_CODE = re.compile(rf"[,:]\d|\s?(?:%|(?:{currencies.SIGN})(?!\s?\d))")
_PREFIX = re.compile(r"(?<![\w.])[A-Z]{1,4} $")
_MORE_DIGITS = re.compile(r"(?: \d+)+(?=\t|$)")
_PRICE = re.compile(r"\t.*\d[.,]\d\d$")
_PRICE_OR_CARD = re.compile(r"(?:RM)?\d+\.\d\d|\d*[Xx]{4,}\d+")
_PLACE = re.compile(r"[^\W\d], (?:(?:den|le|il|a) )?$")  # as in "Leeds, 3 May 2024"
_SHORT_RANGE = re.compile(r"(?:^|[A-Za-z] )\d\d?\.? ?(?:[-–]|to|bis|au|al) ?$")  # "Jul 19 – "
_TIME = re.compile(r"\b[012]?\d:[0-5]\d")
_OF_SOMETHING_ELSE = frozenset(
    """customer delivery period related contact bank tax_id page code count street total amount due
    deadline other_document paid till time price address to buyer previous balance""".split()  # noqa: SIM905
)
_OTHER_DATES = {"deadline", "due", "until", "delivery", "period", "previous", "balance"}


class Labelled(NamedTuple):
    span: Span
    label: Span | None
    score: float


Scorer = Callable[[Concepts], float]


def find_number(rows: list[Row]) -> Labelled | None:
    found = _ranked_codes(rows, _number_score)
    return found[0] if found else None


def read_references(rows: list[Row], conventions: Conventions) -> Fields:
    fields = _read_dates(rows, conventions)
    if numbers := _ranked_codes(rows, _number_score):
        best = numbers[0]
        value = fields["number"] = best.span.to_value(best.span.text, best.label)
        rivals = [each for each in numbers if bare(each.span.text) != bare(value.value)]
        if rivals and best.score - rivals[0].score < th.MIN_CODE_MARGIN:
            value.doubt = f"The number could also be {rivals[0].span.text}."
        elif best.score < th.SURE_CODE_SCORE:
            value.doubt = "No label says that this is the invoice's number."
        elif sum(row.text.count(value.value) for row in rows) < 2:
            _doubt_if_unclear(value, "number", th.MIN_UNCONFIRMED_CONFIDENCE)
    orders = _ranked_codes(rows, _order_score)
    if orders and not (numbers and orders[0].span == numbers[0].span):
        fields["order_number"] = orders[0].span.to_value(orders[0].span.text, orders[0].label)
    return fields


def _doubt_if_unclear(value: Value, noun: str, min_confidence: float) -> None:
    if (value.confidence or 0.0) < min_confidence:
        value.doubt = f"The {noun} is hard to read, and nothing else in the document confirms it."


def _number_score(label: Concepts) -> float:
    if label & (_OF_SOMETHING_ELSE | {"order", "on"}) or (
        "date" in label and "number" not in label
    ):
        return 0.0
    is_numbered = bool(label & {"number", "reference"})
    if label & TITLES:
        return (3.0 if is_numbered else 2.4) - 0.5 * (not label & {"invoice", "credit"})
    if "document" in label:
        return 2.2 if is_numbered else 1.2
    return 1.5 if label - {"filler", "rate", "misread", "own"} == {"number"} else 0.0


def _order_score(label: Concepts) -> float:
    if label & (_OF_SOMETHING_ELSE - {"customer", "other_document"} | TITLES | {"date", "on"}):
        return 0.0
    return 2.0 + ("number" in label) - ("own" in label) if "order" in label else 0.0


def _ranked_codes(rows: list[Row], scorer: Scorer) -> list[Labelled]:
    found = []
    labels = {"order"} if scorer is _order_score else _LABELS_OF_CODES
    for row in rows:
        near = (row, *row.upwards(th.MAX_ROWS_TO_LABEL))
        if not any(each.concepts & labels for each in near):
            continue
        limit = 0
        for span in _codes(row):
            best = _best_label(span, limit, scorer)
            limit = span.end
            is_bare = best.label and best.label.concepts == {"number"} and scorer is _number_score
            if best.score and not (is_bare and _is_house_number(span)):
                is_short = len(bare(span.text)) < 3 or bool(re.fullmatch(r"20[0-3]\d", span.text))
                is_id = best.label and best.label.text.lower() == "id"  # seldom the document's own
                is_under_title = (
                    is_bare
                    and not is_id
                    and any(r.concepts & TITLES for r in row.upwards(th.MAX_ROWS_TO_LABEL + 1))
                )
                score = best.score + 0.5 * (bool(is_under_title) - is_short) - _lateness(row, rows)
                found.append(best._replace(score=score))
    if scorer is _number_score:
        found = _demote_lists(found)
    return sorted(
        (each for each in found if each.score >= th.MIN_CODE_SCORE), key=lambda e: -e.score
    )


def _demote_lists(found: list[Labelled]) -> list[Labelled]:
    """A label that recurs in a column with other values lists the documents that are billed."""

    def column(each: Labelled) -> tuple[int, int, str] | None:
        if not each.label or each.label.row is not each.span.row:
            return None
        words = re.sub(r"\d", "", each.label.text)
        return each.span.row.page.number, round(each.label.box.left), words

    placed = [(each, column(each)) for each in found]
    values: defaultdict[object, set[str]] = defaultdict(set)
    for each, place in placed:
        if place:
            values[place].add(each.span.text)
    return [
        each._replace(score=each.score - th.LISTED_COST * (len(values[place]) > 1))
        for each, place in placed
    ]


def _is_house_number(span: Span) -> bool:
    """A bare "No." or "#" gives the invoice's number only near its title or its date."""
    row = span.row
    if "street" in row.concepts and (
        row.text[span.end :].startswith(",") or "street" in span.phrase.concepts
    ):
        return True
    near = (row, *row.upwards(th.MAX_ROWS_TO_LABEL), *row.downwards(th.MAX_ROWS_TO_LABEL))
    return not any(each.dates or each.concepts & TITLES for each in near)


def _codes(row: Row) -> Iterator[Span]:
    for span in row.find(_CODE):
        if glued := _GLUED_LABEL.match(row.text, span.start):
            span = Span(row, min(glued.end(), span.end), span.end)
        is_word = any(
            t.start == span.start and t.end == span.end and "unknown" not in t.concepts
            for t in span.terms
        )
        if not span.has_digit or is_word or _NOT_A_CODE.match(row.text, span.end):
            continue
        if later := [
            d for d in row.dates if span.start < d.start < span.end and row.text[d.start - 1] == " "
        ]:
            span = Span(row, span.start, later[0].start).stripped(" /-")
        is_date = any(
            span.overlaps(d) and span.end - span.start <= d.end - d.start for d in row.dates
        )
        if is_date or _PRICE_OR_CARD.fullmatch(span.text):
            continue
        start, end = span.start, span.end
        prefix = _PREFIX.search(row.text, max(start - 5, 0), start)
        if prefix and Span(row, prefix.start(), start).concepts <= {
            "unknown",
            "filler",
            "legal_form",
        }:
            start = prefix.start()
        if (more := _MORE_DIGITS.match(row.text, end)) and not row.dates:
            end = more.end()
        yield Span(row, start, end)


def _best_label(span: Span, limit: int, scorer: Scorer) -> Labelled:
    """Score the words before a value, and where there are none to speak of, those above it."""
    before = _with_title(span.label_before(limit), limit)
    options = [Labelled(span, None, 0.0)]
    if before:
        options.append(Labelled(span, before, _label_score(before, scorer)))
        is_next_to = before.phrase == span.phrase or span.row.text[before.end :].lstrip(
            " ."
        ).startswith(":")
        if is_next_to and before.concepts - {"filler", "number", "on"}:
            return options[-1]
    if above := span.label_above():
        is_alone = span.start == span.phrase.start
        concepts = above.concepts | (before.concepts if before and not is_alone else frozenset())
        score = (
            scorer(concepts) * th.ABOVE_WEIGHT / (1 + th.UNKNOWN_WORD_COST * above.unknown_words)
        )
        is_whole = span.end >= span.phrase.end - 1 or span.row.dates
        if (is_alone and is_whole) or (before and not is_alone):
            options.append(Labelled(span, above, score))
    return max(options, key=lambda each: each.score)


def _with_title(label: Span | None, limit: int) -> Span | None:
    """A gap may part a title from its "No."."""
    if not label or label.concepts != {"number"}:
        return label
    title = label.label_before(limit)
    is_title = title and title.concepts <= TITLES and not title.phrase.has_digit
    return Span(label.row, title.start, label.end) if title and is_title else label


def _label_score(label: Span, scorer: Scorer) -> float:
    """Words further from the value may belong to something else, so the label may lose them."""
    scores = []
    for index, term in enumerate(label.terms):
        part = Span(label.row, term.start, label.end)
        if index and not label.terms[index - 1].concepts & {"unknown", "greeting"}:
            continue
        cost = th.UNKNOWN_WORD_COST * (part.unknown_words + index)
        scores.append(scorer(part.concepts) / (1 + cost))
    return max(scores)


def _lateness(row: Row, rows: list[Row]) -> float:
    """A small cost for being far from the top of the first page."""
    pages = row.page.number - rows[0].page.number
    return th.LATENESS_COST * (min(pages, 2) + row.box.top / row.page.height)


def _date_score(label: Concepts) -> float:
    is_related = "related" in label and label & {"date", "on", "invoice"}
    if is_related or label & _OTHER_DATES:
        # "Invoice and delivery date" is both.
        return 2.0 if label >= {"invoice", "date", "delivery"} else -1.0
    if label & {"order", "paid", "printed", "other_document"} and not label & TITLES:
        return 0.7
    if label & {"date", "on", "issue"} and label & (TITLES | {"issue", "document"}):
        return 3.5
    return 2.5 if "date" in label else 2.0 if label & TITLES else 1.5 if "on" in label else 0.0


def _due_score(label: Concepts) -> float:
    if label & {"period", "delivery", "aside", "related"}:
        return 0.0
    is_payment = label >= {"paid", "until"} or label >= {"net", "until"}
    return 3.0 if "deadline" in label else 2.5 if "due" in label else 2.0 if is_payment else 0.0


def _as_due_date(span: Span, limit: int) -> Labelled:
    best = _best_label(span, limit, _due_score)
    start = Span(span.row, span.phrase.start, span.start)
    if not best.score and not limit and start.concepts == {"until", "on"}:
        return Labelled(span, start.stripped(), th.BARE_DEADLINE_SCORE)
    return best


def _read_dates(rows: list[Row], conventions: Conventions) -> Fields:
    issued: list[tuple[Labelled, list[date]]] = []
    due: list[tuple[Labelled, list[date]]] = []
    for row in rows:
        limit = 0
        for printed in row.dates:
            span, days = Span(row, printed.start, printed.end), conventions.meanings(printed)
            issued.append((_as_issue_date(span, limit, rows), days))
            best = _as_due_date(span, limit)
            is_early = (
                best.label
                and "aside" in row.concepts
                and not best.label.concepts & {"net", "deadline"}
            )
            if best.score >= th.MIN_DUE_SCORE and not is_early:  # as for a cash discount
                due.append((best, days))
            limit = printed.end
    fields: Fields = {}
    scored = zip(_demote_lists([each for each, _ in issued]), issued, strict=True)
    issued = [(each, days) for each, (_, days) in scored if each.score > 0]
    issued.sort(key=lambda each: -each[0].score - th.REPEAT_SCORE * _is_repeated(each, issued))
    deadline = max(due, key=lambda each: each[0].score, default=None)
    if issued:
        best, days = issued[0]
        if deadline and len(days) > 1:
            days, later = _consistent(days, deadline[1])
            deadline = deadline[0], later
        value = fields["date"] = _date_value(best, days)
        rival = next((each for each, other in issued if not set(other) & set(days)), None)
        is_close = rival and best.score - rival.score < th.MIN_DATE_MARGIN
        if rival and is_close and not rival.span.row.is_mail_header:
            value.doubt = value.doubt or f"The date could also be {rival.span.text}."
        elif best.score < th.MIN_DATE_SCORE:
            value.doubt = value.doubt or "This may not be the date on which the invoice was issued."
        elif not (value.doubt or _is_repeated(issued[0], issued)):
            _doubt_if_unclear(value, "date", th.MIN_DATE_CONFIDENCE)
    if deadline:
        value = fields["due_date"] = _date_value(*deadline)
        for rival, days in due:
            is_close = deadline[0].score - rival.score < th.MIN_DATE_MARGIN
            if is_close and not set(days) & set(deadline[1]):
                value.doubt = value.doubt or f"The due date could also be {rival.span.text}."
    return fields


def _as_issue_date(span: Span, limit: int, rows: list[Row]) -> Labelled:
    row = span.row
    against = _best_label(span, limit, lambda label: -_date_score(label))
    best = _best_label(span, limit, _date_score)
    score = best.score or 1.0
    if row.is_mail_header:  # the date of a receipt only if its text gives none
        return best._replace(score=th.MAIL_DATE_SCORE)
    heading = best.label.row if best.label and best.label.row is not row else None
    is_priced = not best.score and not span.start and _PRICE.search(row.text, span.end)
    if is_priced or (heading and _heads_a_list(heading)):
        return best._replace(score=0.5)  # the date of an item or a journey
    if against.score > 0 and (not best.score or (against.label and against.label.row is row)):
        score = 0.4 if "delivery" in (against.label or span).concepts else -1.0
    elif best.label and "on" in best.label.concepts and span.phrase.concepts & TITLES:
        score += 1.5 * (not span.phrase.concepts & {"order", "related"})  # "Invoice 17 of 3 May"
    score += 0.5 * bool(
        _TIME.search(row.text) or _PLACE.search(row.text, span.phrase.start, span.start)
    )
    is_range = (
        re.match(r" ?(?:[-–]|to|bis|au|al|t/m) ?\d", row.text[span.end :]) and len(row.dates) > 1
    )
    ends_range = not best.score and _SHORT_RANGE.search(row.text, span.phrase.start, span.start)
    if (
        is_range
        or ends_range
        or (limit and re.fullmatch(r" ?(?:[-–]|to|au|al|t/m) ?", row.text[limit : span.start]))
    ):
        score -= 1.5
    return best._replace(score=score - _lateness(row, rows) * (score > 0.9) / 2)


def _heads_a_list(heading: Row) -> bool:
    is_of_invoice = heading.concepts & (_LABELS_OF_CODES | {"customer", "due", "deadline", "time"})
    is_wide = len(heading.phrases) > th.MIN_COLUMNS
    return bool(heading.concepts & {"description", "count"} or (is_wide and not is_of_invoice))


def _is_repeated(
    one: tuple[Labelled, list[date]], dates: list[tuple[Labelled, list[date]]]
) -> bool:
    return any(other is not one and other[1] == one[1] for other in dates[: th.MAX_DATES])


def _consistent(issued: list[date], due: list[date]) -> tuple[list[date], list[date]]:
    """Settle the order of day and month, if only one order gives a usual time to pay."""
    pairs = [(issued[0], due[0]), (issued[-1], due[-1])]
    usual = [pair for pair in pairs if (pair[1] - pair[0]).days in th.USUAL_DAYS_TO_PAY]
    return ([usual[0][0]], [usual[0][1]]) if len(usual) == 1 else (issued, due)


def _date_value(found: Labelled, days: list[date]) -> Value:
    value = found.span.to_value(days[0].isoformat(), found.label)
    if len(days) > 1:
        value.confidence = 0.5
        value.doubt = f"{value.text} can mean {days[0]} or {days[1]}."
    return value
