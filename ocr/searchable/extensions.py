"""Carry a file's XMP extension schemas through the conversion to PDF/A.

PDF/A admits metadata of any kind that the file itself describes in an extension schema. Factur-X,
ZUGFeRD and Order-X name their XML attachment that way. The converter drops all of it.
"""

from lxml import etree
from pikepdf import Name, Pdf, PdfError, Stream

RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
EXTENSION = "http://www.aiim.org/pdfa/ns/extension/"
NAMESPACE = "{http://www.aiim.org/pdfa/ns/schema#}namespaceURI"
PREDEFINED = "http://ns.adobe.com/", "http://purl.org/dc/", "http://www.aiim.org/pdfa/ns/id/"


def read_extensions(pdf: Pdf) -> bytes:
    """An `rdf:Description` of the extension schemas and their properties, or nothing."""
    packet = _packet(pdf)
    if packet is None:
        return b""
    declared = {each.text for each in packet.iter(NAMESPACE)}
    declared |= {each.get(NAMESPACE) for each in packet.iter(etree.Element)}
    # The converter writes the schemas that PDF/A predefines, even if a file describes them again.
    wanted = {uri for uri in declared if uri and not uri.startswith(PREDEFINED)} | {EXTENSION}
    descriptions = packet.findall(f".//{RDF}RDF/{RDF}Description")
    names = {key: uri for each in descriptions for key, uri in each.nsmap.items() if key}
    kept = etree.Element(f"{RDF}Description", {f"{RDF}about": ""}, nsmap=names)
    for description in descriptions:
        kept.extend(
            each for each in description.findall("*") if etree.QName(each).namespace in wanted
        )
        for key, value in description.items():
            if etree.QName(key).namespace in wanted:
                etree.SubElement(kept, key).text = value
    return etree.tostring(kept) if len(kept) else b""


def add_extensions(pdf: Pdf, extensions: bytes) -> None:
    packet = pdf.Root.Metadata.read_bytes()
    pdf.Root.Metadata.write(packet.replace(b"</rdf:RDF>", extensions + b"</rdf:RDF>"))


def _packet(pdf: Pdf) -> etree._Element | None:
    metadata = pdf.Root.get(Name.Metadata)
    if not isinstance(metadata, Stream):
        return None
    try:
        return etree.fromstring(metadata.read_bytes(), etree.XMLParser(resolve_entities=False))
    except (etree.XMLSyntaxError, PdfError):
        return None
