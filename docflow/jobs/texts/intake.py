"""Accept texts. Submitting a name that the queue already has changes nothing."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db import connection

from docflow.accounts.models import Client
from docflow.core.database import chunks, placeholders, transactional
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.jobs.disk_space import check_free_space
from docflow.jobs.models import Job, Text, TextQueue
from docflow.jobs.submission import check_backlog
from docflow.jobs.texts import batches, lookup
from docflow.jobs.texts.packing import name_digest, pack

State = Text.State

DEFAULT_PRIORITY = -1  # below documents


class Row(NamedTuple):
    """The columns in which new texts differ."""

    name: str
    digest: str
    state: str
    size: int = 0
    fence: int = 0
    input: bytes | None = None
    output: bytes | None = None


def submit(
    client: Client,
    module: str,
    texts: Mapping[str, str],
    priority: int | None = None,
    requeue: Collection[str] = (),
) -> None:
    """Queue texts by name. A known one starts afresh only if its state is in `requeue`."""
    if priority is None:
        priority = client.capped(DEFAULT_PRIORITY)
    client.check_priority(priority)
    check_free_space()
    queue = TextQueue.of(client.namespace, module)
    for chunk in chunks(list(texts.items()), batches.MAX_TEXTS):
        rows = [
            Row(name, name_digest(queue, name), State.WAITING.value, len(text), input=pack(text))
            for name, text in chunk
        ]
        _accept(client, queue, rows, priority, requeue)


def adopt(client: Client, module: str, outcomes: Sequence[tuple[str, str, bool]]) -> None:
    """Import texts that were processed elsewhere, as (name, output, is_error).

    A result replaces a text of that name that has none yet. An error replaces nothing.
    """
    queue = TextQueue.of(client.namespace, module)
    unfinished = [state for state in State if state != State.DONE]
    for state, replaced in (State.DONE, unfinished), (State.FAILED, []):
        rows = [
            Row(name, name_digest(queue, name), state.value, fence=1, output=pack(output))
            for name, output, is_error in outcomes
            if is_error == (state == State.FAILED)
        ]
        for chunk in chunks(rows, batches.MAX_TEXTS):
            _accept(client, queue, chunk, client.capped(DEFAULT_PRIORITY), replaced)


@transactional
def _accept(
    client: Client, queue: TextQueue, rows: Sequence[Row], priority: int, replaced: Collection[str]
) -> None:
    _lock(queue)
    known = lookup.states(queue, (row.name for row in rows))
    # Texts that are known, or that were processed elsewhere, add nothing to the backlog.
    if any(row.state == State.WAITING and row.name not in known for row in rows):
        check_backlog(client)
    fences = _remove([row.digest for row in rows if known.get(row.name) in replaced], replaced)
    # A requeued text keeps its fencing token, so that a late result is still accepted.
    new = [
        row._replace(fence=max(row.fence, fences[row.digest])) if row.digest in fences else row
        for row in rows
        if row.name not in known or row.digest in fences
    ]
    if new:
        _insert(batches.job_for_texts(client, queue, priority, len(new)), new)
        notify_on_commit(Topic.TASKS)


def _lock(queue: TextQueue) -> None:
    """Serialise submissions to one queue, so that two cannot both insert the same name."""
    fields = {"namespace": queue.namespace, "module": queue.module}
    TextQueue.objects.select_for_update().get_or_create(pk=queue.pk, defaults=fields)


def _remove(digests: Sequence[str], states: Collection[str]) -> dict[str, int]:
    """Delete the texts that are still in these states, and return their fencing tokens."""
    fences = {}
    losses: Counter[int] = Counter()
    for chunk in chunks(digests):
        texts = Text.objects.filter(digest__in=chunk, state__in=states)
        found = list(texts.select_for_update().values_list("pk", "digest", "fence", "job_id"))
        Text.objects.filter(pk__in=[pk for pk, *_ in found]).delete()
        for _, digest, fence, job_id in found:
            fences[digest] = fence
            losses[job_id] += 1
    for job_id, count in losses.items():
        batches.reopen(job_id, -count)
    return fences


def _insert(job: Job, rows: Sequence[Row]) -> None:
    """In plain SQL, which takes a fifth of the time of `bulk_create`."""
    alike = {
        "queue_id": job.text_queue_id,
        "job_id": job.pk,
        "rank": -job.priority,
        "attempts": 0,
        "holder": "",
        "is_suspect": False,
    }
    columns = [connection.ops.quote_name(column) for column in (*Row._fields, *alike)]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Text._meta.db_table} ({', '.join(columns)})"
            f" VALUES ({placeholders(columns)})",
            [(*row, *alike.values()) for row in rows],
        )
