"""Make up for what LibreOffice changes or drops when it opens a .docx or a .pptx file."""

import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from lxml import etree

from ocr.convert.detection import is_zip, open_zip

WORD_TEXT_PART = re.compile(r"word/(document|header|footer)\d*\.xml")
# The start of the tag that begins an unlocked DATE or TIME field, in either of its two forms.
DATE_FIELD = re.compile(
    rb"<w:fldSimple(?![^>]*w:fldLock)(?=[^>]*w:instr=.\s*(?:DATE|TIME)\b)"
    rb'|<w:fldChar(?![^>]*w:fldLock)(?=[^>]*"begin"(?:(?!<w:fldChar).){0,2000}?'
    rb"<w:instrText[^>]*>\s*(?:DATE|TIME)\b)",
    re.DOTALL,
)
TABLE_WITHOUT_PARAGRAPH = re.compile(rb"</w:tbl>\s*<(?:w:tbl|w:bookmark|!--)")
# An empty paragraph that is one point high.
TABLE_SEPARATOR = (
    '<w:p xmlns:w="{}"><w:pPr><w:spacing w:before="0" w:after="0" w:line="20" w:lineRule="exact"/>'
    "</w:pPr></w:p>"
)
# A run that is formatted as hidden, up to the start of its text.
HIDDEN_RUN = re.compile(rb"<w:vanish\s*/>(?:<w:(?!r[ >]|p[ >])[^>]*>)*</w:rPr><w:t[ >]")
THREADED_COMMENTS = re.compile(r"ppt/comments/modernComment[^/]*\.xml")


def copy_prepared(path: Path, target: Path) -> None:
    """Copy a file. In a .docx file, lock the automatic dates and keep the tables apart."""
    shutil.copyfile(path, target)
    if not is_zip(path):
        return
    with open_zip(path) as package, suppress(zipfile.BadZipFile, zlib.error, etree.LxmlError):
        changed = {}
        for name in filter(WORD_TEXT_PART.fullmatch, package.namelist()):
            part = package.read(name)
            # An unlocked date would show the day of the conversion.
            prepared = _with_tables_apart(DATE_FIELD.sub(rb'\g<0> w:fldLock="1"', part))
            if prepared != part:
                changed[name] = prepared
        if changed:
            with zipfile.ZipFile(copy_path := target.with_suffix(".zip"), "w") as copy:
                for name in package.namelist():
                    copy.writestr(name, changed.get(name) or package.read(name))
            copy_path.replace(target)


def missed_facts(path: Path) -> list[tuple[str, str]]:
    """What libreoffice.bas cannot note: Word's hidden text, and PowerPoint's threaded comments."""
    found: list[tuple[str, str]] = []
    if not is_zip(path):
        return found
    with open_zip(path) as package:
        for name in filter(WORD_TEXT_PART.fullmatch, package.namelist()):
            if HIDDEN_RUN.search(package.read(name)):
                found.append(("hidden", "text that is formatted as hidden"))
        authors = {}
        if "ppt/authors.xml" in package.namelist():
            listed = _parse(package.read("ppt/authors.xml"))
            authors = {author.get("id"): author.get("name", "") for author in listed}
        for name in filter(THREADED_COMMENTS.fullmatch, package.namelist()):
            for comment in _parse(package.read(name)).iter("{*}cm", "{*}reply"):
                lines = ("".join(p.itertext("{*}t")) for p in comment.iterfind("{*}txBody/{*}p"))
                author = authors.get(comment.get("authorId"), "")
                found.append(("comment", "\t".join(["", "", author, "\n".join(lines)])))
    return found


def _with_tables_apart(part: bytes) -> bytes:
    """LibreOffice joins tables that have no paragraph between them.

    That is right only for further rows in the same columns, as report generators write them.
    """
    if not TABLE_WITHOUT_PARAGRAPH.search(part):
        return part
    root = _parse(part)
    for table in list(root.iter("{*}tbl")):
        others = (e for e in table.itersiblings(etree.Element) if "bookmark" not in e.tag)
        following = next(others, None)
        if following is None or following.tag != table.tag:
            continue
        has_header = following.find("{*}tr/{*}trPr/{*}tblHeader") is not None
        if has_header or _columns(following) != _columns(table):
            table.addnext(_parse(TABLE_SEPARATOR.format(etree.QName(table).namespace).encode()))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")


def _columns(table: etree._Element) -> list[list[str]]:
    return [column.values() for column in table.iterfind("{*}tblGrid/{*}gridCol")]


def _parse(part: bytes) -> etree._Element:
    return etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))
