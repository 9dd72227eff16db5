"""The option --export: the invoices of every file that a command reads, in one workbook or CSV."""

import sys
import tempfile
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

import msgspec

from analysis.invoices.record import Invoice, Invoices
from docflow.cli.documents import Reporter
from docflow.pipeline.outputs import INVOICES_JSON
from ocr import DocumentError


def add_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--export",
        type=_target,
        metavar="FILE",
        help="also write every file's invoices to this one .xlsx or .csv file",
    )


def _target(text: str) -> Path:
    if Path(text).suffix.lower() not in (".xlsx", ".csv") or Path(text).is_dir():
        raise ArgumentTypeError("name a file that ends in .xlsx or .csv")
    return Path(text)


def request_output(arguments: Namespace) -> None:
    if arguments.export:
        arguments.outputs = ",".join(filter(None, [arguments.outputs, "invoices"]))


class InvoiceExport:
    """Does nothing without a target."""

    def __init__(self, target: Path | None, sources: list[Path], reporter: Reporter) -> None:
        self._target, self._reporter = target, reporter
        self._files: dict[Path, Path | None] = dict.fromkeys(sources)  # each one's invoices.json
        if not target:
            return
        if target.resolve() in map(Path.resolve, sources):
            message = f"{target} is also an input. Export to a place outside the folders to read."
            raise DocumentError("invalid_request", message)
        target.parent.mkdir(parents=True, exist_ok=True)

    def add(self, source: Path, folder: Path, results: list[str]) -> None:
        if INVOICES_JSON in results:
            self._files[source] = folder / INVOICES_JSON

    def write(self) -> None:
        """The file appears only when it is complete."""
        if not (target := self._target):
            return
        from analysis.writers.invoice_exports import write_csv, write_workbook

        counts = {True: 0, False: 0}  # by whether they need a review

        def entries() -> Iterator[tuple[list[str], Invoice]]:
            for name, invoice in self._invoices():
                counts[invoice.needs_review] += 1
                yield [name], invoice

        with tempfile.TemporaryDirectory(prefix=".docflow-", dir=target.parent) as staging:
            path = Path(staging, target.name)
            if target.suffix.lower() == ".xlsx":
                write_workbook(entries(), path, ["file"])
            else:
                with path.open("w", encoding="utf-8-sig", newline="") as file:
                    write_csv(entries(), file, ["file"])
            path.replace(target)
        summary = f"{target}: {counts[False]} passed, {counts[True]} to review"
        self._reporter.say(summary, sys.stdout)

    def _invoices(self) -> Iterator[tuple[str, Invoice]]:
        """In the order of the files, with the second copy of an invoice flagged."""
        from analysis.invoices import duplicates

        seen: dict[str, str] = {}
        for source, path in self._files.items():
            if not path:  # its failure has been reported
                continue
            name = str(source).encode(errors="replace").decode()
            if not (found := msgspec.json.decode(path.read_bytes(), type=Invoices).invoices):
                self._reporter.say(f"{source}: warning: No invoice was found.", sys.stderr)
            for invoice in found:
                keys = sorted(duplicates.identities(invoice))
                if first := next((seen[key] for key in keys if key in seen), None):
                    invoice.checks.insert(0, duplicates.flagged(f"It is also in {first}."))
                    invoice.needs_review = True
                for key in keys:
                    seen.setdefault(key, name)
                yield name, invoice
