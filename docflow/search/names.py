"""Find rows by any part of a short text, such as a file name. No index can: it takes a scan."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import chain
from typing import Any

from django.db.models import BooleanField, Func, Q

from docflow.search.tokens import folded

# Latin, Greek and Cyrillic letters, and the Latin ligatures.
ACCENTED = range(0xC0, 0x530), range(0x1E00, 0x2000), range(0xFB00, 0xFB07)
MARKS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]*"  # accents and vowel points, stored apart


class IsBeyondAscii(Func):
    """Whether a text has more bytes than characters."""

    template = "LENGTH(%(expressions)s) > CHAR_LENGTH(%(expressions)s)"
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        template = "LENGTH(CAST(%(expressions)s AS BLOB)) > LENGTH(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, **options)


def containing(text: str, *columns: str) -> Q:
    """One of the columns has the text, whatever the case and the accents of either."""
    plain = folded(text)
    spellings = sorted({unicodedata.normalize("NFC", text), plain or text})
    ways = [Q(**{f"{column}__icontains": one}) for column in columns for one in spellings]
    if plain:  # a pattern is slow, so it is tried only where there can be an accent
        pattern = _pattern(plain)
        ways += [Q(IsBeyondAscii(name), **{f"{name}__iregex": pattern}) for name in columns]
    return Q(*ways, _connector=Q.OR)


def _pattern(plain: str) -> str:
    """In the syntax that Python, MySQL and MariaDB share."""
    parts = []
    for letters in re.findall("ss|ae|oe|ff|fi|fl|.", plain, re.DOTALL):
        part = "".join(f"[{_escaped(one)}{_accented().get(one, '')}]{MARKS}" for one in letters)
        parts.append(f"(?:{part}|[{_accented()[letters]}])" if len(letters) > 1 else part)
    return "".join(parts)


def _escaped(character: str) -> str:
    return f"\\{character}" if character.isascii() and not character.isalnum() else character


@cache
def _accented() -> dict[str, str]:
    """The characters that fold to each plain letter, or pair of letters."""
    characters: defaultdict[str, str] = defaultdict(str)
    for character in filter(str.isalpha, map(chr, chain(*ACCENTED))):
        characters[folded(character)] += character
    return characters
