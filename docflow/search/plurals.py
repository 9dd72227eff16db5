"""A word's singular and plural, by their endings.

This is no stemmer: "organ" must not find "organisation". The language of a query is unknown, so
only endings that seldom make another word are used. A form that is no word finds nothing.
"""

import re

MIN_LETTERS = 3  # "a" and "as", "it" and "its"
# What the stem must end in, the singular's ending, and the plural's.
ENDINGS = [
    ("[^s]", "", "s"),
    ("s|x|z|ch|sh|[^o]o", "", "es"),
    ("[^aeiou]", "y", "ies"),
    ("l|ea|oa|ie", "f", "ves"),
    ("kni|wi|li", "fe", "ves"),
    ("..[sx]", "is", "es"),
    ("nd|tr", "ix", "ices"),
    ("^|wo|...", "man", "men"),
    ("child", "", "ren"),
    ("^f|^t", "oot", "eet"),
    ("^t", "ooth", "eeth"),
    ("^pe", "rson", "ople"),
    ("..", "al", "aux"),  # French
    ("eau", "", "x"),
    ("ion|dad|dor", "", "es"),  # Spanish
    ("ung|heit|keit|schaft|ion", "", "en"),  # German
]
NOT_PLURALS = {"news", "does", "goods", "has", "his", "this", "was", "yes", "thus", "hers"}


def other_forms(word: str) -> list[str]:
    """The word is in lower case, without accents."""
    forms = set()
    for stem_end, singular, plural in ENDINGS:
        for old, new in ((singular, plural), (plural, singular)):
            stem = word.removesuffix(old)
            if word.endswith(old) and re.search(f"(?:{stem_end})$", stem):
                forms.add(stem + new)
    if len(word) < MIN_LETTERS or word in NOT_PLURALS:
        return []
    return sorted(form for form in forms - NOT_PLURALS if len(form) >= MIN_LETTERS)
