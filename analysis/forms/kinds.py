"""Compare the kind of value that a key asks for with the kind that a text is."""

import re
from functools import lru_cache

from analysis.forms import vocabulary
from analysis.text import patterns

_ASKS_FOR = {
    "date": re.compile(r"dated?|dob|\w*datum|echeance"),
    "amount": re.compile(r"amount|balance|price|premium|(sub)?total|montant|prix|solde|\w*betrag"),
    "phone": re.compile(r"(tele)?(phone|fax)|tel|telefon|mobile"),
    "mail": re.compile(r"email|courriel"),
}
_DATE = re.compile(r"\d{1,2}[-./]\d{1,2}[-./]\d{2,4}|\b(19|20)\d\d\b")
_PHONE = re.compile(r"[\d(+][-\d ()./]{6,}")


def agreement(key: str, value: str) -> int:
    """1 if the value is of the kind that the key asks for, -2 if it cannot be, and otherwise 0."""
    kind = _asked_for(key)
    if not kind:
        return 0
    is_price = patterns.is_price(value) and not _DATE.search(value)
    fits = {
        "date": _DATE.search(value),
        "amount": is_price,
        "phone": _PHONE.match(value) and not is_price,
        "mail": "@" in value,
    }
    if fits[kind]:
        return 1
    if patterns.is_nil(value):
        return 0
    is_words = not patterns.has_digit(value)
    return -2 if is_words or is_price or kind == "mail" else 0


@lru_cache(maxsize=4096)
def _asked_for(key: str) -> str:
    """The kind that the head of the label names: "Date of issue", "Issue date", "Fax no."."""
    words = [word for word in vocabulary.terms(key) if word not in ("no", "number", "nr")]
    if not words or words[-2:] == ["to", "date"] or "and" in words or "&" in key:
        return ""
    leads = words[0] == "total" or words[1:2] in (["of"], ["de"], ["d"], ["du"])
    head = words[0] if leads else words[-1]
    return next((kind for kind, names in _ASKS_FOR.items() if names.fullmatch(head)), "")
