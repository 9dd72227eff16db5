import pytest

from ocr import DocumentError
from ocr.scan.recognisers.tesseract import load_tesseract
from tests import needs
from tests.ocr.scan.samples import lettered, lines_of, printed, read
from tests.printing import LETTER

FRENCH = [
    "Nous avons bien reçu votre lettre et vous remercions.",
    "La livraison aura lieu dès la semaine prochaine à Genève,",
    "et la facture sera réglée où vous le préférez, même en été.",
]
GERMAN = [
    "Wir bestätigen Ihnen die Lieferung der Stühle für März.",
    "Die Größe der Räume wurde von Frau Müller geprüft,",
    "und die Straße ist für schwere Fahrzeuge geöffnet.",
]
RUSSIAN = [
    "Благодарим вас за заказ садовых стульев.",
    "Счёт на сумму 1250 рублей будет отправлен почтой",
    "на следующей неделе через Microsoft Outlook.",
]
SCRIPTS = {
    "rus": ("DejaVuSerif.ttf", RUSSIAN),
    "heb": (
        "DejaVuSans.ttf",
        ["תודה רבה על ההזמנה שלכם השבוע", "החשבונית על סך 1250 שקלים (כולל מס) תישלח בדואר."],
    ),
    "ara": (
        "DejaVuSans.ttf",
        ["سوف نرسل الفاتورة بالبريد في الأسبوع القادم", "المبلغ المطلوب هو 1250 دينار فقط"],
    ),
    "chi_sim": (
        "NotoSansCJK-Regular.ttc",
        ["感谢您订购我们的花园椅子。", "发票将在下周通过邮件寄出，金额为1250元。"],
    ),
    "jpn": (
        "NotoSansCJK-Regular.ttc",
        ["ご注文いただきありがとうございます。", "請求書は来週郵便でお送りします。"],
    ),
}


@pytest.mark.parametrize(("code", "lines"), [("fra", FRENCH), ("deu", GERMAN)])
def test_the_language_is_detected(code, lines):
    needs.language(code)
    page = read(printed(lines))
    assert (lines_of(page), page.languages[0]) == (lines, code)


def test_three_languages_on_one_page_need_no_option():
    needs.language("fra"), needs.language("deu")
    lines = LETTER + FRENCH + GERMAN
    assert lines_of(read(printed(lines, size=(360, 240)))) == lines


def test_a_choice_of_language_rules_out_the_others():
    needs.language("deu")
    assert read(printed(GERMAN), languages=["eng"]).languages in ([], ["eng"])


@pytest.mark.parametrize("upside_down", [False, True])
@pytest.mark.parametrize("code", SCRIPTS)
def test_other_scripts_come_out_as_typed(code, upside_down):
    needs.language(code)
    font, lines = SCRIPTS[code]
    assert lines_of(read(lettered(lines, font).rotate(180 * upside_down))) == lines


def test_an_english_line_among_russian_ones_is_english():
    needs.language("rus")
    lines = RUSSIAN[:2] * 2 + LETTER[:1]
    assert lines_of(read(lettered(lines, "DejaVuSerif.ttf"))) == lines


def test_a_page_in_a_script_that_was_ruled_out_is_reported():
    font, lines = SCRIPTS["heb"]
    page = read(lettered(lines * 2, font), languages=["eng"])
    assert [warning.code for warning in page.warnings] == ["illegible", "unread_text"]


def test_with_no_language_file_ppocr_reads_everything(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCFLOW_TESSDATA", str(tmp_path))
    page = read(printed(LETTER).rotate(180))
    assert (lines_of(page), page.languages) == (LETTER, [])
    assert "docflow models install eng" in page.warnings[0].message


def test_a_damaged_language_file_is_named(tmp_path):
    path = tmp_path / "eng.traineddata"
    path.write_bytes(needs.language("eng").read_bytes()[:5000])
    with pytest.raises(DocumentError, match="docflow models install eng"):
        load_tesseract(path)


def test_the_lexicon_knows_words_in_any_case_but_not_their_beginnings():
    lexicon = load_tesseract(needs.language("eng")).lexicon
    assert all(word in lexicon for word in ["warehouse", "Warehouse", "WAREHOUSE", "It"])
    assert not any(word in lexicon for word in ["warehou", "wareHouse", "Tt", ""])


def test_the_figures_of_a_table_in_another_script_are_whole():
    needs.language("heb")
    figures = ["5.8", "2.3", "0.3", "12.0", "3.0", "2011", "8.6", "4.5", "6.8", "2.5"]
    image = lettered(SCRIPTS["heb"][1] + figures, "DejaVuSans.ttf")
    assert lines_of(read(image))[2:] == figures
