import json

import pytest

from docflow.pipeline import steps
from docflow.pipeline.options import Options, parse_outputs
from tests.printing import LETTER, bind, render, typeset, worn
from tests.signing import sign, signed_letter, unsigned_letter

SIGNED_AT = [60, 842 - 530 - 26, 185, 842 - 530]


@pytest.fixture
def process(tmp_path):
    def process(pdf, outputs="signatures"):
        path, options = tmp_path / "in.pdf", Options(parse_outputs(outputs))
        path.write_bytes(pdf)
        steps.assemble(path, options, [steps.read_page(path, options, 1)], tmp_path)
        return json.loads((tmp_path / "forms.json").read_text())

    return process


def test_a_signature_is_listed_in_forms_and_in_blocks(process, tmp_path):
    (signature,) = process(typeset(signed_letter))["signatures"]
    assert signature["box"] == pytest.approx(SIGNED_AT, abs=6)
    page, *blocks = json.loads((tmp_path / "blocks.json").read_text())["Blocks"]
    (block,) = (block for block in blocks if block["BlockType"] == "SIGNATURE")
    assert block["Id"] in page["Relationships"][0]["Ids"]
    assert block["Geometry"]["BoundingBox"]["Top"] * 842 == pytest.approx(SIGNED_AT[1], abs=6)


def test_a_signature_is_found_on_a_turned_and_skewed_scan(process):
    image = worn(render(typeset(signed_letter), dpi=150)[0], skew=2).rotate(90, expand=True)
    (signature,) = process(bind([image], dpi=150))["signatures"]
    assert signature["box"] == pytest.approx(SIGNED_AT, abs=15)


def test_each_party_that_signed_on_its_line_is_found(process):
    def contract(canvas):
        for x in 60, 240, 420:
            canvas.line(x, 400, x + 140, 400)
            canvas.drawString(x, 386, "Unterschrift")
        sign(canvas, 62, 394, seed=1)
        sign(canvas, 422, 402, seed=2)

    lefts = sorted(each["box"][0] for each in process(typeset(contract))["signatures"])
    assert lefts == pytest.approx([62, 422], abs=6)


def test_print_and_drawings_are_no_signatures(process):
    def report(canvas):
        unsigned_letter(canvas)
        canvas.line(60, 525, 200, 560)
        canvas.rect(60, 300, 200, 120)
        canvas.circle(420, 760, 25, fill=True)
        canvas.setFont("Times-BoldItalic", 30)
        canvas.drawString(60, 750, "Garden Furniture")

    assert process(typeset(report))["signatures"] == []


def test_the_list_is_absent_unless_it_was_asked_for(process):
    assert list(process(typeset(LETTER), "forms")) == ["fields", "checkboxes"]
