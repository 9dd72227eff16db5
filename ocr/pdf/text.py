"""Sort a page's own text into its body, its watermarks, old OCR, and what a viewer hides."""

import math
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from ocr.page import Box
from ocr.pdf import calls, drawings, visibility, words
from ocr.pdf import thresholds as th
from ocr.pdf.content import PageContent
from ocr.pdf.glyphs import Characters, TextItem
from ocr.pdf.watermarks import find_watermarks
from ocr.pdf.words import ItemIndex


class PageText:
    def __init__(self, content: PageContent) -> None:
        self._content = content
        self.characters = Characters(content.page, content.dictionary.spell_glyph)
        self._items = self.characters.items()
        cropped = words.not_on_page(self._items, content.view)
        # The words of which a viewer shows only part, or nothing.
        self._concealed = [item.text for item in cropped if not item.style.invisible]
        if places := set(filter(self._is_cropped, _places(cropped))):
            self.characters.omit(places)
            self._items = self.characters.items()
        self._old_texts = self._find_old_layer()
        self._sort()
        self._redacted = self._find_redactions()
        layer = ItemIndex(self.old_layer, content.view)
        self._omit(_places(item for box in self._redacted for item in layer.crossing(box)))
        self._omit_concealed()
        self._restore_double_f()
        strokes = drawings.strokes(content.objects.paths) + content.annotations.strikes
        self._painted.mark_struck(strokes)
        self.watermarks = find_watermarks(self._painted)
        self.body = self._painted.items
        apart = set(self.watermarks)
        if any(style.font.is_barcode for style in self._painted.styles):
            apart.update(item for item in self.body if item.style.font.is_barcode)
        if apart:
            self.body = [item for item in self.body if item not in apart]

    def hides_more_than(self, shown: Iterable[str]) -> bool:
        """Whether the page hides any text. What only repeats the words shown does not count."""
        known = "".join(shown) if self._concealed else ""
        is_new = (text not in known and any(map(str.isalnum, text)) for text in self._concealed)
        return bool(self._redacted) or any(is_new)

    def _is_cropped(self, place: int) -> bool:
        ink, view = self.characters.ink_box(place), self._content.view
        return not (ink and view.box.contains(view.matrix.box(*ink).centre))

    def _sort(self) -> None:
        old, painted = self._old_texts, self._items
        self.old_layer = [item for item in painted if item.style.handle in old] if old else []
        if old:
            painted = [item for item in painted if item.style.handle not in old]
        self._painted = ItemIndex(painted, self._content.view)

    def _omit(self, places: set[int]) -> None:
        if places:
            self.characters.omit(places)
            self._items = self.characters.items()
            self._sort()

    def _find_old_layer(self) -> set[calls.Handle]:
        """The text objects that earlier OCR has left over or under a picture of their words."""
        content, items = self._content, self._items
        clear = [item for item in items if item.style.invisible or not item.style.colour[3]]
        handles = {item.style.handle for item in clear}
        if items and content.is_covered:
            return handles | self._unseen_under_scan()
        if clear and len(clear) < len(items):
            known = {item.style.font_handle for item in items if item.style.handle not in handles}
            boxes = [words.box_of(item, content.view) for item in clear]
            if 2 * content.renderer.count_inked(boxes, known) < len(clear):
                return set()
        return handles

    def _unseen_under_scan(self) -> set[calls.Handle]:
        """Some OCR programs draw the scan over their text."""
        objects = self._content.objects
        painted = {item.style.handle for item in self._items if not item.style.invisible}
        largest = max(objects.images, key=lambda image: image.box.area)
        under = objects.texts[: largest.texts_before]
        is_unseen = not painted.isdisjoint(under) and not self._content.renderer.shows(under)
        return set(under) if is_unseen else set()

    def _find_redactions(self) -> list[Box]:
        """The boxes that are drawn over the print of a scan, which the file then still holds."""
        content = self._content
        if not content.is_covered:
            return []
        covers = [path.box for path, _ in visibility.opaque(content.objects.paths)]
        covers += content.annotations.drawn
        return content.renderer.erased(covers) if covers else []

    def _omit_concealed(self) -> None:
        index = self._painted
        hidden, banded = visibility.hidden_characters(
            self._content, self.characters, index, self._old_texts
        )
        for item in find_watermarks(index) if hidden else ():
            # A watermark is still legible where parts of it pass behind the page's content.
            if not hidden.issuperset(own := _places([item])):
                hidden -= own
        self._concealed += [t.text for t in index.items if hidden and hidden & _places([t])]
        self._omit(hidden)
        if banded:
            self._join_bands(banded)

    def _restore_double_f(self) -> None:
        """Where each glyph is drawn by itself, PDFium takes a second italic f for a repeat."""
        characters, objects = self.characters, self._content.objects
        for item in self._painted.items:
            if item.text[-1] != "f" or not item.style.font.italic or item.style.direction:
                continue
            own = characters.owner(item.stop - 1)
            following = objects.text_after(own)
            listed = map(characters.owner, range(item.stop, item.stop + 3))
            if following is None or following in listed:
                continue
            first, second = Box(*calls.bounds(own)), Box(*calls.bounds(following))
            shift = (second.left - first.left) / first.width
            is_alike = math.isclose(first.area, second.area, rel_tol=0.01)
            if is_alike and th.MIN_DOUBLED_SHIFT < shift < 1:
                item.text += "f"
                item.end += shift * first.width

    def _join_bands(self, banded: set[calls.Handle]) -> None:
        """Merge the rows that a printer driver drew in bands, each with some of the characters."""
        rows, others = defaultdict(list), []
        for item in self._items:
            style = item.style
            if style.handle in banded and style.baseline is not None:
                rows[style.direction, round(style.baseline), style.font_handle].append(item)
            else:
                others.append(item)
        joined = (item for row in rows.values() for item in self.characters.by_position(row))
        self._items = sorted([*others, *joined], key=attrgetter("first"))
        self._sort()


def _places(items: Iterable[TextItem]) -> set[int]:
    return {place for item in items for place in range(item.first, item.stop)}
