"""Running totals of ended documents, which deleting jobs does not lower.

Each ended job adds a row, since workers would contend for a shared one. Rows are merged later.
"""

from collections import Counter

from django.db.models import Count

from docflow.core.database import BATCH_ROWS, transactional
from docflow.jobs.models import Job
from docflow.operations.models import CounterRow


def count(job: Job) -> None:
    if not job.is_batch:  # a batch ends again whenever more texts join it
        pages = job.pages or 0
        CounterRow.objects.create(client_id=job.client_id, status=job.status, jobs=1, pages=pages)


def merge() -> None:
    groups = CounterRow.objects.values_list("client_id", "status").annotate(rows=Count("*"))
    for client_id, status, rows in list(groups.filter(rows__gt=1)):
        for _ in range(0, rows, BATCH_ROWS):
            _merge_some(client_id, status)


@transactional
def _merge_some(client_id: int, status: str) -> None:
    alike = CounterRow.objects.filter(client_id=client_id, status=status)
    # Found first and then locked by key, so that MySQL holds up no worker that adds one.
    rows = CounterRow.objects.filter(
        pk__in=list(alike.values_list("pk", flat=True)[: BATCH_ROWS + 1])
    )
    totals: Counter[str] = Counter()
    for jobs, pages in rows.select_for_update().values_list("jobs", "pages"):
        totals.update(jobs=jobs, pages=pages)
    if totals:
        rows.delete()
        CounterRow.objects.create(client_id=client_id, status=status, **totals)
