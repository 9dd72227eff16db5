"""Draw one page with its words, rules, regions, table candidates and fields, and print why each
candidate was kept or dropped."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from docflow.cli import documents
from docflow.pipeline import limits
from docflow.pipeline.inspection import inspect_page
from docflow.pipeline.options import Options
from docflow.pipeline.pool import Failure, Pool


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a PDF or an image")
    parser.add_argument("--page", type=limits.count, default=1, metavar="N", help="default: 1")
    parser.add_argument("--out", required=True, type=Path, metavar="PICTURE", help="a PNG to write")
    parser.add_argument("--language", default="", help="such as eng+fra (default: detect it)")
    parser.add_argument("--password", default="", help="for a PDF that needs one to open")


def run(arguments: Namespace) -> int:
    documents.interrupt_on_signals()
    source, out = arguments.file, arguments.out
    options = Options(("tables", "forms"), arguments.language, arguments.password)
    try:
        if not source.is_file():
            return _fail(f"{source}: There is no such file.")
        if out.suffix.lower() != ".png" or (out.exists() and out.samefile(source)):
            return _fail(f"{out}: The picture's name must end in .png, and differ from the file's.")
        with (
            tempfile.TemporaryDirectory(prefix="docflow-") as scratch,
            Pool(1, limits.task_timeout(), Path(scratch)) as pool,
        ):
            # Not every library can open a file whose name is not valid Unicode.
            (link := Path(scratch, "original")).symlink_to(source.absolute())
            call = partial(inspect_page, link, options, arguments.page, Path(scratch))
            pool.start(next(pool.idle_engines()), call)
            _, outcome = pool.next_outcome()
        if isinstance(outcome, Failure):
            return _fail(f"{source}: {outcome.reason}", status=1)
        picture, report = outcome
        out.write_bytes(picture)
    except (limits.BadNumber, OSError) as error:
        return _fail(f"docflow: {documents.reason(error)}")
    print(report)
    return 0


def _fail(message: str, status: int = documents.USAGE_ERROR) -> int:
    print(message, file=sys.stderr)
    return status
