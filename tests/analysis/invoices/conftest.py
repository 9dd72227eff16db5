import msgspec
import pytest

from analysis.invoices.record import Invoices
from docflow.pipeline import steps
from docflow.pipeline.options import Options


@pytest.fixture
def read(tmp_path):
    """Run a file, given as bytes, through the pipeline's steps, and return its records."""

    def read(data, **options):
        path, chosen = tmp_path / "file", Options(outputs=("invoices",), **options)
        path.write_bytes(data)
        opened = steps.open_file(path, chosen, tmp_path, steps.Conversion())
        path, count = opened.replacement or path, opened.pages
        pages = [steps.read_page(path, chosen, number + 1) for number in range(count)]
        assembled = steps.assemble(path, chosen, pages, tmp_path / "out")
        assert assembled.results == ["invoices.json", "invoices.xlsx"]
        written = (tmp_path / "out" / "invoices.json").read_bytes()
        return msgspec.json.decode(written, type=Invoices).invoices

    return read
