"""Draw one page with its words, rules, regions, table candidates and fields, and print why each
candidate was kept or dropped."""

import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from docflow.cli import documents
from docflow.pipeline import calls, limits, schedule
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.options import Options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a document in any format that docflow reads"
    )
    parser.add_argument("--page", type=limits.count, default=1, metavar="N", help="default: 1")
    parser.add_argument("--out", required=True, type=Path, metavar="PICTURE", help="a PNG to write")
    parser.add_argument("--language", default="", help="such as eng+fra (default: detect it)")
    parser.add_argument("--password", default="", help="for a file that needs one to open")


def run(arguments: Namespace) -> int:
    documents.interrupt_on_signals()
    source, out = arguments.file, arguments.out
    options = Options(("tables", "forms", "signatures"), arguments.language, arguments.password)
    try:
        if not source.is_file():
            return _fail(f"{source}: There is no such file.")
        if out.suffix.lower() != ".png" or (out.exists() and out.samefile(source)):
            return _fail(f"{out}: The picture's name must end in .png, and differ from the file's.")
        with tempfile.TemporaryDirectory(prefix="docflow-") as scratch:
            picture, report = _inspect(source, options, arguments.page, Path(scratch))
        out.write_bytes(picture)
    except AttemptFailed as error:
        return _fail(f"{source}: {error.failure.message}", status=1)
    except (limits.BadNumber, OSError) as error:
        return _fail(f"docflow: {documents.reason(error)}")
    print(report)
    return 0


def _inspect(source: Path, options: Options, number: int, scratch: Path) -> tuple[bytes, str]:
    timeout, started = limits.task_timeout(), time.monotonic()

    def check_deadline() -> None:
        if time.monotonic() - started > timeout:
            raise AttemptFailed(schedule.timed_out(timeout))

    # Not every library can open a file whose name is not valid Unicode.
    (link := scratch / "original").symlink_to(source.absolute())
    engine = Engine(scratch / "engine", fork=True)
    try:
        call = calls.Inspect(link, options, number, scratch)
        return engine.call(call, tuple[bytes, str], check_deadline)
    finally:
        engine.kill()


def _fail(message: str, status: int = documents.USAGE_ERROR) -> int:
    print(message, file=sys.stderr)
    return status
