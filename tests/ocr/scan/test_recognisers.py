"""The shortcuts around the networks leave each line's text as it is."""

from dataclasses import replace

import numpy as np
import pytest

from ocr.scan import thresholds as th
from ocr.scan.finder import LineFinder
from ocr.scan.postprocess import postprocess
from ocr.scan.prepared import Overview, PreparedScan
from ocr.scan.preprocess import normalise
from ocr.scan.readers import Model
from ocr.scan.recognisers import convnet
from ocr.scan.recognisers.conversion import quantised_weights
from ocr.scan.recognisers.ppocr import PPOCR
from ocr.scan.regions import LineImage
from ocr.scan.selection import LanguageSelector, Recognisers
from tests import needs
from tests.ocr.scan.samples import lettered, printed


def line_images(texts):
    return lines_in(printed(texts))


def lines_in(image):
    needs.language("eng")
    normalised = normalise(np.asarray(image.convert("L")))
    overview = Overview(normalised.image).rescaled()
    scan = PreparedScan(overview, normalised.background, normalised.original, deskew=False)
    regions = sorted(LineFinder(scan).printed, key=lambda region: region.box.top)
    return [LineImage(scan, region) for region in regions]


def texts_of(hypotheses):
    return [" ".join(word.text for word in each.words) for each in hypotheses]


def test_lines_of_any_length_keep_their_text_and_order_in_a_batch():
    texts = ["Paid", "The goods were shipped on Monday", "Order 5832", "By hand", "Many thanks"]
    recognisers = Recognisers(["eng"])
    read = recognisers.recognise_all(line_images(texts), recognisers.tesseract[0])
    assert texts_of(read) == texts


def test_a_hopeless_reading_stops_and_gives_no_lines():
    lines, seen = line_images(["First line here", "Second line here", "Third line here"]), []
    recognisers = Recognisers(["eng"])
    selector = LanguageSelector(recognisers, recognisers.tesseract[0])
    assert selector.read(lines, lambda each: seen.append(each) or len(seen) == 2) == []
    assert texts_of(seen) == ["First line here", "Second line here"]


def test_a_number_that_two_quick_recognisers_read_alike_does_not_go_to_ppocr(monkeypatch):
    lines, recognisers = line_images(["Order number 5832"]), Recognisers(["eng"])
    monkeypatch.delattr(PPOCR, "read")
    (line,) = postprocess(recognisers.recognise_all(lines, None), recognisers)
    votes = [(vote.model, vote.text) for vote in line.words[-1].evidence.votes]
    assert votes == [(Model.CONVNET, "5832"), (Model.TESSERACT, "5832")]


def test_a_word_that_the_convnet_misreads_with_confidence_is_still_checked():
    lines, recognisers = line_images(["The current account"]), Recognisers(["eng"])
    (first,) = recognisers.recognise_all(lines, None)
    (other,) = recognisers.recognise_all(line_images(["The currant account"]), None)
    first.words[1] = replace(first.words[1], text="currant", posteriors=other.words[1].posteriors)
    assert texts_of(postprocess([first], recognisers)) == ["The current account"]


@pytest.mark.parametrize("text", ["Angle θ of 30 degrees", "Total ★ paid in full"])
def test_a_line_with_a_character_that_the_convnet_lacks_goes_to_ppocr(text):
    lines = lines_in(lettered([text, "Total paid in full"], "DejaVuSans.ttf"))
    read = Recognisers(["eng"]).recognise_all(lines, None)
    assert [each.model for each in read] == [Model.PPOCR, Model.CONVNET]


def test_the_shortened_steps_give_the_likelihood_of_all_steps(monkeypatch):
    (line,) = line_images(["Bill 1100 and all"])
    quick = convnet.read(line.image)
    texts = list(quick.alternatives())
    likelihoods = [quick.log_likelihood(text) for text in texts]
    monkeypatch.setattr(th, "SURE_BLANK", 2)
    whole = convnet.read(line.image)
    assert len(quick._telling) < len(whole._telling)
    assert likelihoods == pytest.approx([whole.log_likelihood(text) for text in texts], abs=0.05)


def test_quantised_weights_stay_close_and_cannot_overflow_16_bits():
    real = np.random.default_rng(0).normal(size=(500, 96)).astype(np.float32)
    weights = quantised_weights(real)
    values = weights.values.astype(int)
    assert 255 * np.abs(values[:, 1:] + values[:, :-1]).max() < 2**15
    assert np.abs(weights.real() - real).max() < 0.01 * np.abs(real).max()
