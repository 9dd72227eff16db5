"""Score recognised text against truth: word F1 and character error rate."""

import json
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import lxml.html
from rapidfuzz.distance import Levenshtein

IMAGE_SUFFIXES = {".jpeg", ".jpg", ".png", ".tif", ".tiff"}
# Plain text, ALTO or PAGE, SROIE's boxes, FUNSD's annotations, hOCR. The last three have no order.
TRUTH_SUFFIXES = (".txt", ".unlv.txt", ".xml", ".csv", ".json", ".hocr")
DOUBTFUL_UNDER = 0.8  # the confidence under which the viewer marks a word
IN_READING_ORDER = {".txt", ".xml"}
# Transcribers differ on these, and a reader would not mind.
PLAIN_FORMS = {"'": "‘’‚‛‹›`´′", '"': "“”„‟«»″", "-": "‐‒–—―−¬⸗"}
TO_PLAIN = {ord(mark): plain for plain, marks in PLAIN_FORMS.items() for mark in marks}
# PDFium gives one of the last two characters for a hyphen and its line break.
BROKEN_WORD = re.compile(r"(?<=[^\W\d_])([-‐¬⸗\xad] *[\r\n]\s*|[\x02\ufffe])(?=[^\W\d_])")
DIGIT = re.compile(r"\d")


class Score(NamedTuple):
    right: int = 0
    found: int = 0
    expected: int = 0
    edits: int = 0
    characters: int = 0
    right_numbers: int = 0
    numbers: int = 0  # words of the truth that have a digit

    @property
    def f1(self):
        return 2 * self.right / max(self.found + self.expected, 1)

    def __str__(self):
        errors = (
            f", character error rate {self.edits / self.characters:.4f}" if self.characters else ""
        )
        return f"word F1 {self.f1:.4f}{errors}"


def pages_with_truth(folder: Path, pattern: str = "*") -> dict[Path, Path]:
    """Each image in the folder that has a truth file of the same stem, with that file."""
    return {
        image: truth
        for image in sorted(folder.glob(pattern))
        if image.suffix.lower() in IMAGE_SUFFIXES and (truth := truth_file(image))
    }


def truth_file(document: Path) -> Path | None:
    """The file beside the document that has its text. Some hold labels of another kind."""
    paths = (document.with_suffix(suffix) for suffix in TRUTH_SUFFIXES)
    return next((path for path in paths if path.exists() and _read_truth(path).strip()), None)


def silent_share(truth_file: Path, lines_file: Path) -> float:
    """Of the recognised words with a digit, the share that are wrong and yet not doubtful."""

    def squeezed(text):
        return _plain(text, truth_file.suffix).casefold().replace(" ", "")

    truth = squeezed(_read_truth(truth_file))
    pages = json.loads(lines_file.read_bytes())["pages"]
    words = (word for page in pages for line in page["lines"] for word in line["words"])
    numbers = [word for word in words if DIGIT.search(word["text"])]
    confident = (word["text"] for word in numbers if word["confidence"] >= DOUBTFUL_UNDER)
    wrong = sum(part not in truth for text in confident for part in _words(squeezed(text)))
    return wrong / max(len(numbers), 1)


def score_pages(truths: Iterable[Path], texts: Iterable[str]) -> Score:
    """One score over all the words of all the pages."""
    scores = [score_page(truth, text) for truth, text in zip(truths, texts, strict=True)]
    return Score(*map(sum, zip(*scores, strict=True)))


def score_page(truth_file: Path, text: str) -> Score:
    truth, text = (_plain(each, truth_file.suffix) for each in (_read_truth(truth_file), text))
    expected, found = _words(truth), _words(text)
    score = Score((expected & found).total(), found.total(), expected.total())
    numbers = Counter({word: count for word, count in expected.items() if DIGIT.search(word)})
    score = score._replace(right_numbers=(numbers & found).total(), numbers=numbers.total())
    if truth_file.suffix not in IN_READING_ORDER:
        return score
    return score._replace(edits=Levenshtein.distance(truth, text), characters=len(truth))


def _read_truth(path):
    if path.suffix == ".xml":
        return "\n".join(_xml_lines(ElementTree.parse(path).getroot()))
    if path.suffix == ".hocr":
        return " ".join(
            word.text_content() for word in lxml.html.parse(path).getroot().find_class("ocrx_word")
        )
    if path.name.endswith(".unlv.txt"):  # a tilde stands for what could not be typed
        return path.read_text(encoding="latin-1").replace("~", "")
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".csv":
        return re.sub(r"(?m)^(-?\d+,){8}", "", text)
    if path.suffix == ".json":
        return " ".join(
            word["text"] for part in json.loads(text).get("form", []) for word in part["words"]
        )
    return text


def _xml_lines(root):
    for line in root.iterfind(".//{*}TextLine"):
        alto = " ".join(word.get("CONTENT") for word in line.iterfind("{*}String"))
        hyphen = "-" * len(line.findall("{*}HYP"))
        yield alto + hyphen or line.findtext("{*}TextEquiv/{*}Unicode", "")


def _plain(text, truth_suffix):
    text = re.sub("[\x02\ufffe]", "-\n", BROKEN_WORD.sub("", text))
    text = unicodedata.normalize("NFKC", text.translate(TO_PLAIN).replace("\xad", ""))
    if truth_suffix == ".csv":  # SROIE is transcribed in capitals
        text = text.upper()
    if truth_suffix == ".json":  # FUNSD splits most dates and numbers into parts
        text = text.replace("/", " ").replace("-", " ")
    return " ".join(text.split())


def _words(text):
    """How often each word occurs, whatever punctuation is around it."""
    marks = "".join(c for c in set(text) if unicodedata.category(c).startswith("P"))
    return Counter(filter(None, (word.strip(marks + string.punctuation) for word in text.split())))
