"""The shortcuts around the two networks leave each line's text as it is."""

import numpy as np

from ocr.scan import thresholds as th
from ocr.scan.finder import LineFinder
from ocr.scan.postprocess import postprocess
from ocr.scan.prepared import Overview, PreparedScan
from ocr.scan.preprocess import normalise
from ocr.scan.recognisers.conversion import quantised_weights
from ocr.scan.recognisers.ppocr import PPOCR
from ocr.scan.regions import LineImage
from ocr.scan.selection import LanguageSelector, Recognisers
from tests import needs
from tests.ocr.scan.samples import printed


def line_images(texts):
    needs.language("eng")
    normalised = normalise(np.asarray(printed(texts).convert("L")))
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


def test_a_number_that_both_recognisers_read_alike_is_not_read_a_third_time(monkeypatch):
    lines, recognisers = line_images(["Order number 5832"]), Recognisers(["eng"])
    first, stretches, read = recognisers.recognise_all(lines, None), [], PPOCR.read

    def recording(self, line, east_asian=False, stretch=th.SQUEEZE):
        stretches.append(stretch)
        return read(self, line, east_asian, stretch)

    monkeypatch.setattr(PPOCR, "read", recording)
    (line,) = postprocess(first, recognisers)
    assert line.words[-1].evidence.readings == ["5832"] * 3
    assert th.WIDE not in stretches


def test_quantised_weights_stay_close_and_cannot_overflow_16_bits():
    real = np.random.default_rng(0).normal(size=(500, 96)).astype(np.float32)
    weights = quantised_weights(real)
    values = weights.values.astype(int)
    assert 255 * np.abs(values[:, 1:] + values[:, :-1]).max() < 2**15
    assert np.abs(weights.real() - real).max() < 0.01 * np.abs(real).max()
