"""Embed the standard fonts, which PDF may leave out but PDF/A may not.

Helvetica, Times and Courier get PDFium's substitute fonts, at the same widths, so no letter moves.
Arial, Times New Roman and Courier New have those widths too.
"""

import ctypes
import io
import re
from typing import Any

import pypdfium2 as pdfium
from fontTools.agl import UV2AGL
from fontTools.cffLib import CFFFontSet
from fontTools.encodings.MacRoman import MacRoman
from fontTools.encodings.StandardEncoding import StandardEncoding
from fontTools.pens.basePen import NullPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name, Object, Pdf
from pypdfium2 import raw

from ocr.pdf.dictionary import differences, name_text
from ocr.searchable.font import deflated

FAMILIES = {
    "Helvetica": "Helvetica",
    "Arial": "Helvetica",
    "Times": "Times",
    "TimesNewRoman": "Times",
    "Courier": "Courier",
    "CourierNew": "Courier",
}
STYLED_NAME = re.compile(
    rf"({'|'.join(FAMILIES)})(?:PS)?[-,]?(?:Roman)?(Bold)?(Italic|Oblique)?(?:MT)?"
)
# The glyphs that have another width in some substitute, and are rescaled to the standard one.
_HELVETICA = dict.fromkeys(("Euro", "five", "guillemotleft", "guillemotright"), 556)
_HELVETICA |= {"guilsinglleft": 333, "guilsinglright": 333, "oslash": 611}
STANDARD_WIDTHS = {
    "Helvetica": _HELVETICA | {"at": 1015},
    "Helvetica-Bold": _HELVETICA | {"at": 975},
    "Times": {"Euro": 500},
}
NONSYMBOLIC = 32
USUAL_STEM = 80

# Codes that the code page leaves unused show a bullet.
WIN_ANSI = [UV2AGL.get(ord(c), "bullet") for c in bytes(range(256)).decode("cp1252", "replace")]
WIN_ANSI[0xA0], WIN_ANSI[0xAD] = "space", "hyphen"
WIN_ANSI[0xB9], WIN_ANSI[0xB2], WIN_ANSI[0xB3] = "onesuperior", "twosuperior", "threesuperior"
ENCODINGS = {
    "/WinAnsiEncoding": WIN_ANSI,
    "/MacRomanEncoding": [glyph.replace("nbspace", "space") for glyph in MacRoman],
}


def embed_standard_fonts(pdf: Pdf) -> None:
    substitutes: dict[str, Substitute] = {}
    for font in list(pdf.objects):
        if _is_not_embedded(font) and (name := _standard_name(font)):
            if name not in substitutes:
                substitutes[name] = Substitute(pdf, name)
            substitutes[name].embed_as(font)


def _is_not_embedded(font: Object) -> bool:
    if not isinstance(font, Dictionary) or font.get("/Subtype") not in (Name.Type1, Name.TrueType):
        return False
    descriptor = font.get("/FontDescriptor")
    keys = descriptor.keys() if isinstance(descriptor, Dictionary) else ()
    return not any(key.startswith("/FontFile") for key in keys)


def _standard_name(font: Object) -> str | None:
    name = name_text(font.get("/BaseFont"))[1:].replace(" ", "")
    if not (match := STYLED_NAME.fullmatch(name)):
        return None
    family, bold, slanted = FAMILIES[match[1]], match[2] or "", match[3]
    if family == "Times":
        return "Times-" + (bold + ("Italic" if slanted else "") or "Roman")
    return f"{family}-{bold}{'Oblique' if slanted else ''}".rstrip("-")


class Substitute:
    """One font program, shared by all the fonts that it substitutes for."""

    def __init__(self, pdf: Pdf, name: str) -> None:
        fonts = CFFFontSet()
        fonts.decompile(io.BytesIO(_program(name)), None)
        fonts.fontNames = [name]
        self._outlines: Any = fonts[0]
        family = max((key for key in STANDARD_WIDTHS if name.startswith(key)), default="")
        for glyph, width in STANDARD_WIDTHS.get(family, {}).items():
            self._set_width(glyph, width)
        program = io.BytesIO()
        fonts.compile(program, TTFont(recalcBBoxes=False))
        _, bottom, _, top = self._outlines.FontBBox
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{name}"),
            Flags=NONSYMBOLIC,
            FontBBox=self._outlines.FontBBox,
            ItalicAngle=self._outlines.ItalicAngle,
            Ascent=top,
            Descent=bottom,
            CapHeight=top,
            StemV=USUAL_STEM,
            FontFile3=deflated(pdf, program.getvalue(), Subtype=Name.Type1C),
        )
        self._descriptor = pdf.make_indirect(descriptor)

    def embed_as(self, font: Object) -> None:
        font.Subtype, font.BaseFont = Name.Type1, self._descriptor.FontName
        font.FontDescriptor = self._descriptor
        # Existing widths position the text, so they stay. The validator refuses wrong ones.
        if Name.Widths not in font:
            font.FirstChar, font.LastChar = 0, 255
            font.Widths = [self._width(glyph) for glyph in self._glyphs(font)]
        if font.get("/Encoding") == Name.WinAnsiEncoding:
            # ReportLab sets its bullets at this unused code, which PDF/A wants named.
            bullet = [0x7F, Name.bullet]
            font.Encoding = Dictionary(BaseEncoding=Name.WinAnsiEncoding, Differences=bullet)

    def _glyphs(self, font: Object) -> list[str]:
        """The name of the glyph for each code."""
        encoding = font.get("/Encoding")
        base = encoding.get("/BaseEncoding") if isinstance(encoding, Dictionary) else encoding
        glyphs = ENCODINGS.get(name_text(base), StandardEncoding)
        changed = differences(font)
        return [changed.get(code, glyph) for code, glyph in enumerate(glyphs)]

    def _width(self, glyph: str) -> float:
        if glyph not in self._outlines.CharStrings:
            return 0
        outline = self._outlines.CharStrings[glyph]
        outline.draw(NullPen())  # the width is one of its instructions
        return outline.width

    def _set_width(self, glyph: str, width: int) -> None:
        outlines, private = self._outlines.CharStrings, self._outlines.Private
        pen = T2CharStringPen(width - private.nominalWidthX, outlines)
        outlines[glyph].draw(TransformPen(pen, (width / self._width(glyph), 0, 0, 1, 0, 0)))
        outlines[glyph] = pen.getCharString(private, self._outlines.GlobalSubrs)


def _program(name: str) -> bytes:
    with pdfium.PdfDocument.new() as scratch:
        font, size = raw.FPDFText_LoadStandardFont(scratch, name.encode()), ctypes.c_size_t()
        raw.FPDFFont_GetFontData(font, None, 0, size)
        data = (ctypes.c_uint8 * size.value)()
        raw.FPDFFont_GetFontData(font, data, size.value, size)
        raw.FPDFFont_Close(font)
    return bytes(data)
