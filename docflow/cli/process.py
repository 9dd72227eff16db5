"""Read documents on every core, with no server, and write each one's results to a folder."""

import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from docflow.cli import documents, invoice_export
from docflow.cli.documents import Reporter
from docflow.pipeline import limits
from docflow.pipeline.capacity import default_workers, memory_cap
from docflow.pipeline.local import LocalJob, LocalRun
from docflow.pipeline.options import Options
from docflow.pipeline.publishing import OutputFolder
from ocr import DocumentError, external


def add_arguments(parser: ArgumentParser) -> None:
    documents.add_arguments(parser)
    invoice_export.add_argument(parser)
    parser.add_argument(
        "--workers", type=limits.count, metavar="N", help="default: one for each core"
    )


def run(arguments: Namespace) -> int:
    documents.interrupt_on_signals()
    with closing(Reporter()) as reporter:
        try:
            _process(arguments, reporter)
        except (limits.BadNumber, DocumentError, external.CommandFailed, OSError) as error:
            reporter.fail("docflow", documents.reason(error))
            return documents.USAGE_ERROR
    return int(reporter.failed)


def _process(arguments: Namespace, reporter: Reporter) -> None:
    invoice_export.request_output(arguments)
    options = _usable_options(arguments)
    # A machine whose service only answers requests has DOCFLOW_WORKERS at 0.
    workers = arguments.workers or limits.setting("DOCFLOW_WORKERS", 0, least=0)
    for setting in (limits.task_timeout, limits.attempts, memory_cap):
        setting()  # a bad value is refused before anything is written
    out = documents.output_folder(arguments, reporter)
    if not out.sources:
        return
    export = invoice_export.InvoiceExport(arguments.export, out.sources, reporter)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (
        # Results are written beside their final place, so that moving them there is one step.
        tempfile.TemporaryDirectory(prefix=".docflow-", dir=arguments.out) as staging,
        tempfile.TemporaryDirectory(prefix="docflow-") as scratch,
    ):
        jobs = [
            LocalJob(source, Path(staging, str(index)), Path(scratch, str(index)))
            for index, source in enumerate(out.sources)
        ]
        with closing(LocalRun(jobs, options, workers or default_workers(), Path(scratch))) as run:
            for job in run.run():
                reporter.advance(job.source, job.pages, job.pages_done, job.ended, len(jobs))
                if job.ended and (folder := _publish(job, out, reporter)):
                    export.add(job.source, folder, job.results or [])
    export.write()


def _usable_options(arguments: Namespace) -> Options:
    """Report a module's missing back end now, and not after every file has been read."""
    if not arguments.modules:
        return Options().updated(vars(arguments))
    from analysis import nlp

    try:
        options = Options().updated(vars(arguments))
    except nlp.BrokenModule as error:
        raise DocumentError("module_unavailable", str(error)) from error
    for name in options.modules:
        if reason := nlp.why_unavailable(nlp.load(name)):
            raise DocumentError("module_unavailable", f"{name} cannot run. {reason}")
    return options


def _publish(job: LocalJob, out: OutputFolder, reporter: Reporter) -> Path | None:
    if job.failure:
        reporter.fail(job.source, job.failure.message)
        return None
    try:
        target = out.publish(job.source, job.staging, job.results or [])
    except OSError as error:
        reporter.fail(job.source, documents.reason(error))
        return None
    reporter.saved(job.source, target, job.pages, job.warnings)
    return target
