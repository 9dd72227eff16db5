"""Apply a person's edits to a record. A path names a value as the checks do: `items.0.amount`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast, get_args

from msgspec import Struct
from msgspec.structs import replace

from analysis.invoices.checks import check
from analysis.invoices.parsing import parse_value
from analysis.invoices.record import FIELDS, ITEM_FIELDS, Adjustment, Fields, Kind, Value
from analysis.invoices.record import Invoice as Record
from docflow.core.errors import RequestError

KINDS: tuple[str, ...] = get_args(Kind)
MAX_EDITS = 1000  # in one request
MAX_VALUE_LENGTH = 2000
ROW_PATH = re.compile(r"(items|adjustments)\.(0|[1-9][0-9]{0,5})(?:\.(\w+))?")


class InvalidValue(RequestError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(400, "invalid_value", f"{path[:100]}: {reason}")
        self.path, self.reason = path, reason


class Edit(Struct):
    path: str
    text: str  # empty to remove the value, or the whole row
    page: int | None = None  # with `box`, where the words are that were picked on the page
    box: tuple[float, float, float, float] | None = None


class Difference(NamedTuple):
    path: str
    old: str
    new: str


def values_by_path(record: Record) -> dict[str, Value]:
    """Every value that a person can edit."""
    values = {"kind": Value(record.kind), **record.fields}
    for index, item in enumerate(record.items):
        values |= {f"items.{index}.{name}": value for name, value in item.items()}
    for index, adjustment in enumerate(record.adjustments):
        values[f"adjustments.{index}.amount"] = adjustment.amount
    return values


def label(path: str) -> str:
    """What staff call the value or the row."""
    if not (row := ROW_PATH.fullmatch(path)):
        return FIELDS[path][0] if path in FIELDS else path.capitalize()
    name = f"{row[1].capitalize().removesuffix('s')} {int(row[2]) + 1}"
    return f"{name}, {ITEM_FIELDS[row[3]][0].lower()}" if row[3] else name


def apply(record: Record, edits: Sequence[Edit]) -> list[Difference]:
    """Change the record in place. Paths count rows as they were before any was removed."""
    if len(edits) > MAX_EDITS:
        raise InvalidValue("values", f"Send at most {MAX_EDITS:,} at once.")
    differences, removed = [], set()
    for edit in sorted(edits, key=_row_number):  # so that new items are added in order
        row = ROW_PATH.fullmatch(edit.path)
        if edit.path == "kind":
            differences.append(_set_kind(record, edit))
        elif edit.path in FIELDS:
            differences.append(_set(record, record.fields, edit.path, edit))
        elif not row:
            hint = f"No such field. Choose from kind, {', '.join(FIELDS)}, or like items.0.amount."
            raise InvalidValue(edit.path, hint)
        elif not edit.text.strip() and (not row[3] or row[1] == "adjustments"):
            _row(record, row[1], int(row[2]), edit)
            removed.add((row[1], int(row[2])))
        else:
            differences.append(_set_in_row(record, row[1], int(row[2]), row[3], edit))
    differences += _remove_rows(record, removed)
    return [difference for difference in differences if difference.old or difference.new]


def _row_number(edit: Edit) -> int:
    return int(row[2]) if (row := ROW_PATH.fullmatch(edit.path)) else -1


def _set_kind(record: Record, edit: Edit) -> Difference:
    if edit.text not in KINDS:
        raise InvalidValue(edit.path, f"Choose from {', '.join(KINDS)}.")
    old, record.kind = record.kind, cast(Kind, edit.text)
    return Difference(edit.path, old, edit.text)


def _row(record: Record, table: str, index: int, edit: Edit) -> Fields:
    if index >= (count := len(getattr(record, table))):
        raise InvalidValue(edit.path, f"The invoice has {count} {table}, counted from 0.")
    return record.items[index] if table == "items" else {"amount": record.adjustments[index].amount}


def _set_in_row(record: Record, table: str, index: int, name: str, edit: Edit) -> Difference:
    names = list(ITEM_FIELDS) if table == "items" else ["amount"]
    if name not in names:
        raise InvalidValue(edit.path, f"Name one of the row's fields: {', '.join(names)}.")
    is_new = index == len(getattr(record, table)) and bool(edit.text.strip())
    row = {} if is_new else _row(record, table, index, edit)
    difference = _set(record, row, name, edit)
    if table == "adjustments":
        _place_adjustment(record, index, row[name])
    elif is_new:
        record.items.append(row)
    return difference


def _place_adjustment(record: Record, index: int, amount: Value) -> None:
    """Count it before or after the tax, or as a prepayment, whichever the sums agree with."""
    others = record.adjustments

    def placed(stage: Any) -> Record:
        adjustments = [*others[:index], Adjustment(stage, amount), *others[index + 1 :]]
        return replace(record, adjustments=adjustments)

    stages = [old.applies_to for old in others[index : index + 1]] + ["total", "net", "amount_due"]
    best = min(map(placed, stages), key=lambda one: sum(not c.passed for c in check(one).checks))
    record.adjustments = best.adjustments


def _set(record: Record, fields: Fields, name: str, edit: Edit) -> Difference:
    old = fields.get(name)
    if edit.text.strip():
        fields[name] = _value(record, name, edit, old)
    else:
        fields.pop(name, None)
    new = fields.get(name)
    return Difference(edit.path, old.value if old else "", new.value if new else "")


def _value(record: Record, name: str, edit: Edit, old: Value | None) -> Value:
    if len(edit.text) > MAX_VALUE_LENGTH:
        raise InvalidValue(edit.path, f"Enter at most {MAX_VALUE_LENGTH:,} characters.")
    if not "".join(edit.text.split()).isprintable():
        raise InvalidValue(edit.path, "This has a character that cannot be printed.")
    # Words on the page follow the document's notation, which a typed value need not.
    notation = (record.decimal_mark, record.day_first) if edit.box else (None, None)
    try:
        value = parse_value(name, edit.text, *notation)
    except ValueError as error:
        raise InvalidValue(edit.path, str(error)) from None
    is_changed = not old or old.value != edit.text
    if name in FIELDS and FIELDS[name][1] == "amount" and is_changed:
        # Someone who copies 1.250 from a German invoice does not mean one and a quarter.
        printed = parse_value(name, edit.text, record.decimal_mark).value
        if printed != value.value:
            advice = f"Enter {printed}, or for a fraction {value.number:.4f}."
            raise InvalidValue(
                edit.path, f"In this document, {edit.text} means {printed}. {advice}"
            )
    if not value.value:
        raise InvalidValue(edit.path, "This has no letters or digits.")
    if edit.box:
        return replace(value, page=edit.page, box=[round(side, 1) for side in edit.box])
    if not old:
        return value
    # A typed value is nearly always what is printed in the place that was misread.
    text = old.text if old.value == value.value else value.text
    return replace(
        value, text=text, page=old.page, box=old.box, label=old.label, label_box=old.label_box
    )


def _remove_rows(record: Record, rows: set[tuple[str, int]]) -> Iterator[Difference]:
    for table, index in sorted(rows, reverse=True):
        row = getattr(record, table).pop(index)
        values = row.values() if table == "items" else [row.amount]
        yield Difference(f"{table}.{index}", "; ".join(v.value for v in values) or "(empty)", "")
