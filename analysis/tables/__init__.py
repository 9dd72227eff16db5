"""Tables. `finder` finds them on a page, `joining` joins pages, and `files` writes them."""

from analysis.tables.model import Cell, Table

__all__ = ["Cell", "Table"]
