"""Recover the HTML or the text that Outlook keeps as a message's RTF body (MS-OXRTFEX)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from ocr.convert import charsets

TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n\x00]+)", re.DOTALL
)
FONT = re.compile(rb"\\f(\d+)[^;{}]*?\\fcharset(\d+)")
# The code page of each `\fcharset`.
FONT_CODE_PAGES = {
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
SKIPPED_GROUPS = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"mhtmltag"}
CHARACTERS = {
    b"par": "\n",
    b"line": "\n",
    b"row": "\n",
    b"tab": "\t",
    b"cell": "\t",
    b"bullet": "•",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"endash": "–",
    b"emdash": "—",
    b"~": "\xa0",
    b"_": "-",
    b"\n": "\n",
    b"\r": "\n",
    b"\\": "\\",
    b"{": "{",
    b"}": "}",
}


@dataclass
class Group:
    code_page: int
    is_skipped: bool = False
    is_rtf_only: bool = False  # inside `\htmlrtf`, which marks what the HTML did not have
    fallback_length: int = 1  # of the characters that follow `\u` for readers without Unicode


def holds_html(rtf: bytes) -> bool:
    return b"\\fromhtml" in rtf[:1024]


def extract(rtf: bytes) -> str:
    """The HTML if the body holds it, or else its text."""
    text = "".join(
        _decoded(code_page, run) for code_page, run in groupby(_pieces(rtf), itemgetter(0))
    )
    # `\u` gives UTF-16 code units, so surrogates have yet to be paired.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _decoded(code_page: int, pieces: Iterable[tuple[int, Any]]) -> str:
    parts = [part for _, part in pieces]
    if not code_page:
        return "".join(parts)
    return charsets.decode(b"".join(parts), charsets.of_code_page(code_page))


def _pieces(rtf: bytes) -> Iterator[tuple[int, str | bytes]]:
    """Bytes with their code page, and text with 0."""
    declared = re.search(rb"\\ansicpg(\d+)", rtf[:1024])
    default = (declared and int(declared[1])) or 1252
    fonts = {font: FONT_CODE_PAGES.get(int(charset)) for font, charset in FONT.findall(rtf)}
    groups, to_skip, is_optional = [Group(default)], 0, False
    for word, number, escaped, symbol, brace, text in TOKEN.findall(rtf):
        group = groups[-1]
        group.is_skipped |= (is_optional and word != b"htmltag") or word in SKIPPED_GROUPS
        is_optional = symbol == b"*"
        is_shown = not (group.is_skipped or group.is_rtf_only)
        if escaped or text:
            data = text or bytes.fromhex(escaped.decode())
            if is_shown and data[to_skip:]:
                yield group.code_page, data[to_skip:]
            to_skip = max(to_skip - len(data), 0)
            continue
        to_skip = 0
        if brace == b"{":
            groups.append(replace(group))
        elif brace and len(groups) > 1:
            groups.pop()
        elif word == b"htmltag":
            group.code_page, group.is_rtf_only = default, False
        elif word == b"htmlrtf":
            group.is_rtf_only = number != b"0"
        elif word == b"f":
            group.code_page = fonts.get(number) or default
        elif word == b"uc":
            group.fallback_length = max(int(number or 1), 0)
        elif word == b"u" and number:
            to_skip = group.fallback_length
            if is_shown:
                yield 0, chr(int(number) % 0x10000)
        elif is_shown and (word or symbol) in CHARACTERS:
            yield 0, CHARACTERS[word or symbol]
