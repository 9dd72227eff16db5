import random
from contextlib import suppress

from analysis.invoices.checks import check
from analysis.invoices.record import FIELDS, ITEM_FIELDS
from docflow.invoices import editing
from docflow.invoices.models import decode, encode
from tests.docflow.invoices.records import sound

PATHS = ["kind", *FIELDS, "items.0", "adjustments.0", "adjustments.0.amount"]
PATHS += [f"items.{index}.{name}" for index in (0, 1, 2) for name in ITEM_FIELDS]
TEXTS = ["", "0", "-1", "-100", "9" * 15, "0." + "0" * 13 + "1", "1e9", "NaN", "12,5%", "٣", "²"]
TEXTS += ["0001-01-01", "9999-12-31", "2025-02-30", "EUR", "receipt", "DE00", "-", "CHE1", "é"]


def test_any_edits_are_refused_or_give_a_record_that_can_be_checked_and_stored():
    chance, accepted = random.Random(0), 0
    for _ in range(15):
        stored = encode(sound())
        for _ in range(100):
            record, edit = decode(stored), editing.Edit(chance.choice(PATHS), chance.choice(TEXTS))
            with suppress(editing.InvalidValue):
                differences = editing.apply(record, [edit])
                stored, accepted = encode(check(record)), accepted + 1
                values = editing.values_by_path(decode(stored))
                assert all(values[path].value == new for path, _, new in differences if new)
    assert accepted > 500
