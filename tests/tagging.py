"""Make tagged PDFs from a nested description of their structure."""

import io
from typing import NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Name

HEIGHT = 842


class Text(NamedTuple):
    text: str
    x: float
    y: float  # from the top
    page: int = 0
    size: float = 10
    bold: bool = False


class Tag:
    def __init__(self, role, *children, **attributes):
        self.role, self.children, self.attributes = role, children, attributes


def tagged(*elements, artifacts=(), untagged=(), pages=1, role_map=None):
    """The texts are drawn in the reverse of their order, so that only the tags can give it."""
    pdf = pikepdf.new()
    fonts = {
        key: Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name(name))
        for key, name in (("F", "/Helvetica"), ("B", "/Helvetica-Bold"))
    }
    sheets = [pdf.add_blank_page(page_size=(595, HEIGHT)).obj for _ in range(pages)]
    contents, owners = [[] for _ in sheets], [[] for _ in sheets]

    def draw(text, opening="", closing=""):
        font = f"/{'B' if text.bold else 'F'} {text.size} Tf"
        shown = f"BT {font} {text.x} {HEIGHT - text.y} Td ({text.text}) Tj ET"
        contents[text.page].insert(0, f"{opening} {shown} {closing}")

    def build(tag, parent):
        element = pdf.make_indirect(Dictionary(S=Name(f"/{tag.role}"), P=parent, K=[]))
        element.A = Dictionary(O=Name.Table, **tag.attributes)
        for child in tag.children:
            if isinstance(child, Tag):
                element.K.append(build(child, element))
                continue
            number = len(owners[child.page])
            owners[child.page].append(element)
            element.K.append(number)
            element.Pg = sheets[child.page]
            draw(child, f"/P <</MCID {number}>> BDC", "EMC")
        return element

    root = pdf.make_indirect(Dictionary(Type=Name.StructTreeRoot, RoleMap=role_map or {}))
    root.K = build(Tag("Document", *elements), root)
    for text in artifacts:
        draw(text, "/Artifact BMC", "EMC")
    for text in untagged:
        draw(text)
    numbers = []
    for number, sheet in enumerate(sheets):
        sheet.Contents = pdf.make_stream("\n".join(contents[number]).encode())
        sheet.Resources, sheet.StructParents = Dictionary(Font=Dictionary(**fonts)), number
        numbers += [number, Array(owners[number])]
    root.ParentTree = Dictionary(Nums=numbers)
    pdf.Root.StructTreeRoot = root
    pdf.save(file := io.BytesIO())
    return file.getvalue()


def table(rows, top=200, page=0, role="TD", step=80):
    """The rows of a table without spans."""
    return [
        Tag(
            "TR",
            *(
                Tag(role, *[Text(text, 60 + step * x, top + 16 * y, page)] * bool(text))
                for x, text in enumerate(row)
            ),
        )
        for y, row in enumerate(rows)
    ]
