"""Keep printed text from running as a formula in a spreadsheet."""

import re

FORMULA_STARTS = tuple("=+-@＝＋－＠")
# Without letters, a signed number cannot name a function or a cell.
_SIGNED_NUMBER = re.compile(r"[-+]\ ?[$€£¥₹]?\ ?[0-9.][0-9.,'’ ]*\ ?[%$€£¥₹]?")


def escape_formula(text: str) -> str:
    """For a CSV file, add a leading apostrophe if a spreadsheet could run the text as a formula."""
    could_run = text.startswith(FORMULA_STARTS) and text.strip("-") and text != "+"
    return f"'{text}" if could_run and not _SIGNED_NUMBER.fullmatch(text) else text
