"""A rewritten file no longer matches its signatures, so it must not carry them."""

from pikepdf import Dictionary, Name, Pdf

from ocr.page import Notice

READ_ONLY = 1


def remove_signatures(pdf: Pdf) -> list[Notice]:
    """Empty the signed fields, keeping what they show. The warning, if there were any."""
    signed = [
        field
        for field in pdf.objects
        if isinstance(field, Dictionary)
        and isinstance(value := field.get(Name.V), Dictionary)
        and Name.ByteRange in value
    ]
    for field in signed:
        del field.V
        field.Ff = int(field.get(Name.Ff, 0)) | READ_ONLY
    # Certification, usage rights and validation data all rest on the original's bytes.
    for key in (Name.Perms, Name.DSS):
        if key in pdf.Root:
            del pdf.Root[key]
    if not signed:
        return []
    if Name.SigFlags in pdf.Root.get(Name.AcroForm, Dictionary()):
        del pdf.Root.AcroForm.SigFlags
    message = (
        "The original is digitally signed. The searchable PDF is a changed copy with no valid "
        "signature, so keep the original as proof."
    )
    return [Notice("signature_removed", message)]
