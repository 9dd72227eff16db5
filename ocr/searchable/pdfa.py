"""Turn a searchable PDF into PDF/A with OCRmyPDF, or say why it cannot conform."""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

import ocrmypdf
import pikepdf
from ocrmypdf.exceptions import ExitCodeException
from pikepdf import Dictionary, Name, Pdf, Stream, pdfa

from ocr.page import Notice
from ocr.searchable import needed_password, remove_signatures, save
from ocr.searchable.extensions import add_extensions, read_extensions
from ocr.searchable.standard_fonts import embed_standard_fonts

PLUGIN = "ocr.searchable.plugin"
CLAIM_NAMESPACE = "{http://www.aiim.org/pdfa/ns/id/}"
CHECKABLE = ("1b", "2b", "3b")
# The view on opening, slide transitions, thumbnails, and notes that programs leave for themselves.
EXTRAS = {"/OpenAction", "/Trans", "/Thumb", "/CIDSet", "/ImageName", "/PieceInfo"}
EXTRAS |= {"/HT", "/BG2", "/UCR2"}  # a printing press's halftones and black ink
EXTRAS |= {"/DocflowPart"}  # which attachment an embedded file came with
UNKNOWN_METADATA = ":6.6.2.3.1-"  # the clause on XMP properties that are not predefined
MAX_REASONS = 3

# Their messages concern options and fonts that docflow does not use. Failures become warnings.
logging.getLogger("ocrmypdf").setLevel(logging.CRITICAL)
logging.getLogger("fontTools").setLevel(logging.CRITICAL)


def make_pdfa(path: Path, password: str = "") -> list[Notice]:
    """Replace the file with PDF/A. One that cannot conform stays plain and claims nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        candidate, result = Path(scratch, "candidate.pdf"), Path(scratch, "result.pdf")
        plain = Path(scratch, "plain.pdf")
        plain.symlink_to(path.absolute())  # pikepdf cannot open every name
        password = needed_password(plain, password)
        with pikepdf.open(plain, password=password) as pdf:
            claimed = pdf.open_metadata().pdfa_status.lower()
            if encrypted := pdf.is_encrypted:
                reason = "PDF/A would have to drop its encryption and restrictions"
            else:
                extensions = read_extensions(pdf)
                if _conforms(plain, pdf, claimed, bool(extensions)):
                    return []
                warnings = remove_signatures(pdf)
                _drop_extras(pdf)
                _state_glyph_maps(pdf)
                embed_standard_fonts(pdf)
                save(pdf, candidate)
                part = 3 if pdf.attachments else 2  # only part 3 admits attachments of any kind
        del pdf  # even closed, it holds every object that it has parsed
        if not encrypted:
            reason = _convert(candidate, result, part)
            if extensions and not reason:
                _restore(result, extensions, f"{part}b")
        if reason:
            warnings = _withdraw_claim(plain, password, result) if claimed else []
            message = f"The searchable PDF is a plain PDF, not PDF/A: {reason}."
            warnings.append(Notice("not_pdfa", message))
        if result.exists():
            shutil.move(result, path)
    return warnings


def _conforms(path: Path, pdf: Pdf, claimed: str, has_extensions: bool) -> bool:
    """Whether a file is the PDF/A that it claims to be."""
    if not (has_extensions and claimed.startswith("3") and pdf.attachments):
        return claimed in CHECKABLE and pdfa.validate_written(path, claimed).passed
    # The validator knows no extension schemas, and so passes no electronic invoice. Such a file is
    # believed unless it breaks another rule of the standard.
    _drop_attachments_pane(pdf)
    broken = {each.rule for each in pdfa.check(pdf, "3b").findings if each.kind == "violation"}
    return not any(rule.startswith("ISO") and UNKNOWN_METADATA not in rule for rule in broken)


def _restore(path: Path, extensions: bytes, flavour: str) -> None:
    restored = path.with_name("restored.pdf")
    with pikepdf.open(path) as pdf:
        add_extensions(pdf, extensions)
        pdf.save(restored, **pdfa.resolve_save_kwargs(flavour))
    restored.replace(path)


def _drop_attachments_pane(pdf: Pdf) -> None:
    if pdf.Root.get(Name.PageMode) == Name.UseAttachments:
        del pdf.Root.PageMode


def _drop_extras(pdf: Pdf) -> None:
    """Drop inessential entries, because the validator refuses any that it does not know."""
    for holder in pdf.objects:
        if isinstance(holder, Dictionary | Stream):
            for key in EXTRAS.intersection(holder.keys()):
                del holder[key]
    _drop_attachments_pane(pdf)
    if Name.DocChecksum in pdf.trailer:
        del pdf.trailer[Name.DocChecksum]
    # Chrome adds a /Type to these, which the validator does not expect.
    for entry in (Name.MarkInfo, Name.ViewerPreferences):
        if isinstance(settings := pdf.Root.get(entry), Dictionary) and Name.Type in settings:
            del settings.Type
    # Editors leave a form behind that has no fields.
    form = pdf.Root.get(Name.AcroForm)
    if isinstance(form, Dictionary) and not form.get(Name.Fields) and Name.XFA not in form:
        del pdf.Root.AcroForm


def _state_glyph_maps(pdf: Pdf) -> None:
    """PDF/A requires an explicit CIDToGIDMap, and Word leaves it to the default."""
    for font in pdf.objects:
        if isinstance(font, Dictionary) and font.get(Name.Subtype) == Name.CIDFontType2:
            font.CIDToGIDMap = font.get(Name.CIDToGIDMap, Name.Identity)


def _convert(candidate: Path, result: Path, part: int) -> str:
    """Write `result` and return "", or return the reason why there is none."""
    stderr = sys.stderr
    try:
        ocrmypdf.ocr(
            candidate,
            result,
            plugins=[PLUGIN],
            output_type=f"pdfa-{part}",
            pdfa_backend="internal",
            # OCR is already done, so skip pages with text and (by a tiny size limit) all others.
            mode="skip",
            skip_big=1e-9,
            optimize=0,
            jobs=1,
            use_threads=True,
            progress_bar=False,
        )
    except ExitCodeException as error:
        result.unlink(missing_ok=True)
        return _findings(candidate, f"{part}b") or str(error).partition("\n")[0].rstrip(".")
    finally:
        sys.stderr = stderr  # OCRmyPDF leaves it redirected
    return ""


def _findings(candidate: Path, flavour: str) -> str:
    with pikepdf.open(candidate) as pdf:
        pdfa.prepare(pdf, flavour)
        messages = dict.fromkeys(finding.message for finding in pdfa.check(pdf, flavour).findings)
    # A font that is not embedded also lacks its widths, but the first message is more useful.
    ranked = sorted(messages, key=lambda message: "not embedded" not in message)
    return "; ".join(ranked[:MAX_REASONS])


def _withdraw_claim(path: Path, password: str, result: Path) -> list[Notice]:
    with pikepdf.open(path, password=password) as pdf:
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            for key in [key for key in metadata if key.startswith(CLAIM_NAMESPACE)]:
                del metadata[key]
        warnings = remove_signatures(pdf)
        save(pdf, result)
    return warnings
