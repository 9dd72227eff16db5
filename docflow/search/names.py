"""Find rows by any part of a short text, such as a file name. No index can: it takes a scan."""

import unicodedata

from django.db import connection
from django.db.models import Q


def containing(text: str, *columns: str) -> Q:
    """One of the columns has the text, in any case."""
    text = unicodedata.normalize("NFC", text)
    spellings = {text}
    if connection.vendor == "sqlite" and not text.isascii():  # it ignores case in ASCII only
        spellings |= {text.lower(), text.upper(), text.title()}
    ways = [(f"{column}__icontains", one) for column in columns for one in sorted(spellings)]
    return Q(*ways, _connector=Q.OR)
