import json

import pytest

from docflow.pipeline import steps
from docflow.pipeline.options import Options


class Read:
    """A file that has been through the three steps."""

    def __init__(self, folder, content, name, password, outputs):
        (source := folder / "original").write_bytes(bytes(content))
        options = Options(outputs=outputs, password=password)
        self.opened = steps.open_file(source, options, folder, steps.Conversion(name))
        path, self.folder = self.opened.replacement or source, folder / "results"
        encoded = [steps.read_page(path, options, n + 1) for n in range(self.opened.pages)]
        self.pages = [steps.decode_page(page).page for page in encoded]
        self.warnings = (
            self.opened.warnings + steps.assemble(path, options, encoded, self.folder).warnings
        )
        self.text = "\n".join(page.text for page in self.pages)
        self.names = [part.name for part in dict.fromkeys(p.part for p in self.pages) if part]

    @property
    def markdown(self):
        return (self.folder / "document.md").read_text()

    @property
    def tables(self):
        tables = json.loads((self.folder / "tables.json").read_text())["tables"]
        return [[[cell["text"] for cell in row["cells"]] for row in t["rows"]] for t in tables]


@pytest.fixture
def read(tmp_path_factory):
    def read(content, name="", password="", outputs=("pdf", "tables", "markdown")):
        return Read(tmp_path_factory.mktemp("read"), content, name, password, outputs)

    yield read
    steps.close_document()
