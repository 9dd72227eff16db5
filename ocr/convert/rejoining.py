"""Join the words that LibreOffice broke at the end of a line, as it does in a narrow table cell."""

from collections import defaultdict
from collections.abc import Container

import regex

from ocr.page import Page, Word

MAX_PIECES = 12
# In these scripts a whole sentence stands between two spaces, and a line may end anywhere.
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def vocabulary(text: str) -> list[str]:
    return sorted(
        word for word in set(text.replace("\xad", "").split()) if not UNSPACED.search(word)
    )


def rejoin_words(page: Page, source_words: Container[str]) -> None:
    """A joined word keeps the box of its first piece."""
    regions: dict[int, list[Word]] = defaultdict(list)
    for word in page.words:
        if word.region >= 0:
            regions[word.region].append(word)
    for words in regions.values():
        for start in range(len(words) - 1):
            stop = _end_of_word(words, start, source_words) if words[start].text else start
            for piece in words[start + 1 : stop]:
                words[start].text, piece.text = words[start].text + piece.text, ""
    for line in page.lines:
        line.words = [word for word in line.words if word.text]
    page.lines = [line for line in page.lines if line.words]


def _end_of_word(words: list[Word], start: int, source_words: Container[str]) -> int:
    """Pieces on successive lines are one word if the source has it, and does not have them all."""
    end, text, are_all_words = start + 1, words[start].text, words[start].text in source_words
    for index in range(start + 1, min(start + MAX_PIECES, len(words))):
        if words[index].box.centre[1] < words[index - 1].box.bottom:
            break
        text += words[index].text
        are_all_words &= words[index].text in source_words
        if text in source_words and not are_all_words:
            end = index + 1
    return end
