"""Write a finished job's files to its document's bucket, and keep the replies for retrieval."""

import io
import json
from collections.abc import Iterator
from typing import IO, Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models.functions import Now

from docflow.compat.enhancer import formats, tracking
from docflow.compat.enhancer.models import Submission
from docflow.core.storage import delete_folder, open_for_delivery
from docflow.deliveries.files import BucketFiles
from docflow.deliveries.models import Delivery
from docflow.jobs.models import Job


class EnhancerFiles(BucketFiles, tag="enhancer_files"):
    def files(self, delivery: Delivery) -> Iterator[tuple[str, IO[bytes]]]:
        submission = Submission.objects.select_related("job").get(pk=delivery.job_id)
        for key, text in Results(submission).files():
            yield key, io.BytesIO(text.encode())

    def on_accepted(self, delivery: Delivery) -> None:
        Submission.objects.filter(pk=delivery.job_id).update(completed_at=Now())


def post_results(job: Job) -> None:
    is_whole = job.status == Job.Status.DONE and set(tracking.OUTPUTS) <= set(job.options.outputs)
    if not is_whole:
        return
    if Submission.objects.filter(pk=job.pk).exists() or tracking.track_resubmission(job):
        EnhancerFiles(job.details["source"]["bucket"]).post(job.pk, job.client_id, job.priority)


class Results:
    def __init__(self, submission: Submission) -> None:
        self.submission = submission
        self.lines: dict[str, list[str]] = {}
        self.fields: dict[str, list[str]] = {}
        self.field_count = 0
        self.tables: dict[str, dict[str, Any]] = {}  # by the key of each one's file

    def files(self) -> Iterator[tuple[str, str]]:
        submission = self.submission
        for number, page in _pages(submission.job):
            self._gather(number, page)
            for index, table in enumerate(page.tables(), 1):
                suffix = f"-page-{number}-table-{index}.html"
                key = submission.file_key(submission.analysis_id, suffix)
                self.tables[key] = table.json()
                yield key, table.html()
        form_key = submission.file_key(submission.analysis_id, ".json")
        text_key = submission.file_key(submission.text_id, "-text.json")
        yield form_key, json.dumps(self.fields, indent=4, sort_keys=True)
        text = {name: formats.numbered_lines(lines) for name, lines in self.lines.items()}
        yield text_key, json.dumps(text, indent=4)
        self._record(form_key, text_key)

    def _gather(self, number: int, page: formats.BlockPage) -> None:
        self.lines[formats.page_name(number)] = page.lines()
        for key, value in page.fields():
            self.field_count += 1
            if key:
                self.fields.setdefault(key, []).append(value)

    def _record(self, form_key: str, text_key: str) -> None:
        summary = {
            "NumPages": len(self.lines),
            "NumTables": len(self.tables),
            "NumFields": self.field_count,
            "NumLines": sum(map(len, self.lines.values())),
            "TableFiles": list(self.tables),
            "FormFiles": [form_key],
            "TextFiles": [text_key],
        }
        analysis = {
            "formfields": dict(sorted(self.fields.items())),
            "tables": list(self.tables.values()),
        }
        if not Submission.objects.filter(pk=self.submission.pk).update(
            summary=summary,
            analysis_key=self._store("enhancer-analysis.json", analysis),
            text_key=self._store("enhancer-text.json", self.lines),
        ):
            delete_folder(self.submission.job.folder)  # the job was deleted meanwhile

    def _store(self, name: str, reply: dict[str, Any]) -> str:
        key = f"{self.submission.job.folder}/{name}"
        return default_storage.save(key, ContentFile(json.dumps(reply).encode()))


def _pages(job: Job) -> Iterator[tuple[int, formats.BlockPage]]:
    """A page that could not be read is empty here, and named in the job's warnings."""
    from analysis.writers.blocks import page_blocks
    from docflow.pipeline.steps import decode_page

    for number, key in job.stored_pages.order_by("number").values_list("number", "key"):
        blocks = []
        if key:
            with open_for_delivery(key) as file:
                blocks = page_blocks(decode_page(file.read()), ("TABLES", "FORMS"))
        yield number, formats.BlockPage(blocks)
