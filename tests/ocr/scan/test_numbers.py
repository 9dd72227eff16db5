"""Separators, signs, raised digits and accents survive, and a doubtful word says so."""

import re

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocr.scan.confidence import _is_contradicted, _is_outvoted
from ocr.scan.corrections import _with_numerals
from ocr.scan.hypotheses import Evidence, LineHypothesis, Vote, WordHypothesis
from ocr.scan.lines import find_lines
from ocr.scan.postprocess import _without_noise
from ocr.scan.prepared import Overview, PreparedScan
from ocr.scan.preprocess import normalise
from ocr.scan.proposals import _by_form
from ocr.scan.readers import Model
from ocr.scan.recognisers.ctc import Posteriors
from ocr.scan.regions import LineImage
from ocr.scan.shapes import punctuation
from ocr.scan.spaces import JOINT, without_false_spaces
from tests import needs
from tests.ocr.scan.samples import lettered, lines_of, printed, read
from tests.ocr.scan.test_ink import write
from tests.printing import LETTER, worn


def with_raised(*rows):
    """Rows of a text in full size, and characters raised after it."""

    def draw(canvas):
        for row, (text, raised) in enumerate(rows):
            y = 140 - 20 * row
            canvas.setFont("Helvetica", 12)
            canvas.drawString(60, y, text)
            x = 60 + canvas.stringWidth(text)
            canvas.setFont("Helvetica", 7.5)
            canvas.drawString(x + 0.5, y + 4.2, raised)

    return printed(draw)


def test_raised_digits_do_not_become_part_of_the_number():
    image = with_raised(("Heating 840", "1"), ("Packing tape 14", "99"), ("Floor 35 m", "2"))
    assert lines_of(read(image)) == ["Heating 840¹", "Packing tape 14⁹⁹", "Floor 35 m²"]


def test_fractions_keep_their_value_and_percentages_stay():
    lines = ["Use bolts of 2½ inches with washers of ¾ inch", "and allow 1¼ hours or 15% more."]
    assert lines_of(read(lettered(lines, "DejaVuSans.ttf"))) == lines


def test_names_keep_accents_that_the_language_lacks():
    lines = [LETTER[0], "Our lorries call at Århus and Łódź for Mr Dvořák.", LETTER[1]]
    assert lines_of(read(lettered(lines, "DejaVuSans.ttf"), languages=["eng"])) == lines


def test_a_long_dash_before_an_amount_is_a_minus_sign():
    page = read(printed(["Change on last year —12.40 and –0.85"], font="Helvetica"))
    assert page.text == "Change on last year -12.40 and -0.85"


def test_an_email_address_has_no_space_in_it():
    def draw(canvas):
        canvas.drawString(60, 110, "Write to sales@example.")
        canvas.drawString(62.5 + canvas.stringWidth("Write to sales@example."), 110, "com today")

    assert read(printed(draw)).text == "Write to sales@example.com today"


def till_roll(prices):
    image = Image.new("L", (420, 60 + 22 * len(prices)), 255)
    face = ImageFont.truetype(needs.font("DejaVuSans.ttf"), 15)
    for row, price in enumerate(prices):
        ImageDraw.Draw(image).text((30, 30 + 22 * row), "Garden chairs", font=face)
        ImageDraw.Draw(image).text((380, 30 + 22 * row), price, font=face, anchor="ra")
    return image


def test_a_faded_decimal_point_is_restored_from_its_column_and_doubted():
    page = read(till_roll(["4.99", "12.50", "21 74", "3.25", "18.80"]), 100)
    prices = {word.text: word.confidence for word in page.words if word.text[0].isdigit()}
    assert list(prices) == ["4.99", "12.50", "21.74", "3.25", "18.80"]
    assert [text for text, confidence in prices.items() if confidence < 0.8] == ["21.74"]


def test_two_numbers_that_may_be_one_amount_are_doubted():
    page = read(printed(["Power 57,14 and gas 64,71 or 10,86", "Due 50 43"], font="Helvetica"))
    assert [word.text for word in page.words if word.confidence < 0.8] == ["50", "43"]


def test_a_clearly_printed_point_is_kept_in_a_column_of_commas():
    lines = ["Rent 3,545", "Heat 4,731", "Ratio 2.846", "Wages 9,190", "Stock 1,478"]
    assert lines_of(read(printed(lines, font="Helvetica"))) == lines


def test_confidence_is_about_the_share_of_words_that_are_right():
    numbers = [f"{value:,.2f}" for value in np.random.default_rng(0).uniform(10, 9000, 48)]
    lines = ["    ".join(numbers[start : start + 6]) for start in range(0, 48, 6)]
    words = read(worn(printed(lines, 75, points=8, size=(360, 200)), blur=0.7, noise=9), 75).words
    wrong = [word for word in words if word.text not in numbers]
    assert len(wrong) >= 3
    assert np.mean([word.confidence for word in wrong]) < 0.6
    share = 1 - len(wrong) / len(words)
    assert np.mean([word.confidence for word in words]) == pytest.approx(share, abs=0.2)


def test_a_comma_that_has_lost_its_tail_follows_its_column():
    page = read(till_roll(["13,50", "14,90", "39.99", "16,50", "11,90"]), 100)
    assert page.words[8].text == "39,99"


def test_accents_that_the_language_lacks_are_not_replaced_by_its_own():
    lines = [LETTER[0], "Razón social y Código de la Administración", LETTER[1]]
    assert lines_of(read(lettered(lines, "DejaVuSans.ttf"), languages=["eng"])) == lines


@pytest.mark.parametrize("font", ["DejaVuSans.ttf", "LiberationSerif-Regular.ttf"])
def test_a_capital_i_keeps_its_accent_and_a_small_one_stays_small(font):
    lines = [LETTER[0], "İzmir ve İstanbul", "Índice de precios", "Île de France", "ice in the inn"]
    assert lines_of(read(lettered(lines, font), languages=["eng"])) == lines


def test_an_amount_with_two_decimal_points_is_doubted():
    page = read(till_roll(["4.99", "3.366.44", "3.25"]), 100)
    assert page.words[5].text == "3,366.44" or page.words[5].confidence < 0.8


@pytest.mark.parametrize(
    "parts", [("-64", ".46"), ("2", ",458.32"), ("9,", "000"), ("02.", "10.2021")]
)
def test_a_gap_beside_a_separator_does_not_split_an_amount_or_a_date(parts):
    def draw(canvas):
        canvas.drawString(60, 140, LETTER[0])
        canvas.drawRightString(150, 110, parts[0])
        canvas.drawString(154, 110, parts[1])

    assert lines_of(read(printed(draw, font="Helvetica")))[1] == "".join(parts)


def test_a_currency_sign_that_tesseract_lacks_survives():
    lines = ["Rice ₹100 and oil ₹1,250.00", "Total ₹210"]
    assert lines_of(read(lettered(lines, "DejaVuSans.ttf"))) == lines


def test_a_comma_between_two_numbers_of_a_series_joins_nothing():
    lines = [*LETTER, "Mill Road 282, 059 35 Newtown"]
    assert lines_of(read(printed(lines, font="Helvetica"))) == lines


@pytest.mark.parametrize(("text", "proposed"), [("33c1", ["33cl"]), ("4d1", ["4dl"]), ("A1", [])])
def test_a_unit_of_volume_is_proposed_for_a_one_after_its_prefix(text, proposed):
    assert [proposal.text for proposal in _by_form(text, ())] == proposed


def word(text, confidence, evidence=None):
    return WordHypothesis(text, 0, 10, confidence, None, evidence=evidence)


@pytest.mark.parametrize(("share", "ppocr"), [(0.7, 0.9), (0.99, 1e-6), (0.99, 0.9)])
def test_a_number_with_a_strong_rival_or_a_dissenting_reading_is_contradicted(share, ppocr):
    evidence = Evidence(share, [Vote(Model.PPOCR, "3043.24", ppocr)], False, 0, 0, {})
    assert _is_contradicted(word("3043.24", 0.9, evidence)) == ((share, ppocr) != (0.99, 0.9))


@pytest.mark.parametrize(("first", "kept"), [("|", 2), ("~", 1)])
def test_a_doubtful_stroke_that_may_be_the_pronoun_is_no_noise(first, kept):
    line = LineHypothesis(
        None, None, [word(first, 0.2), word("certify", 0.99)], 0.9, 8, Model.PPOCR
    )
    assert len(_without_noise(line).words) == kept


def test_rare_currency_signs_and_ordinals_are_read():
    lines = ["Total 1450.00 ₽ paid", "Price ₺249.90 and ₩15,000", "Calle Mayor 45, 3º, 2ª"]
    assert lines_of(read(lettered(lines, "NotoSans-Regular.ttf"))) == lines


def test_a_capital_is_not_taken_for_the_currency_sign_that_it_resembles():
    lines = ["P.S. Room P12 and W400", "Tax (RM) R250.00 t10"]
    page = read(worn(lettered(lines, "LiberationSans-Regular.ttf"), blur=2).resize((600, 113)))
    assert not set("₹₽₺₩") & set("".join(lines_of(page)))


def test_an_amount_that_lost_its_point_after_the_thousands_gets_it_back_with_a_doubt():
    amounts = ["34,570.80", "3,963.17", "2,65880", "12,474.00", "1,428.84"]
    page = read(printed(amounts, font="Helvetica", points=9, dpi=100), dpi=100)
    assert page.words[2].text == "2,658.80" or page.words[2].confidence < 0.8


@pytest.mark.parametrize(("others", "is_outvoted"), [("roll roll", True), ("roll rol", False)])
def test_a_word_is_doubted_if_two_models_agree_on_another(others, is_outvoted):
    models = Model.CONVNET, Model.TESSERACT, Model.PPOCR
    texts = [*others.split(), "rol"]
    votes = [Vote(model, text, 0.5) for model, text in zip(models, texts, strict=True)]
    assert _is_outvoted(word("rol", 0.9, Evidence(0.9, votes, True, 0, 0, {}))) == is_outvoted


def test_a_price_stays_whole_although_a_till_gives_its_comma_a_whole_cell():
    def draw(canvas):
        write(canvas, LETTER, y=160)
        for y, cents in (90, "70€"), (70, "90"):
            canvas.drawString(200, y, "6,")
            canvas.drawString(213.5, y, cents)

    assert lines_of(read(printed(draw, font="Helvetica")))[3:] == ["6,70€", "6,90"]


def test_a_round_zero_after_a_currency_sign_is_a_digit():
    assert [proposal.text for proposal in _by_form("$O", ())] == ["$0"]


def test_a_code_with_a_letter_where_its_like_have_a_digit_is_doubted():
    codes = ["A6129503502", "AG129503902", "A6129205901", "A6129206001"]
    page = read(printed([LETTER[0], *codes], font="Helvetica"))
    assert [word.text for word in page.words[-4:] if word.confidence < 0.8] == ["AG129503902"]


def test_a_footnote_mark_after_a_full_stop_is_raised():
    def draw(canvas):
        write(canvas, [*LETTER, "Debtors."])
        x = 40.3 + canvas.stringWidth("Debtors.")
        canvas.setFontSize(8)
        canvas.drawString(x, 93.5, "1")

    assert read(printed(draw)).words[-1].text == "Debtors.¹"


def test_roman_numerals_among_capitals_have_no_small_letters():
    words = [WordHypothesis(text, 0, 1, 1.0, None) for text in ("PART", "Vill.", "HELD", "|", "BY")]
    assert [word.text for word in _with_numerals(words)] == ["PART", "VIII.", "HELD", "|", "BY"]


@pytest.mark.parametrize("dpi", [200, 300])
def test_the_l_of_litres_is_no_1(dpi):
    lines = [*LETTER, "12 x 1,0l PET", "Cola 0,5l", "Juice 0,75l", "Price 1,01 or 0,51"]
    assert lines_of(read(printed(lines, dpi, font="Helvetica", points=10), dpi)) == lines


@pytest.mark.parametrize(
    ("text", "other", "is_doubted"),
    [("AWAO130H", "AWA0130H", True), ("PFA5", "PFAS", True), ("AB-1024", "AB-1O24", False)],
)
def test_a_code_is_doubted_where_a_letter_or_a_digit_could_stand(text, other, is_doubted):
    votes = [Vote(Model.PPOCR, text, 0.7), Vote(Model.CONVNET, other, 0.2)]
    word = WordHypothesis(text, 0, 1, 0.9, None, evidence=Evidence(1.0, votes, False, 0, 0, {}))
    assert _is_contradicted(word) == is_doubted


@pytest.mark.parametrize(("text", "may_split"), [("1,2020", True), ("1,4500", False)])
def test_a_space_may_be_lost_before_a_year_but_not_before_four_decimals(text, may_split):
    assert bool(JOINT.match(text, 2)) == may_split


@pytest.mark.parametrize(("other", "kept"), [("4/.", 2), ("A", 1)])
def test_a_doubtful_digit_that_two_models_read_is_no_noise(other, kept):
    votes = [Vote(Model.CONVNET, "4", 0.5), Vote(Model.TESSERACT, other, 0.0)]
    digit = word("4", 0.1, Evidence(0.5, votes, False, 0, 0, {}))
    line = LineHypothesis(None, None, [word("Pages:", 0.99), digit], 0.9, 7, Model.CONVNET)
    assert len(_without_noise(line).words) == kept


@pytest.mark.parametrize(("read_as", "meant"), [("Sth", "5th"), ("crops.—(/)", "crops.—(1)")])
def test_forms_that_can_only_be_numbers_are_proposed(read_as, meant):
    assert [each.text for each in _by_form(read_as, ())] == [meant]


@pytest.mark.parametrize("dpi", [150, 200, 300])
def test_the_wide_ones_of_an_address_and_the_five_of_a_postcode_are_kept(dpi):
    lines = [*LETTER, "http://www.example.com/2011/10/18/sports", "1 Mill Place, London E14 5HP."]
    assert lines_of(read(worn(printed(lines, dpi, points=10)), dpi))[3:] == lines[3:]


@pytest.mark.parametrize(("text", "expected"), [("5072121012", ""), ("5072 121012", " ")])
def test_the_ink_shows_whether_a_space_parts_two_digits(text, expected):
    normalised = normalise(np.asarray(printed([LETTER[0], text], 200, font="Helvetica")))
    scan = PreparedScan(Overview(normalised.image), normalised.background, normalised.image, False)
    line = LineImage(scan, max(find_lines(scan), key=lambda region: region.box.top))
    split = WordHypothesis("5072 121012", line.margin, line.width - line.margin, 0.9, None)
    assert punctuation(split, line).text == f"5072{expected}121012"


def test_a_point_that_is_kerned_under_a_seven_is_measured():
    def draw(canvas):
        write(canvas, LETTER[:1])
        for x, text in (40, "4,397"), (68, "."), (69.6, "12"):
            canvas.drawString(x, 100, text)

    normalised = normalise(np.asarray(printed(draw, font="Helvetica")))
    scan = PreparedScan(Overview(normalised.image), normalised.background, normalised.image, False)
    line = LineImage(scan, max(find_lines(scan), key=lambda region: region.box.top))
    misread = WordHypothesis("4,39712", line.margin, line.width - line.margin, 0.9, None)
    assert punctuation(misread, line).text == "4,397.12"


def test_a_long_run_of_one_digit_is_doubted():
    assert [_is_contradicted(word("0" * count, 0.9)) for count in (6, 8)] == [False, True]


def test_a_colon_that_no_time_of_day_has_is_doubted():
    assert [_is_contradicted(word(text, 0.9)) for text in ("2:58", "2:68")] == [False, True]


def test_one_comma_in_a_column_is_enough_on_a_page_of_commas():
    image = Image.new("L", (420, 300), 255)
    image.paste(till_roll(["13,50", "39.99"]))
    face = ImageFont.truetype(needs.font("DejaVuSans.ttf"), 15)
    for row, price in enumerate(["4,10", "12,75", "8,20", "31,00", "6,45", "2,30"]):
        ImageDraw.Draw(image).text((30, 120 + 22 * row), f"Paid {price}", font=face)
    assert "39,99" in read(image, 100).text


def test_a_tax_code_after_a_price_is_no_third_decimal():
    def last_word(prices):
        image = till_roll([*prices, "4,790"])
        # A gap in its side leaves a shape between 0 and C.
        ImageDraw.Draw(image).rectangle((376, 126, 381, 126), fill=255)
        last = read(image, 100).words[-1]
        return last.text if last.confidence > 0.8 else None

    assert last_word(["2,99C", "1,78C", "3,39C", "2,19C"]) in ("4,79C", None)
    assert last_word(["2,995", "1,785", "3,395", "2,195"]) == "4,790"


@pytest.mark.parametrize(
    ("line", "count"),
    [("PFAND 0, 15 EUR", 3), ("2, 95 B", 2), ("pages 2, 95 and", 4), ("1, 2, 95 A", 4)],
)
def test_a_gap_after_the_comma_does_not_split_a_price_before_its_code(line, count):
    posteriors = Posteriors(np.ones((1, 1)), None)
    words = [
        WordHypothesis(each[0], 10 * each.start(), 10 * each.end() + 4, 0.9, posteriors)
        for each in re.finditer(r"\S+", line)
    ]
    assert len(without_false_spaces(words)) == count
