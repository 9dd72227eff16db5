"""What staff do to one job or many. Each calls the function that the API calls.

A request names every job that it acts on, never a filter, whose matches could change between
the page and the click.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from docflow.core.database import transactional
from docflow.core.errors import RequestError, as_request_error
from docflow.dashboard import audit
from docflow.dashboard.forms import PriorityForm, ResubmissionForm
from docflow.dashboard.idempotency import idempotent
from docflow.dashboard.jobs import reports
from docflow.dashboard.jobs.reports import ActionReport
from docflow.dashboard.pages import has_permission, is_number, is_update, page, requires
from docflow.dashboard.wording import counted
from docflow.jobs import control, submission
from docflow.jobs.models import Job
from docflow.web import archives
from ocr import DocumentError

MAX_JOBS_PER_ACTION = 1000


class Action(NamedTuple):
    label: str
    icon: str
    permission: str
    perform: Callable[[Job, Any], ActionReport] | None = None
    form: type[forms.Form] | None = None  # what to ask first
    advice: str = ""


def _stop(job: Job, form: None) -> ActionReport:
    return reports.OUTCOMES[control.stop(job.pk, unless_finished=True)]


def _resume(job: Job, form: None) -> ActionReport:
    return reports.OUTCOMES[control.resume(job.pk)]


def _change_priority(job: Job, form: PriorityForm) -> ActionReport:
    priority = form.cleaned_data["priority"]
    return reports.OUTCOMES[control.change_priority(job.pk, priority, unless_finished=True)]


@transactional
def _resubmit(job: Job, form: ResubmissionForm) -> ActionReport:
    job = control.lock(job.pk)  # two people may be resubmitting the same failures
    if job.status == Job.Status.FAILED and Job.objects.filter(resubmission_of=job).exists():
        return reports.ALREADY_RESUBMITTED
    given = form.cleaned_data["priority"]
    priority = job.priority if given is None else given
    again = submission.resubmit(job, form.options(job.options), priority)
    control.change_priority(again.pk, priority)  # a client's highest priority does not bind staff
    return reports.RESUBMITTED


def _redeliver(job: Job, form: None) -> ActionReport:
    return reports.OUTCOMES[control.redeliver(job.pk)]


def _delete(job: Job, form: forms.Form) -> ActionReport:
    control.delete(job.pk)
    return reports.DELETED


ACTIONS = {
    "stop": Action("Stop", "pause", "jobs.change_job", _stop),
    "resume": Action("Resume", "play_arrow", "jobs.change_job", _resume),
    "priority": Action(
        "Change priority", "low_priority", "jobs.change_job", _change_priority, PriorityForm
    ),
    "resubmit": Action(
        "Resubmit",
        "replay",
        "jobs.add_job",
        _resubmit,
        ResubmissionForm,
        "This makes a new job and keeps the old one. Whatever you leave empty stays as it was, "
        "but a locked file needs its password again.",
    ),
    "redeliver": Action("Re-communicate", "send", "jobs.change_job", _redeliver),
    "zip": Action("Download as ZIP", "folder_zip", "jobs.view_job"),
    "delete": Action(
        "Delete", "delete", "jobs.delete_job", _delete, forms.Form, "This cannot be undone."
    ),
}


def allowed(request: HttpRequest) -> dict[str, Action]:
    return {name: one for name, one in ACTIONS.items() if has_permission(request, one.permission)}


@requires("jobs.view_job")
@idempotent
def act(request: HttpRequest) -> HttpResponseBase:
    """A GET only opens an action's form, so that other pages can link to it."""
    fields = request.POST if request.method == "POST" else request.GET
    name = fields.get("action", "")
    action = ACTIONS.get(name)
    if not action or (request.method != "POST" and not action.form):
        return _back_to_list(request, "Nothing was done. Select the jobs and choose an action.")
    if name not in allowed(request):
        raise PermissionDenied
    if not (ids := _chosen_ids(fields)):
        return _back_to_list(request, "Nothing was done, because no job was selected.")
    # The oldest first, so that resubmitted jobs keep their order.
    jobs = list(Job.objects.filter(pk__in=ids).select_related("client").order_by("id"))
    gone = Counter({reports.ALREADY_DELETED: len(ids) - len(jobs)})
    if not jobs:
        reports.add_messages(request, gone)
        return redirect(_list_address(request))
    if name == "zip":
        return _download(request, jobs, gone.total())
    form = None
    if action.form:
        answers = request.POST if "confirmed" in request.POST else None
        form = action.form(answers, initial=_present_values(jobs))
        if not form.is_valid():
            more = _other_copies(jobs) if name == "delete" else {}
            return _ask(request, name, jobs, form=form, gone=gone.total(), **more)
    counts = _perform(request, action, jobs, form) + gone
    if is_update(request):  # the switch in the list, whose row shows what happened
        return HttpResponse(status=204)
    reports.add_messages(request, counts, **(form.cleaned_data if form else {}))
    if name == "delete" and (others := _other_copies(jobs)["others"]):
        messages.info(request, f"An original was kept for {counted(len(others), 'other job')}.")
    if "filters" in request.POST or name == "delete":
        return redirect(_list_address(request))
    if name == "resubmit":
        newest = Job.objects.filter(resubmission_of=jobs[0]).order_by("-id").first()
        if newest and (counts[reports.RESUBMITTED] or counts[reports.ALREADY_RESUBMITTED]):
            return redirect("admin:job", newest.pk)
    return redirect("admin:job", jobs[0].pk)


def _chosen_ids(fields: QueryDict) -> set[int]:
    words = set(" ".join(fields.getlist("job")).split())
    if not all(map(is_number, words)):
        raise BadRequest("These are not the numbers of jobs.")
    if len(words) > MAX_JOBS_PER_ACTION:
        raise BadRequest(
            f"Nothing was done. One action takes {MAX_JOBS_PER_ACTION:,} jobs at most."
        )
    return set(map(int, words))


def _present_values(jobs: list[Job]) -> dict[str, Any]:
    if len(jobs) > 1:
        return {}
    return {"priority": jobs[0].priority, "outputs": jobs[0].options.outputs}


def _other_copies(jobs: list[Job]) -> dict[str, Any]:
    """The other jobs that have one of these jobs' originals, which deleting therefore leaves."""
    documents = {job.document_id for job in jobs if job.document_id}
    sharing = Job.objects.filter(document__in=documents).exclude(pk__in=[job.pk for job in jobs])
    others = list(sharing.order_by("id").only("file_name"))
    return {"others": others, "others_fit": len(jobs) + len(others) <= MAX_JOBS_PER_ACTION}


def _download(request: HttpRequest, jobs: list[Job], gone: int) -> HttpResponseBase:
    """Ask first if the ZIP will lack something."""
    prefetch_related_objects(jobs, "results", "document")
    contents = archives.contents_of(jobs)
    if (contents.omissions or gone) and "confirmed" not in request.POST:
        return _ask(request, "zip", jobs, omissions=contents.omissions, gone=gone)
    response = archives.download_jobs(jobs, contents)
    for job in jobs:
        audit.record(request, "Downloaded a ZIP of", job)
    return response


def _ask(request: HttpRequest, name: str, jobs: list[Job], **context: Any) -> HttpResponse:
    from_list = "filters" in request.POST
    return page(
        request,
        "dashboard/confirm.html",
        f"{ACTIONS[name].label}: {counted(len(jobs), 'job')}",
        name=name,
        action=ACTIONS[name],
        jobs=jobs,
        filters=request.POST.get("filters"),
        back=_list_address(request) if from_list else reverse("admin:job", args=[jobs[0].pk]),
        **context,
    )


def _perform(
    request: HttpRequest, action: Action, jobs: list[Job], form: forms.Form | None
) -> Counter[ActionReport]:
    """Apply the action to every job, even if it fails for some, and count the outcomes."""
    assert action.perform
    counts, answers = Counter[ActionReport](), form.cleaned_data if form else {}
    for job in jobs:
        try:
            report = action.perform(job, form)
        except Job.DoesNotExist:
            report = reports.ALREADY_DELETED
        except (DocumentError, RequestError, OSError) as error:
            report = reports.failed(as_request_error(error).message)
        if report.logged_as:
            audit.record(request, report.logged_as.format_map(answers), job)
        counts[report] += 1
    return counts


def _back_to_list(request: HttpRequest, warning: str) -> HttpResponse:
    messages.warning(request, warning)
    return redirect(_list_address(request))


def _list_address(request: HttpRequest) -> str:
    query = QueryDict(request.POST.get("filters", "")).urlencode()
    return reverse("admin:jobs") + (f"?{query}" if query else "")
