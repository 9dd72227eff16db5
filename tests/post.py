"""Generate e-mail, archives and Office files."""

import io
import struct
import zipfile
import zlib
from email.message import EmailMessage
from html import escape

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
FREE, END_OF_CHAIN, SECTOR, MINI_SECTOR = 0xFFFFFFFF, 0xFFFFFFFE, 512, 64


def mail(body="See the attachments.", attachments=(), subject="Post", subtype="plain"):
    """Each attachment is a name, and its bytes or a message."""
    message = EmailMessage()
    message["From"], message["To"] = "Zoë <zoe@example.org>", "post@example.org"
    message["Subject"] = subject
    message.set_content(body, subtype=subtype)
    for name, content in attachments:
        kind = {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(content, filename=name, **kind if type(content) is bytes else {})
    return message


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return buffer.getvalue()


def locked_archive(name, content, password):
    """A ZIP file with one entry in the traditional encryption, which Python cannot write."""
    keys = [0x12345678, 0x23456789, 0x34567890]

    def crc(key, byte):
        return zlib.crc32(bytes([byte]), key ^ FREE) ^ FREE

    def encrypted(byte):
        masked = byte ^ ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 255
        keys[0] = crc(keys[0], byte)
        keys[1] = ((keys[1] + (keys[0] & 255)) * 134775813 + 1) & FREE
        keys[2] = crc(keys[2], keys[1] >> 24)
        return masked

    checksum, secret = zlib.crc32(content), password.encode()
    data = bytes(map(encrypted, secret + bytes(11) + bytes([checksum >> 24]) + content))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        packed.writestr(entry := zipfile.ZipInfo(name), data[len(secret) :])
        entry.flag_bits, entry.CRC, entry.file_size = 1, checksum, len(content)
    return buffer.getvalue()


def paragraph(text, style="", new_page=False):
    properties = (
        f'<w:pStyle w:val="{style}"/>' if style else ""
    ) + new_page * "<w:pageBreakBefore/>"
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def table(rows, column_twips=2000):
    """A table without any lines."""
    grid = f'<w:gridCol w:w="{column_twips}"/>' * len(rows[0])
    cells = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in rows)
    return (
        '<w:tbl><w:tblPr><w:tblLayout w:type="fixed"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    )


def word_file(*blocks):
    """A .docx whose styles Heading1 and Heading2 look like its other text."""

    def relation(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="r1" Type="{RELATION}/{kind}" Target="{target}"/></Relationships>'
        )

    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="Heading{n}"><w:name w:val="heading {n}"/>'
        f'<w:pPr><w:outlineLvl w:val="{n - 1}"/></w:pPr></w:style>'
        for n in (1, 2)
    )
    body = f"<w:body>{''.join(blocks)}</w:body>"
    return archive(
        {
            "[Content_Types].xml": (
                '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
                '<Default Extension="rels" '
                'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
                '<Override PartName="/word/document.xml" ContentType="application/'
                'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
            ),
            "_rels/.rels": relation("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": relation("styles", "styles.xml"),
            "word/styles.xml": f'<w:styles xmlns:w="{WORD}">{styles}</w:styles>',
            "word/document.xml": f'<w:document xmlns:w="{WORD}">{body}</w:document>',
        }
    )


def compound_file(tree):
    """An OLE file of small streams. A dictionary in the tree is a storage."""
    entries, small, small_table = [], b"", []

    def add(name, content, kind):
        nonlocal small
        entries.append(entry := [name, kind, FREE, FREE, END_OF_CHAIN, 0])
        if isinstance(content, dict):
            link = entry, 3
            for child, value in content.items():
                link[0][link[1]], link = len(entries), None
                link = add(child, value, 1 if isinstance(value, dict) else 2), 2
        elif content:
            entry[4:] = len(small_table), len(content)
            small += content + bytes(-len(content) % MINI_SECTOR)
            small_table.extend([*range(entry[4] + 1, len(small) // MINI_SECTOR), END_OF_CHAIN])
        return entry

    sectors, table = b"", [0xFFFFFFFD]  # the first sector holds this table

    def store(data):
        nonlocal sectors
        sectors += data + bytes(-len(data) % SECTOR)
        start = len(table)
        table.extend([*range(start + 1, len(sectors) // SECTOR + 1), END_OF_CHAIN])
        return start

    root = add("Root Entry", tree, 5)
    root[4:] = store(small), len(small)
    small_start = store(struct.pack(f"<{len(small_table)}I", *small_table))
    small_count = len(table) - small_start
    rows = (
        struct.pack(
            "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, *rest
        )
        for name, kind, *rest in entries
    )
    places = 1, store(b"".join(rows)), 0, 4096, small_start, small_count, END_OF_CHAIN, 0, 0
    header = struct.pack(
        "<8s16x5H10x9I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, *places
    )
    allocation = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(SECTOR, b"\xff") + allocation.ljust(SECTOR, b"\xff") + sectors
