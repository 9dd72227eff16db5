import logging
import sys

from docflow.operations.logs import RedactingFormatter


def test_an_unforeseen_error_is_logged_without_what_it_quotes(tmp_path):
    text = "Dear Mrs Quill"
    try:
        try:
            (tmp_path / text).read_text()
        except OSError:
            int(text)
    except ValueError:
        record = logging.makeLogRecord({"msg": "Job 7: it failed", "exc_info": sys.exc_info()})

    line = RedactingFormatter().format(record)

    assert "Quill" not in line
    for kept in ("Job 7", "int(text)", "ValueError", "FileNotFoundError: No such file"):
        assert kept in line
