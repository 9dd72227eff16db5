"""Give a page the regions and the reading order of its tags, as far as they are sound.

Tags are often added by a program after the fact, and may then be nonsense. So each heading and each
table is checked against the page, and the order and the paragraphs are checked as a whole.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise, starmap

from ocr.page import Box, GridCell, Line, Page, Region, RegionKind, Word
from ocr.pdf import thresholds as th
from ocr.pdf.geometry import thickness
from ocr.pdf.tagged_cells import find_cells, is_in_cell
from ocr.pdf.tags import ARTIFACT, Element, StructureTree

INLINE = {"Span", "Link", "Reference", "Quote", "Em", "Strong", "Sub", "Annot", "NonStruct"}
INLINE |= {"Lbl", "LBody", "Code", "Formula", "Ruby", "RB", "RT", "RP", "Form", "BibEntry"}
NOTES = ("Note", "FENote")
# Elements that make one region of all the paragraphs in them.
CONTAINERS: dict[str, RegionKind] = {
    "LI": "item",
    "TOCI": "contents",
    "Caption": "caption",
    **dict.fromkeys(NOTES, "footnote"),
}
KINDS: dict[str, RegionKind] = {"P": "paragraph", "Preformatted": "code", **CONTAINERS}
_LABEL = re.compile(r"(?:[^\w\s{}]|o|\(?\w{1,4}[.)]|\d+(?:\.\d+)*\.?) ")  # a bullet or a number
_HEADING = re.compile(r"H([1-9])?")

Blocks = dict[Element, list[Word]]
Place = tuple[int, ...]  # sorts into reading order


def apply_tags(
    page: Page,
    tree: StructureTree,
    owners: list[Element | None],
    id_of: Callable[[Word], int],
    paths: Iterable[tuple[int, Box]],
) -> None:
    """Change a page that is already in the order of its geometry.

    `owners` has the element for each marked-content id, `id_of` gives a word's id, and `paths` are
    the id and the box of each path that the page draws.
    """
    owned: Blocks = defaultdict(list)
    artifacts: list[Word] = []
    untagged: list[Word] = []
    for word in page.words:
        number = id_of(word)
        owner = owners[number] if 0 <= number < len(owners) else None
        # What looks like a column of line numbers may be a table's.
        if word.turn or (word.region >= 0 and not (owner and is_in_cell(owner))):
            continue
        if owner:
            owned[owner].append(word)
        else:
            (artifacts if number == ARTIFACT else untagged).append(word)
    painted = ((owners[number], box) for number, box in paths if 0 <= number < len(owners))
    fills = {owner: box for owner, box in painted if owner and thickness(box) > th.MAX_RULE_WIDTH}
    cells = find_cells(tree, owned, fills)
    blocks = _blocks(owned, cells)
    missed = sum(word.drawn >= 0 for word in untagged)
    body = [own for block, own in blocks.items() if block not in cells and block.role not in NOTES]
    is_sound = missed <= th.MAX_UNTAGGED * len(page.words) and _keep_sentences_whole(body)
    is_in_order = is_sound and _run_forwards(body)
    _adopt(untagged, blocks)
    for element in sorted({*blocks, *cells}, key=lambda element: element.path):
        words = blocks.get(element, [])
        cell = cells.get(element)
        region = Region("cell", cell=cell) if cell else _type(tree, element, words)
        if is_sound or region.kind in ("cell", "heading", "title"):
            page.add_region(region, words)
    page.add_region(Region("artifact"), artifacts)
    if is_in_order:
        page.lines = _reordered(page, _places(page, _in_place(blocks, cells), cells))


def _blocks(owned: Blocks, cells: dict[Element, GridCell]) -> Blocks:
    """Gather the words by paragraph, item or cell, in the order of the tree."""
    blocks: Blocks = defaultdict(list)
    elements = sorted(owned, key=lambda element: element.path)
    for block, group in groupby(elements, lambda element: _block_of(element, cells)):
        run = list(group)
        # Browsers put loose text straight into a section, between its paragraphs.
        is_typed = (
            block in cells or block.role in (*KINDS, "Title") or _HEADING.fullmatch(block.role)
        )
        blocks[block if is_typed else run[0]] += (word for each in run for word in owned[each])
    # The number of a numbered heading is the label of the list item that holds the heading.
    for label, heading in pairwise(list(blocks)):
        if label.role == "LI" and _HEADING.fullmatch(heading.role) and label in heading.lineage():
            blocks[heading][:0] = blocks.pop(label)
    # Browsers tag a paragraph's number as a block inside it, which would be read after it.
    for label, block in pairwise(list(blocks)):
        is_number = len(blocks[label]) == 1 and _LABEL.match(blocks[label][0].text + " ")
        if is_number and block not in cells and block in label.lineage():
            blocks[block][:0] = blocks.pop(label)
    return dict(blocks)


def _block_of(element: Element, cells: dict[Element, GridCell]) -> Element:
    lineage = list(element.lineage())
    if cell := next((each for each in lineage if each in cells), None):
        return cell
    outer = [each for each in lineage if each.role not in INLINE] or lineage
    inner, *around = outer
    wraps = around and (around[0].role in CONTAINERS or _HEADING.fullmatch(around[0].role))
    return around[0] if wraps and inner.role in ("P", around[0].role) else inner


def _type(tree: StructureTree, block: Element, words: list[Word]) -> Region:
    roles = [each.role for each in block.lineage()]
    heading = _HEADING.fullmatch(block.role)
    if heading or block.role == "Title":
        is_sentence = words[-1].text[-1] in ".:" if words else False
        longest = th.MAX_HEADING_WORDS // (2 if is_sentence else 1)
        if len(words) > longest or not any(map(str.isalnum, Line(words).text)):
            return Region("paragraph")
        if not heading:
            return Region("title", 1)
        return Region("heading", int(heading[1] or max(roles.count("Sect"), 1)))
    if block.role == "LI":
        # Slides tag every paragraph as an item, and the rest of one on a new page has no label.
        labels = (each for each in tree.children(block, 0, 1) if each.role == "Lbl")
        has_label = any(each.first_page() == tree.page for each in labels)
        is_item = has_label or _LABEL.match(Line(words).text)
        return Region("item", max(roles.count("L"), 1)) if is_item else Region("paragraph")
    return Region(KINDS.get(block.role, "text"))


def _keep_sentences_whole(blocks: list[list[Word]]) -> bool:
    """Whether blocks seldom end inside a sentence, as they do where each line is tagged as one."""
    cut = sum(starmap(_continues, pairwise(blocks)))
    wraps = sum(b.box.top > a.box.centre[1] for words in blocks for a, b in pairwise(words))
    return cut < th.MIN_CUT_SENTENCES or cut <= th.MAX_CUT_SENTENCES * wraps


def _run_forwards(blocks: list[list[Word]]) -> bool:
    """Whether blocks go back up the page only to start the next column, or seldom and not far."""
    rises = [
        box.top - following.bottom
        for box, following in pairwise(Line(words).box for words in blocks)
        if following.bottom < box.top and following.left < box.centre[0]
    ]
    return len(rises) <= th.MAX_BACKWARD * len(blocks) and max(rises, default=0) < th.MAX_RISE


def _continues(words: list[Word], following: list[Word]) -> bool:
    first, last = following[0].text.rstrip(".,"), words[-1].text
    is_lower = len(first) > 1 and first.isalpha() and first.islower()
    return is_lower and len(words) >= th.MIN_PROSE_WORDS and last[-1] not in ".:;!?"


def _adopt(untagged: list[Word], blocks: Blocks) -> None:
    """Give a block the words that lie inside it without a tag, such as a form field's value."""
    if not untagged or len(untagged) * len(blocks) > th.MAX_ADOPTION_TESTS:
        return
    boxes = sorted(((Line(own).box, own) for own in blocks.values()), key=lambda b: b[0].area)
    for word in untagged:
        next((own for box, own in boxes if box.contains(word.box.centre)), []).append(word)


def _in_place(blocks: Blocks, cells: dict[Element, GridCell]) -> Blocks:
    """Leave out the blocks that are tagged after text right under them, as text boxes often are."""
    kept: Blocks = {}
    recent: deque[Box] = deque(maxlen=th.RECENT_BLOCKS)
    for block, words in blocks.items():
        if block not in cells and block.role not in NOTES:
            box = Line(words).box
            if any(box.bottom < each.top and box.x_overlap(each) > 0 for each in recent):
                continue
            recent.append(box)
        kept[block] = words
    return kept


def _places(page: Page, blocks: Blocks, cells: dict[Element, GridCell]) -> dict[int, Place]:
    """The place of each region. A row is read across, unless several of its cells wrap."""
    wrapping: dict[Element | None, int] = defaultdict(int)
    for block in cells.keys() & blocks.keys():
        words = blocks[block]
        wrapping[block.parent] += Line(words).box.height > 2 * max(word.size for word in words)
    places = {}
    for block, words in blocks.items():
        is_across = block in cells and wrapping[block.parent] < 2
        is_note = page.region_of(words[0]).kind == "footnote"
        places[words[0].region] = (is_note, *(block.path[:-1] if is_across else block.path))
    return places


def _reordered(page: Page, places: dict[int, Place]) -> list[Line]:
    """Sort the parts of the lines by their places. Parts of a line that stay together rejoin."""
    parts = sorted(_placed_parts(page, places), key=lambda part: part[0])
    lines = groupby(parts, lambda part: part[1])
    return [Line([word for _, _, words in group for word in words]) for _, group in lines]


def _placed_parts(page: Page, places: dict[int, Place]) -> Iterator[tuple[Place, int, list[Word]]]:
    """A part without a tag goes with the tagged text on its line, or else with that before it."""
    place: Place = ()
    tagged = [
        [places[word.region] for word in line.words if word.region in places] for line in page.lines
    ]
    last = max((number for number, own in enumerate(tagged) if own), default=0)
    for number, (line, own) in enumerate(zip(page.lines, tagged, strict=True)):
        place = own[0] if own else place if number < last else max(places.values(), default=())
        for region, words in groupby(line.words, lambda word: word.region):
            place = places.get(region, place)
            yield place, number, list(words)
