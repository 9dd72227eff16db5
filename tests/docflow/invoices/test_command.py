import csv

from tests.commands import process
from tests.docflow.invoices.documents import printed
from tests.printing import LETTER, typeset


def test_process_exports_every_files_invoices_and_flags_a_second_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.pdf": typeset(printed("INV-1"), printed("INV-2", total="1,300.00")),
        "b.pdf": typeset(LETTER),
        "c.pdf": typeset(printed("INV-1")),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    done = process(*files, "--out", "out", "--export", "all.csv", "--workers", 1)

    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["file"], row["number"], row["needs_review"]) for row in rows] == [
        ("a.pdf", "INV-1", "no"),
        ("a.pdf", "INV-2", "yes"),
        ("c.pdf", "INV-1", "yes"),
    ]
    assert rows[2]["reasons"] == "It is also in a.pdf."
    assert "all.csv: 1 passed, 2 to review" in done.stdout
    assert (done.returncode, done.stderr) == (0, "b.pdf: warning: No invoice was found.\n")
