"""The text of an Office file that its pages do not show: notes, comments and overflowing boxes."""

import re
import unicodedata
from contextlib import closing
from pathlib import Path

import pypdfium2

from ocr.convert.content import Block, Paragraph, Run, Style

MAX_QUOTE_LENGTH = 60  # of the text that a comment is about
FIRST_LETTERS, LAST_LETTERS = 8, 40  # how many are sought, of a box's start and of each line's end
# What Excel writes before a threaded comment, for programs that know only notes.
THREAD_NOTICE = re.compile(r"\A\[[^\]]*\].*?linkid=870924\s*", re.DOTALL)


def blocks(facts: list[tuple[str, str]], pdf: Path) -> list[Block]:
    """`facts` are those of libreoffice.bas, and `pdf` is what it exported."""

    def noted(kind: str) -> list[str]:
        return [value for key, value in facts if key == kind]

    notes = (value.partition(" ") for value in noted("notes"))
    sections = {
        "Speaker notes": [_entry(f"Slide {n}", text) for n, _, text in notes if text.strip()],
        "Comments": list(map(comment, noted("comment"))),
        "Text that does not fit its box": [_entry("", t) for t in _overflowing(noted("box"), pdf)],
    }
    result: list[Block] = []
    for heading, entries in sections.items():
        if entries:
            result += [Paragraph([Run(heading)], "heading", 1), *entries]
    return result


def comment(fact: str) -> Paragraph:
    place, quote, author, text = fact.split("\t", 3)
    quote = " ".join(quote.split())
    if len(quote) > MAX_QUOTE_LENGTH:
        quote = f"{quote[:MAX_QUOTE_LENGTH]}…"
    subject = ", ".join(filter(None, [place, quote and f"“{quote}”"]))
    label = " ".join(
        filter(None, ["Comment", author and f"by {author}", subject and f"on {subject}"])
    )
    return _entry(label, THREAD_NOTICE.sub("", text))


def _entry(label: str, text: str) -> Paragraph:
    runs = [Run(f"{label}: ", Style(bold=True))] if label else []
    return Paragraph([*runs, Run("\n".join(text.strip().splitlines()))])


def _overflowing(boxes: list[str], pdf: Path) -> list[str]:
    """The texts whose start is on a page and whose end is on none.

    A text of which nothing is found is in a script that extracts in another order, or in a header
    that no page uses.
    """
    if not boxes:
        return []
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        shown = _letters("".join(page.get_textpage().get_text_bounded() for page in document))

    def overflows(text: str) -> bool:
        # Line by line, since the page has a list's numbers between them.
        lines = list(filter(None, map(_letters, re.split(r"[\t\v]", text))))
        starts = bool(lines) and lines[0][:FIRST_LETTERS] in shown
        return starts and not all(line[-LAST_LETTERS:] in shown for line in lines)

    return list(filter(overflows, dict.fromkeys(boxes)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
