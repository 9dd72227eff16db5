"""The boxes of a form, each with a small label over its value, are read one at a time."""

from collections.abc import Iterator

from ocr.order.pieces import Piece, Row

SMALLER = 0.88  # as a label is than what is filled in under it
MOST_LABEL_WORDS = 6


def labels_with_values(rows: list[Row], unit: float) -> Iterator[Row]:
    """The rows, but each label in a row of them is followed at once by the value under it."""
    index = 0
    while index < len(rows):
        labels, *following = rows[index : index + 3]
        values = _values(labels, following, unit) if len(labels) > 1 and following else {}
        if values:
            for label in labels:
                yield from ([label], [values[label]]) if label in values else ([label],)
        else:
            yield labels
        index += 2 if values else 1


def _values(labels: Row, following: list[Row], unit: float) -> dict[Piece, Piece]:
    row, *rest = following
    size = min(piece.words[0].size for piece in row)
    if not all(_is_label(label, size) for label in labels):
        return {}
    if rest and len(rest[0]) > 1 and not all(_is_label(piece, size) for piece in rest[0]):
        return {}  # a table's small header, with several rows under it
    values = {
        label: value
        for label in labels
        for value in row
        if abs(value.left - label.left) < unit and value.top - label.bottom < unit
    }
    return values if len(values) == len(row) > 1 else {}


def _is_label(piece: Piece, value_size: float) -> bool:
    is_small = piece.words[0].size < SMALLER * value_size
    return is_small and 0 < piece.word_count() <= MOST_LABEL_WORDS
