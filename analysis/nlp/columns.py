"""NLPipe's tables of tokens: their columns and their one-letter tags."""

import csv
import io
from collections.abc import Iterable, Sequence

PARSE_COLUMNS = (
    "doc_id", "sentence", "token_id", "offset", "token", "lemma",
    "POS", "pos1", "NER", "relation", "parent",
)  # fmt: skip
OTHER = "O"  # both the letter of any other tag, and the label of a token outside every entity


def _letters(**tags: str) -> dict[str, str]:
    return {tag: letter for letter, listed in tags.items() for tag in listed.split()}


PENN_LETTERS = _letters(
    N="NN NNS FW",
    R="NNP NNPS",
    V="MD VB VBD VBG VBN VBP VBZ",
    G="JJ JJR JJS WRB",
    A="RB RBR RBS",
    D="DT PDT WDT",
    P="IN",
    C="LS",
)
# For languages with other tag sets, chosen so that a word gets the letter that it would in English.
UNIVERSAL_LETTERS = _letters(
    N="NOUN", R="PROPN", V="VERB AUX", G="ADJ", A="ADV", D="DET", P="ADP SCONJ"
)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(header)
    writer.writerows(rows)
    return table.getvalue()
