"""Make up the text of lines: prose, labels, names, amounts, dates and codes."""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path

from ocr.scan.recognisers.convnet import CHARACTERS

WORD_LISTS = {
    "dict/french": "utf-8",
    "dict/ngerman": "utf-8",
    "dict/spanish": "utf-8",
    "dict/italian": "utf-8",
    "dict/portuguese": "utf-8",
    "dict/dutch": "utf-8",
    "dict/polish": "utf-8",
    "dict/swedish": "latin-1",
    "hunspell/cs_CZ.dic": "utf-8",
    "hunspell/hu_HU.dic": "utf-8",
    "hunspell/tr_TR.dic": "utf-8",
}
FORTUNES = "education food law medicine news people politics science sports wisdom work"
RUNNING = re.compile(r"(?<=\s)[(\"]?[A-Za-z][a-z'-]*[.,;:)\"]*(?=\s)")  # a word of running text
LABELS = (
    "Total Subtotal Amount Tax VAT GST TVA MwSt IVA Qty Item Items Price Unit Date Time Invoice "
    "Receipt Cash Change Card Visa Balance Due Paid Payment Discount Net Gross No Number Account "
    "Name Address Street City State Zip Tel Fax Phone Email From To Subject Page Order Ref Code "
    "Bill Customer Company Inc Ltd LLC GmbH Co Corp Description Rate Credit Debit Signature Form "
    "Summary Cashier Table Member Amt Incl Excl Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec "
    "USD EUR GBP CHF RM Rs kg mg ml mm cm AM PM ID IBAN Montant Summe Betrag Fecha Importe de la "
    "le et und der die für à el en y of the and for in on by I a is it if all will"
)
# In these, # stands for a digit, @ for a capital, ~ for a small letter and W for a word.
PATTERNS = (
    "##/##/20## ##/##/## #/##/## #/#/## ##/##/19## ##.##.## ##.##.20## ##-##-## 20##-##-## ##:## "
    "##:##:## #:##@M ###-#### ###-###-#### ##-######## (###) (#) [##] # # # # ## ## ## ### ### "
    "#### #### ##### ###### ######## ########### 19## 20## #.# #.# ##.# 0.## 0.### #% ##% ##.#% "
    "@@-#### @##@ @### ###@ @# #@ #x x# @@###### @@##@@### (######-@) W:#### W.## @@#.## W#### "
    "@@@ @@ @ @ ~ @.@. @/@ @-# #~~ ##~~ #/# ##-## +## #º #ª Nº n° ##° §## #½ ¼ ¾ ±#.# #×# #µ~ "
    "@&@ W/W W-W W(~) W(@@) W's W.W W_W W,W W:W www.W.com https://W.org/~~~#### W® ©20## "
    "****#### ##¢"
)
SIGNS = "$$$$$$€€€£££¥₹₹₽₺₩"
# The punctuation around a word, and the signs around an amount. Repeats add weight.
PUNCTUATED = "({}) ({}) ({} {}) {}; {}? {}! “{}” \"{}\" ‘{}’ '{}' [{}] {}* *{} #{} {}- «{}» ¿{} ¡{}"
WRAPPERS = ["{}"] * 70 + ["{},", "{}.", "{}:"] * 5 + PUNCTUATED.split()
SIGNED = ["{0}"] * 10 + ["{1}{0}"] * 3 + ["-{0}", "{0}{1}", "({0})", "{0}%", "{0}-"]
ALONE = "- - - – — : : & & / % % $ $ € £ = + * # @ • | < > x ₹ ₽ ₺"
# Characters that the network learns only to tell from its own. None looks like a Latin letter.
SYMBOLS = "►▶◄■□☐☑☒✓✔★→←♦▲▼†‡¶™≤≥÷∞√∑ℓ"
OTHER_SCRIPTS = (
    "αβγδζθλξπσφψωΔΘΛΞΠΣΦΨΩ",
    "бгджзилпфцчшщыэюяБДЖЛФЦЧШЭЮЯ",
    "".join(map(chr, range(0x4E00, 0x9FA0, 7))),
    "日月年円元市区号金合計小税店会社名人大中上下のにはをとでしたアイカクスルン",
)


class Texts:
    def __init__(self, share: Path, rng: random.Random) -> None:
        self._rng = rng
        files = [share / "games/fortunes" / name for name in FORTUNES.split()]
        files += sorted((share / "common-licenses").iterdir())
        self._running = RUNNING.findall(" ".join(file.read_text() for file in files))
        self._prose = [word for word in self._running if word.isalpha()]
        self._english = self._words(share / "dict/american-english-small", "utf-8")
        self._foreign = [self._words(share / name, code) for name, code in WORD_LISTS.items()]
        self._labels, self._patterns = LABELS.split(), PATTERNS.split()

    def _words(self, path: Path, encoding: str) -> list[str]:
        lines = path.read_text(encoding).splitlines()
        words = (line.partition("/")[0] for line in lines[:: 1 + len(lines) // 50_000])
        return [w for w in words if w.isalpha() and len(w) < 14 and set(w) <= set(CHARACTERS)]

    def tokens(self, count: int) -> list[str]:
        """The words of one line, which share a language, a case and a share of numbers."""
        rng = self._rng
        numbers = rng.choice([0.03, 0.15, 0.4, 0.7, 0.95])
        case = rng.choice([str, str, str, str.title, str.title, str.upper, str.upper])
        if rng.random() < 0.3:
            start, case = rng.randrange(len(self._running)), rng.choice([str] * 4 + [case])
            return [case(word) for word in self._running[start : start + count]]
        words = rng.choice(self._foreign) if rng.random() < 0.25 else self._english
        return [self._token(numbers, case, words) for _ in range(count)]

    def _token(self, numbers: float, case: Callable[[str], str], words: list[str]) -> str:
        rng = self._rng

        def word() -> str:
            text = rng.choice(rng.choice([words, words, words, self._prose, self._labels]))
            return case(text.title() if rng.random() < 0.15 else text)

        if (kind := rng.random()) < 0.06:
            return rng.choice(ALONE.split())
        if kind < 0.075:
            return rng.choice(SYMBOLS)
        if kind < 0.09:
            foreign = rng.choices(rng.choice(OTHER_SCRIPTS), k=rng.randint(1, 3))
            return rng.choice(["", "", str(rng.randrange(2030))]) + "".join(foreign)
        if kind < 0.098:
            return "*" * rng.randint(1, 9) + rng.choice(["", "", str(rng.randrange(10**4))])
        if kind < 0.12:
            letters = rng.choice([CHARACTERS[1:-1], CHARACTERS[1:63], string.ascii_uppercase])
            return "".join(rng.choices(letters, k=rng.randint(1, 6)))
        if kind < 0.13:
            name = word() + rng.choice(["", "", f".{word()}", str(rng.randrange(100))])
            return f"{name}@{word()}.{rng.choice(['com', 'com', 'org', 'de', 'co.uk'])}".lower()
        if rng.random() > numbers:
            return rng.choice(WRAPPERS).format(word())
        if rng.random() < 0.45:
            return self._amount()
        kinds = {"#": "0001" + string.digits, "@": string.ascii_uppercase, "~": CHARACTERS[11:37]}
        parts = (word() if c == "W" else rng.choice(kinds.get(c, c)) for c in self._pattern())
        return rng.choice(WRAPPERS + ["{}"] * 80).format("".join(parts))

    def _pattern(self) -> str:
        if self._rng.random() < 0.08:
            return "".join(self._rng.choices("###@@", k=self._rng.randint(3, 9)))
        return self._rng.choice(self._patterns)

    def _amount(self) -> str:
        rng = self._rng
        value = round(10 ** rng.triangular(-1, 7, 1), rng.choice([0, 1, 3, 3]))
        text = f"{value:,.{rng.choice([0, 0, 1, 2, 2, 2, 2, 3])}f}"
        separators = rng.choice([".,"] * 8 + [",.", ",.", ", ", ",_", "._", ".'"])
        text = text.translate(str.maketrans(".,", separators)).replace("_", "")
        return rng.choice(SIGNED).format(text, rng.choice(SIGNS))
