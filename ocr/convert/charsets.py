"""Decode text whose character set is declared loosely, wrongly or not at all."""

import codecs
import re
from contextlib import suppress

BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Programs name these character sets when they write the larger ones of Windows.
SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "iso2022_jp": "iso2022_jp_ext",
}
CODE_PAGES = {
    1200: "utf-16-le",
    10000: "mac-roman",
    20127: "ascii",
    20866: "koi8-r",
    21866: "koi8-u",
    50220: "iso-2022-jp",
    50221: "iso-2022-jp",
    50222: "iso-2022-jp",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65001: "utf-8",
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}
WESTERN = "cp1252"
LATIN_CANDIDATES = [WESTERN, "cp1250", "cp1254", "cp1257"]
OTHER_CANDIDATES = [
    *("cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
    *("cp932", "euc_jp", "gb2312", "big5", "euc_kr"),  # their supersets accept almost any bytes
]
# In a Latin script, accented letters stand among plain ones. Other scripts fill whole words.
HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}")
HIGH_BYTE = re.compile(rb"[\x80-\xff]")
MIN_UTF_8_BYTES = 12  # fewer bytes of a non-Latin script may be valid UTF-8 by chance
INTACT_PER_DAMAGED = 4  # characters beyond ASCII
SAMPLE_BYTES = 2**20
CLEARLY_MORE_COHERENT = 0.1  # on charset-normalizer's scale of 0 to 1


def decode(data: bytes, declared: str = "") -> str:
    """A byte order mark counts first, then valid UTF-8, then the declaration, then a guess."""
    text = decode_surely(data, declared)
    return data.decode(_codec(_guess(data[:SAMPLE_BYTES])), "replace") if text is None else text


def decode_surely(data: bytes, declared: str = "") -> str | None:
    """None if the character set can only be guessed."""
    if marked := next((c for mark, c in BYTE_ORDER_MARKS.items() if data.startswith(mark)), ""):
        return data.decode(marked, "replace")
    codec = _codec(declared)
    if wide := _utf_16(data):
        return data.decode(wide, "replace")
    if data.isascii():  # which some sets use to encode other characters
        candidates = ["iso2022_jp_ext" if b"\x1b$B" in data else codec, "ascii"]
    elif codec.startswith(("utf-16", "utf-32")):
        candidates = [codec]
    else:
        is_chance = (
            codec != WESTERN and len(HIGH_BYTE.findall(data[:SAMPLE_BYTES])) < MIN_UTF_8_BYTES
        )
        candidates = [codec, "utf-8"] if is_chance else ["utf-8", codec]
    for candidate in filter(None, candidates):
        with suppress(UnicodeError):
            return data.decode(candidate)
    if codec not in ("", "ascii", "utf-8", "iso2022_jp_ext"):
        return data.decode(codec, "replace")
    # UTF-8 with a few damaged bytes, as a cut or a pasted footer leaves it, is still UTF-8.
    lenient = data.decode("utf-8", "replace")
    damaged = lenient.count("\ufffd")
    intact = len(lenient) - len(lenient.encode("ascii", "ignore")) - damaged
    return lenient if intact > INTACT_PER_DAMAGED * damaged else None


def of_code_page(number: int) -> str:
    """The name of a character set that Windows gives by its number."""
    return CODE_PAGES.get(number, f"cp{number}") if number else ""


def _codec(declared: str) -> str:
    name = re.sub(r"^x-|-i$", "", declared.strip("\"' ").lower())
    name = {"windows-874": "cp874", "windows-31j": "cp932"}.get(name, name)
    try:
        b" ".decode(name, "replace")  # which refuses codecs that are not for text
    except (LookupError, ValueError):
        return ""
    name = codecs.lookup(name).name
    return SUPERSETS.get(name, name)


def _utf_16(data: bytes) -> str:
    """Without a byte order mark, UTF-16 shows by the zero bytes of its Latin characters."""
    even, odd = data[:1024:2].count(0), data[1:1024:2].count(0)
    if max(even, odd) <= max(len(data[:1024]) / 8, 8 * min(even, odd)):
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _guess(data: bytes) -> str:
    from charset_normalizer import from_bytes

    is_latin = 2 * sum(map(len, HIGH_RUN.findall(data))) < len(HIGH_BYTE.findall(data))
    candidates = LATIN_CANDIDATES if is_latin else OTHER_CANDIDATES
    matches = from_bytes(data, cp_isolation=candidates, preemptive_behaviour=False)
    if not (matches or is_latin):
        matches = from_bytes(data, preemptive_behaviour=False)
    if not (best := matches.best()):
        return WESTERN
    for match in matches:
        is_as_good = match.coherence + CLEARLY_MORE_COHERENT >= best.coherence
        if WESTERN in match.could_be_from_charset and match.chaos <= best.chaos and is_as_good:
            return WESTERN
    return best.encoding
