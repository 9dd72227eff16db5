"""What a font's name and flags say about the text set in it."""

import re
import struct
from io import BytesIO
from typing import NamedTuple
from zlib import crc32

from ocr.pdf import calls
from ocr.pdf import thresholds as th

BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi(?!light))|[-,.]B[dI]?(Cn|It)?$|-Medi(Ital)?$|BX")
PLAIN_NAME = re.compile(r"(?i)regular|roman|light|book|medium|arial|helvetica|times|CM[A-Z]+\d")
ITALIC_NAME = re.compile(r"(?i:ital|oblique)|It$|CMTI|SFTI")
NUMBERED_NAME = re.compile(r"CIDFont\+F\d+")
POSTSCRIPT = 6  # the id of the PostScript name in a TrueType font
FORCE_BOLD_FLAG = 1 << 18
SYMBOL_AREA = 0xF000  # where Windows puts the 256 codes of a symbol font


def _symbols(meanings: dict[int, str]) -> dict[int, str]:
    return meanings | {SYMBOL_AREA + code: meaning for code, meaning in meanings.items()}


# Symbol fonts rarely map to Unicode. These are the glyphs that carry meaning in forms and lists.
# fmt: off
SYMBOLS = {
    re.compile(r"(?i)wingdings[ -]?2"): _symbols({
        0x2A: "☐", 0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0x97: "•",
        0x98: "●", 0x99: "○", 0xA3: "☐",
    }),
    re.compile(r"(?i)wingdings(?![ -]?3)"): _symbols({
        0x6C: "●", 0x6D: "○", 0x6E: "■", 0x6F: "☐", 0x70: "☐", 0x71: "❑", 0x72: "❒", 0x76: "❖",
        0x78: "☒", 0x9F: "•", 0xA1: "○", 0xA4: "◉", 0xA7: "▪", 0xA8: "☐", 0xD8: "➢", 0xE0: "→",
        0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑",
    }),
    re.compile(r"(?i)dingbats"): _symbols({
        0x33: "✓", 0x34: "✔", 0x35: "✕", 0x36: "✖", 0x37: "✗", 0x38: "✘", 0x6C: "●", 0x6D: "❍",
        0x6E: "■", 0x6F: "❏", 0x70: "❐", 0x71: "❑", 0x72: "❒",
    }),
    # Journals' copies of TeX's symbol font, whose codes are taken for Latin-1.
    re.compile(r"TeXCMMathsSymbols|AdvP4C4E74|AdvMacMthSy"): {
        0x8A: "]", 0xBC: "=", 0xBD: "[", 0xDE: ")", 0xF0: "(", 0xFE: "+",
    },
    re.compile(r"(?i)(^|\+)symbol"): {
        SYMBOL_AREA + code: meaning
        for code, meaning in {
            **{code: chr(code) for code in b"%()+,./0123456789:;<=>[]"},
            0x2D: "−", 0x61: "α", 0x62: "β", 0x6D: "μ", 0xA3: "≤", 0xAE: "→", 0xB0: "°", 0xB1: "±",
            0xB3: "≥", 0xB4: "×", 0xB7: "•",
        }.items()
    },
}
# fmt: on
PICTORIAL_NAME = re.compile(
    r"(?i)ding|symbol|awesome|icon|math|barcode|CM(EX|SY|MI)|MS[AB]M|MT.?Extra"
)
# Fonts that show only bars. Those that print their text under the bars say so in their names.
BARCODE_NAME = re.compile(
    r"(?i)(?!.*(text|HR|HC39|EAN|UPC)).*"
    r"(barcode|code.?(39|93|128)|[23].?of.?[59]|USPS.?(IMB|4CB)|postnet|PDF417|datamatrix)"
)


class Font(NamedTuple):
    name: str
    bold: bool
    unmapped: bool  # the file gives no Unicode mapping for its glyphs
    pictorial: bool  # a font of symbols, which is not expected to spell words
    symbols: dict[int, str] | None  # a translation table for its text
    has_metrics: bool  # Type 3 fonts have none, and their nominal size can be anything
    italic: bool
    checksum: int  # of its name, without the prefix that marks a subset
    is_barcode: bool

    @property
    def is_dingbats(self) -> bool:
        return "dingbat" in self.name.lower()

    @property
    def has_unmapped_signs(self) -> bool:
        return self.pictorial and self.unmapped and not self.symbols


def describe(font: calls.Handle, unmapped: bool) -> Font:
    name = _name(font)
    symbols = next((table for pattern, table in SYMBOLS.items() if pattern.search(name)), None)
    pictorial = bool(PICTORIAL_NAME.search(name))
    family = name.rpartition("+")[2]  # a subset's prefix is random capitals, such as NFDRBX
    bold, italic = _is_bold(font, family), bool(ITALIC_NAME.search(family))
    checksum = crc32(family.encode(errors="replace")) % 0xFFFF + 1
    has_metrics, is_barcode = (
        0 < calls.ascent(font) < th.MAX_ASCENT,
        bool(BARCODE_NAME.match(family)),
    )
    return Font(name, bold, unmapped, pictorial, symbols, has_metrics, italic, checksum, is_barcode)


def _name(font: calls.Handle) -> str:
    """Microsoft's PDF printer numbers its fonts and gives them false weights, but embeds names."""
    name = calls.name(font)
    if not NUMBERED_NAME.fullmatch(name):
        return name
    from fontTools.ttLib import TTFont, TTLibError  # slow to import, and seldom needed

    try:
        return TTFont(BytesIO(calls.font_program(font)))["name"].getDebugName(POSTSCRIPT) or name
    except (TTLibError, KeyError, struct.error):
        return name


def _is_bold(font: calls.Handle, name: str) -> bool:
    if BOLD_NAME.search(name) or max(calls.font_flags(font), 0) & FORCE_BOLD_FLAG:
        return True
    # PDFium derives the weight from /StemV, which is often wrong, so a known name overrules it.
    return not PLAIN_NAME.search(name) and calls.font_weight(font) >= th.MIN_BOLD_WEIGHT
