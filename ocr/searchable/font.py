"""The text layer's glyphless font, which has any Unicode character at any width.

A character gets one code for each width at which the document uses it. That lets a whole line be a
single string whose words still lie on the printed ones. PDFium keeps one string together and in
order, whereas it re-sorts separate words by position and so mixes up skewed lines.
"""

import struct
import zlib
from collections.abc import Mapping

from pikepdf import Array, Dictionary, Name, Pdf, Stream

NAME = "DocflowInvisible"
STEPS_PER_EM = 8  # widths are whole steps
MAX_STEPS = 2000  # keeps a glyph's outline within TrueType's 16 bits
ASCENT, DESCENT = 0.78125, 0.21875  # in ems; whole numbers of font units
UNITS_PER_EM = 128
UNITS_PER_STEP = UNITS_PER_EM // STEPS_PER_EM
# Past this many codes, a known character reuses one of another width, to leave room for new ones.
MAX_WIDTH_VARIANTS = 40_000
ENTRIES_PER_CMAP_BLOCK = 100
CREATED = 3_800_000_000  # seconds since 1904; fixed, so that the same input gives the same bytes


class InvisibleFont:
    """Assigns character codes while pages are written. `embed` then completes the dictionary."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._codes: dict[tuple[str, int], str] = {}
        self._first_codes: dict[str, str] = {}
        self.dictionary = pdf.make_indirect(
            Dictionary(
                Type=Name.Font,
                Subtype=Name.Type0,
                BaseFont=Name(f"/{NAME}"),
                Encoding=Name("/Identity-H"),
            )
        )

    def codes(self, text: str, steps: int) -> str:
        """The codes, in hexadecimal, of these characters when each has this width."""
        known, steps = self._codes.get, min(steps, MAX_STEPS)
        return "".join([known((each, steps)) or self._new_code(each, steps) for each in text])

    def _new_code(self, character: str, steps: int) -> str:
        if len(self._codes) >= MAX_WIDTH_VARIANTS and character in self._first_codes:
            return self._first_codes[character]
        code = self._codes[character, steps] = f"{len(self._codes) + 1:04x}"
        self._first_codes.setdefault(character, code)
        return code

    def embed(self) -> None:
        widths = [steps for _, steps in self._codes]
        glyph_of = {steps: glyph for glyph, steps in enumerate(sorted({1, *widths}), start=1)}
        program = _true_type([1, *glyph_of])
        glyphs = struct.pack(f">{len(widths) + 1}H", 0, *(glyph_of[steps] for steps in widths))
        ascent, descent = round(ASCENT * 1000), -round(DESCENT * 1000)
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=self.dictionary.BaseFont,
            Flags=4,  # symbolic
            FontBBox=[0, descent, 1000, ascent],
            ItalicAngle=0,
            Ascent=ascent,
            Descent=descent,
            CapHeight=ascent,
            StemV=80,
            FontFile2=deflated(self._pdf, program, Length1=len(program)),
        )
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=self.dictionary.BaseFont,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=self._pdf.make_indirect(descriptor),
            CIDToGIDMap=deflated(self._pdf, glyphs),
            W=_width_table(widths),
        )
        self.dictionary.DescendantFonts = [self._pdf.make_indirect(descendant)]
        characters = {code: character for (character, _), code in self._codes.items()}
        self.dictionary.ToUnicode = unicode_map(self._pdf, characters, code_bytes=2)


def deflated(pdf: Pdf, data: bytes, **entries: object) -> Stream:
    """A Flate-compressed stream. Saving compresses nothing, so that original streams are kept."""
    return pdf.make_stream(zlib.compress(data), Filter=Name.FlateDecode, **entries)


def unicode_map(pdf: Pdf, characters: Mapping[str, str], code_bytes: int) -> Stream:
    """A ToUnicode stream that gives each hexadecimal code its character."""
    entries = [f"<{code}><{text.encode('utf-16-be').hex()}>" for code, text in characters.items()]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        f"1 begincodespacerange <{'00' * code_bytes}> <{'ff' * code_bytes}> endcodespacerange",
    ]
    for start in range(0, len(entries), ENTRIES_PER_CMAP_BLOCK):
        block = entries[start : start + ENTRIES_PER_CMAP_BLOCK]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    lines.append("endcmap CMapName currentdict /CMap defineresource pop end end\n")
    return deflated(pdf, "\n".join(lines).encode())


def _width_table(widths: list[int]) -> Array:
    longest = 8000  # PDF/A-1 allows an array 8,191 items
    table = Array()
    for start in range(0, len(widths), longest):
        part = [steps * 1000 // STEPS_PER_EM for steps in widths[start : start + longest]]
        table.extend(Array([start + 1, part]))
    return table


def _true_type(widths: list[int]) -> bytes:
    """A font program with one glyph for each width, given in steps."""
    advances = [steps * UNITS_PER_STEP for steps in widths]
    count, widest = len(advances), max(advances)
    top, bottom = round(ASCENT * UNITS_PER_EM), -round(DESCENT * UNITS_PER_EM)
    outlines = [_diagonal(advance, bottom, top) for advance in advances]
    version, magic = 0x00010000, 0x5F0F3CF5
    head = struct.pack(">4I2H2Q", version, version, 0, magic, 3, UNITS_PER_EM, CREATED, CREATED)
    return _font_file(
        {
            b"glyf": b"".join(outlines),
            b"head": head + struct.pack(">9h", 0, bottom, widest, top, 0, 8, 2, 1, 0),
            b"hhea": struct.pack(
                ">I8h14xH", version, top, bottom, 0, widest, 0, 0, widest, 1, count
            ),
            b"hmtx": b"".join(struct.pack(">Hh", advance, 0) for advance in advances),
            b"loca": b"".join(struct.pack(">I", n * len(outlines[0])) for n in range(count + 1)),
            b"maxp": struct.pack(">I6H16x", version, count, 2, 1, 0, 0, 1),
            b"post": struct.pack(">I28x", 0x00030000),
        }
    )


def _diagonal(width: int, bottom: int, top: int) -> bytes:
    """An outline of two points. It encloses nothing, but gives viewers a box to highlight."""
    on_curve = 1
    header = struct.pack(">5h2H", 1, 0, bottom, width, top, 1, 0)
    return header + struct.pack(">2B4h", on_curve, on_curve, 0, width, bottom, top - bottom)


def _font_file(tables: dict[bytes, bytes]) -> bytes:
    power = len(tables).bit_length() - 1
    search_range = 16 << power
    directory = struct.pack(
        ">I4H", 0x00010000, len(tables), search_range, power, 16 * len(tables) - search_range
    )
    start, body = len(directory) + 16 * len(tables), b""
    for tag, table in tables.items():
        padded = table + bytes(-len(table) % 4)
        checksum = sum(word for (word,) in struct.iter_unpack(">I", padded)) % 2**32
        directory += struct.pack(">4s3I", tag, checksum, start + len(body), len(table))
        body += padded
    return directory + body
