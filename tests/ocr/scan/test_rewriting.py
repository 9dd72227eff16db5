"""The rewritten graphs compute what PP-OCR's own graphs do."""

import numpy as np
import onnxruntime
import pytest

from ocr.scan.pixels import as_input
from ocr.scan.recognisers import conversion, rewriting, runtime
from tests.ocr.scan.samples import printed

PAGE = np.asarray(printed(["Order number 5832", "Many thanks"]).convert("L"))


def output(model, pixels):
    return onnxruntime.InferenceSession(model).run(None, {"x": pixels})[0]


def test_the_detector_gives_the_same_map():
    source, pixels = runtime.paddle_model("det"), as_input(PAGE[:640:2, :1280:2])
    expected = output(source, pixels.repeat(3, axis=1))
    assert expected.max() > 0.9
    assert output(conversion.paddle_detector(source), pixels) == pytest.approx(expected, abs=1e-3)


def test_the_recogniser_gives_the_same_scores_with_its_stem_rewritten():
    source = runtime.paddle_model("rec")
    model = conversion._simplified(source)
    rewriting.rewrite_stem(model.graph)
    rewriting.drop_unused(model.graph)
    top = np.flatnonzero(PAGE.min(axis=1) < 128)[0]
    pixels = as_input(PAGE[top - 4 : top + 44, :640])
    difference = output(model.SerializeToString(), pixels) - output(source, pixels.repeat(3, 1))
    assert np.abs(difference).max() < 1e-3


def test_another_model_is_refused():
    with pytest.raises(ValueError, match="other models"):
        conversion.paddle_detector(runtime.paddle_model("rec"))
