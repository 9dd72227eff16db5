"""The list of the documents in a job's file."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest

from docflow.jobs.models import Job
from docflow.pipeline.outputs import document_file

DOCUMENTS_PER_PAGE = 25


def context(request: HttpRequest, job: Job, results: Collection[str]) -> dict[str, Any]:
    """What parts/subdocuments.html shows. A file that is just one document needs no list."""
    paginator = Paginator(job.subdocuments.all(), DOCUMENTS_PER_PAGE)
    if paginator.count <= 1 and document_file(1) not in results:
        return {}
    shown = paginator.get_page(request.GET.get("documents"))
    files = (document_file(each.number) for each in shown)
    rows = [
        (each, page_ranges(each.pages), file if file in results else None)
        for each, file in zip(shown, files, strict=True)
    ]
    return {"subdocuments": rows, "subdocuments_page": shown}


def page_ranges(pages: list[int]) -> str:
    """Such as "1, 3-5", with en dashes."""
    runs = (list(run) for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    return ", ".join(
        f"{run[0][1]}\u2013{run[-1][1]}" if len(run) > 1 else str(run[0][1]) for run in runs
    )
