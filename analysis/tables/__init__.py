"""Find the tables on a page, and join those that run over several pages."""

from analysis.tables.finder import find_tables
from analysis.tables.joining import JoinedTable, join_tables
from analysis.tables.model import Cell, Table

__all__ = ["Cell", "JoinedTable", "Table", "find_tables", "join_tables"]
