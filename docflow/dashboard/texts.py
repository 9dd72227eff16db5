"""The Texts page: each module's counts and workers, and the actions on all of its texts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

from analysis import nlp
from docflow.accounts.models import Client
from docflow.core.database import from_now
from docflow.dashboard import audit
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.pages import confirmation_page, has_permission, is_number, page, requires
from docflow.dashboard.texts_csv import csv_of
from docflow.dashboard.wording import counted
from docflow.jobs.models import Job, Text, TextQueue
from docflow.jobs.texts import queues as text_queues
from docflow.jobs.texts.packing import unpack
from docflow.workers.models import Worker

State = Text.State

OUTSIDE_WORKER_GONE_SECONDS = 60
FAILURES_PER_PAGE = 50


class TextAction(NamedTuple):
    change: Callable[..., None]  # takes the queues
    logged_as: str
    states: Sequence[str]  # of the texts that it changes
    condition: str  # those states in words, to follow "No text"
    permission: str = "jobs.change_job"


ACTIONS = {
    "stop": TextAction(text_queues.stop, "Stopped the texts", Text.OPEN, "is waiting or running"),
    "resume": TextAction(text_queues.resume, "Resumed the texts", [State.HELD], "is stopped"),
    "retry": TextAction(
        text_queues.retry_errors, "Retried the failed texts", [State.FAILED], "can be retried"
    ),
    "delete": TextAction(
        text_queues.delete, "Deleted the texts", State.values, "is left", "jobs.delete_job"
    ),
}


@dataclass
class ModuleRow:
    module: str
    counts: Counter[str] = field(default_factory=Counter)
    pace: float = 0  # texts a second
    problem: str = ""
    unserved: int = 0  # how many wait in queues that no worker serves

    @property
    def seconds_left(self) -> float | None:
        left = sum(self.counts[state] for state in Text.OPEN)
        return left / self.pace if left and self.pace and not self.unserved else None


@requires("jobs.view_job")
@idempotent
def modules(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _act(request)
    return page(
        request,
        "dashboard/texts.html",
        "Texts",
        rows=_rows(_chosen_queues(request)),
        namespaces=sorted(_namespaces().items(), key=lambda item: item[1]),
        namespace=request.GET.get("namespace", ""),
    )


@requires("jobs.view_job")
def export(request: HttpRequest, module: str) -> StreamingHttpResponse:
    if not (queues := list(_chosen_queues(request).filter(module=module))):
        raise Http404
    audit.record(request, "Exported the texts", module)
    response = StreamingHttpResponse(
        csv_of(queues, _namespaces()), content_type="text/csv; charset=utf-8"
    )
    response["Content-Disposition"] = content_disposition_header(True, f"{module}.csv") or ""
    return response


def batch_context(request: HttpRequest, job: Job) -> dict[str, Any]:
    """What parts/batch.html shows: one page of a batch's failed texts, with their errors."""
    failed = job.texts.filter(state=State.FAILED).order_by("id").values_list("name", "output")
    shown = Paginator(failed, FAILURES_PER_PAGE).get_page(request.GET.get("page"))
    return {"failures": [(name, unpack(error)) for name, error in shown], "failures_page": shown}


def unserved_queues(workers: list[Worker]) -> set[TextQueue]:
    """Those with texts waiting that neither our workers nor an outside one will take."""
    texts = Text.objects.filter(queue=OuterRef("pk"))
    idle = TextQueue.objects.filter(
        Exists(texts.filter(state=State.WAITING)), ~Exists(texts.filter(state=State.RUNNING))
    ).exclude(asked_at__gte=from_now(-OUTSIDE_WORKER_GONE_SECONDS))
    return {
        queue
        for queue in idle
        if queue.problem or not any(worker.takes(queue.module) for worker in workers)
    }


def _act(request: HttpRequest) -> HttpResponse:
    name, module = request.POST.get("action", ""), request.POST.get("module", "")
    queues = _chosen_queues(request).filter(module=module)
    if name not in ACTIONS or not queues:
        raise Http404
    action = ACTIONS[name]
    if not has_permission(request, action.permission):
        raise PermissionDenied
    affected = Text.objects.filter(queue__in=list(queues), state__in=action.states)
    if name == "retry":  # a text that was processed elsewhere has no input to run again
        affected = affected.filter(input__isnull=False)
    if not affected.exists():
        messages.warning(request, f"Nothing was done: no text of {module} {action.condition}.")
        return redirect(request.get_full_path())
    if name != "delete":
        action.change(queues)
    elif is_number(last_id := request.POST.get("last_id", "")):
        action.change(queues, int(last_id))
        if later := affected.filter(pk__gt=last_id).count():
            kept = f"Kept {counted(later, 'text')} that arrived after you were asked."
            messages.info(request, kept)
    else:
        return _ask_before_deleting(request, module, affected)
    audit.record(request, action.logged_as, module)
    messages.success(request, f"{action.logged_as} of {module}.")
    return redirect(request.get_full_path())


def _ask_before_deleting(request: HttpRequest, module: str, texts: QuerySet[Text]) -> HttpResponse:
    """The form names the last text that was counted, so that no later one is deleted."""
    found = texts.aggregate(total=Count("id"), last_id=Max("id"))
    title = f"Delete the texts of {module}?"
    total = counted(found["total"], "text")
    warning = f"This deletes {total}, with every result. It cannot be undone."
    fields = {"action": "delete", "module": module, "last_id": str(found["last_id"])}
    return confirmation_page(request, title, warning, "Delete", request.get_full_path(), **fields)


def _chosen_queues(request: HttpRequest) -> QuerySet[TextQueue]:
    queues = TextQueue.objects.order_by("namespace")
    namespace = request.GET.get("namespace")
    return queues.filter(namespace=namespace) if namespace else queues


def _rows(queues: QuerySet[TextQueue]) -> list[ModuleRow]:
    rows = {name: ModuleRow(name) for name in nlp.known_names()}
    unserved = unserved_queues(list(Worker.objects.alive()))
    for queue, counts in text_queues.counts(queues).items():
        row = rows.setdefault(queue.module, ModuleRow(queue.module))
        row.counts += counts
        row.problem = row.problem or queue.problem
        if counts[State.WAITING] or counts[State.RUNNING]:
            row.pace += text_queues.pace(queue)
        if queue in unserved:
            row.unserved += counts[State.WAITING]
    return sorted(rows.values(), key=lambda row: (not row.counts, row.module))


def _namespaces() -> dict[str, str]:
    """Those that have texts, each with the name that staff know it by."""
    own = {one.namespace: one.name for one in Client.objects.filter(shared_namespace="")}
    used = TextQueue.objects.values_list("namespace", flat=True).distinct()
    return {namespace: own.get(namespace, f"{namespace} (shared)") for namespace in used}
