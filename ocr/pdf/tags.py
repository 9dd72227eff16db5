"""Read the structure tree of a tagged PDF (ISO 32000, section 14.7), one page at a time.

The tree is entered from below: the parent tree gives the element that owns each marked part of a
page, and only those elements and their ancestors are read. So a page costs the same in any file.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat

import pikepdf
from msgspec import Struct
from pikepdf import Array, Dictionary, Name, NumberTree, Object
from pypdfium2 import raw

from ocr.pdf import calls

MAX_DEPTH = 100  # of the tree, which also ends a loop of parents
MAX_ALIASES = 8  # steps through the role map from a custom type to a standard one
MAX_SPAN = 1000  # rows or columns of one cell
ARTIFACT = -2  # stands for a marked-content id where the text is marked as not being content
# Word processors name these types after their styles, and map them to P, which says less.
STYLES = {"Title": "Title", "Footnote": "Note", "Caption": "Caption", "caption": "Caption"}
STYLES |= dict.fromkeys(["Preformatted Text", "HTML Preformatted", "Source Code"], "Preformatted")

ObjectId = tuple[int, int]


class Element(Struct, eq=False):
    role: str  # its standard type, such as "H1" or "TD"
    parent: Element | None
    path: tuple[int, ...]  # its index among its siblings, after those of its ancestors
    source: Object

    def lineage(self) -> Iterator[Element]:
        """The element itself, and then its ancestors."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    @property
    def is_childless(self) -> bool:
        kids = self.source.get("/K")
        return kids is None or (isinstance(kids, Array) and not len(kids))

    def first_page(self) -> ObjectId | None:
        """The page on which its content starts, if it or one of its first descendants says so."""
        source = self.source
        for _ in range(MAX_DEPTH):
            if isinstance(page := source.get("/Pg"), Dictionary):
                return page.objgen
            source = next(_dictionaries(source.get("/K")), Dictionary())
        return None

    def span(self, name: str) -> int:
        """The table attribute /RowSpan or /ColSpan."""
        values: list[object] = [each.get(name) for each in _dictionaries(self.source.get("/A"))]
        spans = [value for value in values if isinstance(value, int)]
        return min(max([1, *spans]), MAX_SPAN)


class StructureTree:
    def __init__(self, root: Object) -> None:
        self._parents = NumberTree(root.ParentTree)
        self._aliases = next(_dictionaries(root.get("/RoleMap")), Dictionary())
        self._indexes: dict[ObjectId, dict[ObjectId, int]] = {}  # of each parent's children
        self._elements: dict[ObjectId, Element | None] = {}  # those of the current page
        self.page: ObjectId | None = None  # the one that `owners` was last asked about

    @classmethod
    def of(cls, pdf: pikepdf.Pdf) -> StructureTree | None:
        root = pdf.Root.get("/StructTreeRoot")
        if not isinstance(root, Dictionary) or not isinstance(root.get("/ParentTree"), Dictionary):
            return None
        root.ParentTree = pdf.make_indirect(root.ParentTree)
        return cls(root)

    def owners(self, page: Object) -> list[Element | None]:
        """The element that owns each of a page's marked-content ids."""
        self._elements, self.page = {}, page.objgen
        key = page.get("/StructParents")
        try:
            owners = self._parents.get(key) if isinstance(key, int) else None
        except pikepdf.PdfError:
            return []
        return [self._element(each, 0) for each in owners] if isinstance(owners, Array) else []

    def children(self, parent: Element, start: int = 0, stop: int | None = None) -> list[Element]:
        """Those among the children in this range that are elements, and not content."""
        kids = _as_array(parent.source.get("/K"))
        found = (self._element(kids[index], 0) for index in range(len(kids))[start:stop])
        return [child for child in found if child and child.parent is parent]

    def _element(self, source: object, depth: int) -> Element | None:
        if not isinstance(source, Dictionary) or not source.is_indirect or depth > MAX_DEPTH:
            return None
        key = source.objgen
        if key not in self._elements:
            self._elements[key] = self._read(source, depth)
        return self._elements[key]

    def _read(self, source: Object, depth: int) -> Element | None:
        name, above = source.get("/S"), source.get("/P")
        if not isinstance(name, Name) or not isinstance(above, Dictionary):
            return None
        parent = self._element(above, depth + 1)
        if above.objgen not in self._indexes:
            kids = enumerate(_as_array(above.get("/K")))
            self._indexes[above.objgen] = {k.objgen: n for n, k in kids if isinstance(k, Object)}
        index = self._indexes[above.objgen].get(source.objgen)
        if index is None or (parent is None and "/S" in above):
            return None
        return Element(self._role(name), parent, (*(parent.path if parent else ()), index), source)

    def _role(self, name: Name) -> str:
        for _ in range(MAX_ALIASES):
            alias = self._aliases.get(name)
            if not isinstance(alias, Name) or alias == name or _text(name) in STYLES:
                break
            name = alias
        return STYLES.get(_text(name), _text(name))


def content_ids(objects: list[calls.Handle]) -> dict[calls.Handle, int]:
    """The marked-content id of each text object that has one, or `ARTIFACT`.

    Ids inside a Form XObject are counted apart from the page's, so its texts take the form's own.
    """
    ids = {}
    for handle, kind in zip(objects, map(calls.object_type, objects), strict=True):
        if kind not in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_FORM):
            continue
        if (number := calls.object_mcid(handle)) >= 0:
            ids.update(dict.fromkeys(_texts(handle), number))
        elif "Artifact" in calls.mark_names(handle):
            ids.update(dict.fromkeys(_texts(handle), ARTIFACT))
    return ids


def _texts(handle: calls.Handle) -> Iterator[calls.Handle]:
    if calls.object_type(handle) != raw.FPDF_PAGEOBJ_FORM:
        yield handle
        return
    for inner in map(calls.form_object, repeat(handle), range(calls.form_object_count(handle))):
        yield from _texts(inner)


def append_pages(target: pikepdf.Pdf, source: pikepdf.Pdf) -> None:
    """Add the pages of `source` with their tags. It must stay open until `target` is saved."""
    first = len(target.pages)
    target.add_pages_from(source)
    pages = [page.obj for page in target.pages[first:]]
    keys = [page.get("/StructParents") for page in pages]
    for page in (page for page in pages if "/StructParents" in page):
        del page.StructParents  # it would lead into another file's tree
    if StructureTree.of(source) is None:
        return
    if "/StructTreeRoot" not in target.Root:
        empty = Dictionary(Type=Name.StructTreeRoot, K=[], RoleMap={}, ParentTreeNextKey=0)
        target.Root.StructTreeRoot = target.make_indirect(empty)
        target.Root.StructTreeRoot.ParentTree = NumberTree.new(target).obj
    root = target.Root.StructTreeRoot
    copied = target.copy_foreign(source.make_indirect(source.Root.StructTreeRoot))
    for element in _dictionaries(copied.get("/K")):
        element.P = root
        root.K.append(element)
    for aliases in _dictionaries(copied.get("/RoleMap")):
        root.RoleMap = Dictionary({**aliases, **root.RoleMap})
    old, new = NumberTree(copied.ParentTree), NumberTree(root.ParentTree)
    for page, key in zip(pages, keys, strict=True):
        if isinstance(key, int) and key in old:
            page.StructParents = root.ParentTreeNextKey
            new[int(page.StructParents)] = old[key]
            root.ParentTreeNextKey += 1


def _text(name: Object) -> str:
    return bytes(name)[1:].decode("latin-1")


def _as_array(value: object) -> Array | list[object]:
    """Many entries may hold either an array or its only member."""
    return value if isinstance(value, Array) else [value]


def _dictionaries(value: object) -> Iterator[Object]:
    return (each for each in _as_array(value) if isinstance(each, Dictionary))
