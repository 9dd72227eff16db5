"""Turn a searchable PDF into PDF/A with OCRmyPDF, or say why it cannot conform."""

import logging
import shutil
import sys
import tempfile
from pathlib import Path

import ocrmypdf
import pikepdf
from ocrmypdf.exceptions import ExitCodeException
from pikepdf import Name, Pdf, pdfa

from ocr.page import Notice
from ocr.searchable import save
from ocr.searchable.signatures import remove_signatures

PLUGIN = "ocr.searchable.plugin"
CLAIM_NAMESPACE = "{http://www.aiim.org/pdfa/ns/id/}"
REASONS_SHOWN = 3

# It advises on its own command line's options. What matters here comes back as warnings.
logging.getLogger("ocrmypdf").setLevel(logging.CRITICAL)


def make_pdfa(path: Path, password: str = "") -> list[Notice]:
    """Replace the file with PDF/A. One that cannot conform stays plain and claims nothing."""
    with tempfile.TemporaryDirectory() as scratch, pikepdf.open(path, password=password) as pdf:
        claimed = _claimed_flavour(pdf)
        if claimed in ("1b", "2b", "3b") and pdfa.validate_written(path, claimed).passed:
            return []
        result = Path(scratch, "result.pdf")
        warnings = remove_signatures(pdf)
        if pdf.is_encrypted:
            reason = "it is encrypted, and PDF/A would have to drop its password and restrictions"
        else:
            reason = _convert(pdf, Path(scratch, "candidate.pdf"), result)
        if reason:
            message = f"The searchable PDF is a plain PDF, not PDF/A: {reason}."
            refusal = Notice("not_pdfa", message)
            if not claimed:
                return [refusal]
            _withdraw_claim(pdf)
            save(pdf, result)
            warnings.append(refusal)
        shutil.move(result, path)
    return warnings


def _convert(pdf: Pdf, candidate: Path, result: Path) -> str:
    """Write `result` and return "", or return the reason why there is none."""
    part = 3 if pdf.attachments else 2  # only part 3 admits attachments of any kind
    # OCRmyPDF's validator refuses any action on opening, even one that only sets the zoom.
    on_opening = pdf.Root.get(Name.OpenAction)
    if on_opening is not None:
        del pdf.Root.OpenAction
    save(pdf, candidate)
    if on_opening is not None:
        pdf.Root.OpenAction = on_opening

    stderr = sys.stderr
    try:
        ocrmypdf.ocr(
            candidate,
            result,
            plugins=[PLUGIN],
            output_type=f"pdfa-{part}",
            pdfa_backend="internal",
            # Every page has been read: skip those with text, and however small, those without.
            mode="skip",
            skip_big=1e-9,
            optimize=0,
            jobs=1,
            use_threads=True,
            progress_bar=False,
        )
    except ExitCodeException as error:
        return _findings(candidate, f"{part}b") or str(error).partition("\n")[0].rstrip(".")
    finally:
        sys.stderr = stderr  # OCRmyPDF leaves it redirected
    return ""


def _findings(candidate: Path, flavour: str) -> str:
    with pikepdf.open(candidate) as pdf:
        pdfa.prepare(pdf, flavour)
        messages = dict.fromkeys(finding.message for finding in pdfa.check(pdf, flavour).findings)
    return "; ".join(list(messages)[:REASONS_SHOWN])


def _claimed_flavour(pdf: Pdf) -> str:
    return pdf.open_metadata().pdfa_status.lower()


def _withdraw_claim(pdf: Pdf) -> None:
    with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
        for key in [key for key in metadata if key.startswith(CLAIM_NAMESPACE)]:
            del metadata[key]
