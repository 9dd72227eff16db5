"""What staff do to one job or many. Each calls the function that the API calls."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from docflow.dashboard import audit
from docflow.dashboard.forms import PriorityForm, ResubmissionForm
from docflow.dashboard.jobs.filters import Filters
from docflow.dashboard.pages import is_number, is_update, may, page
from docflow.dashboard.wording import counted
from docflow.jobs import archive, control, submission
from docflow.jobs.models import Job
from ocr import DocumentError

MOST_AT_ONCE = 1000


class Action(NamedTuple):
    label: str
    icon: str
    permission: str
    deed: str  # in the past tense; it may quote the form's fields
    perform: Callable[[Job, Any], Job | None] = lambda job, form: None
    form: type[forms.Form] | None = None  # what to ask first
    advice: str = ""


def _resubmit(job: Job, form: ResubmissionForm) -> Job:
    return submission.resubmit(job, form.options(job.options), form.cleaned_data["priority"])


ACTIONS = {
    "stop": Action(
        "Stop", "pause", "jobs.change_job", "Stopped", lambda job, _: control.stop(job.pk)
    ),
    "resume": Action(
        "Resume", "play_arrow", "jobs.change_job", "Resumed", lambda job, _: control.resume(job.pk)
    ),
    "priority": Action(
        "Change priority",
        "low_priority",
        "jobs.change_job",
        "Gave priority {priority} to",
        lambda job, form: control.change_priority(job.pk, form.cleaned_data["priority"]),
        PriorityForm,
    ),
    "resubmit": Action(
        "Resubmit",
        "replay",
        "jobs.add_job",
        "Resubmitted",
        _resubmit,
        ResubmissionForm,
        "This makes a new job and keeps the old one. Whatever you leave empty stays as it was, "
        "but a locked file needs its password again.",
    ),
    "redeliver": Action(
        "Re-communicate",
        "send",
        "jobs.change_job",
        "Re-communicated",
        lambda job, _: control.redeliver(job.pk),
    ),
    "zip": Action("Download as ZIP", "folder_zip", "jobs.view_job", "Downloaded a ZIP of"),
    "delete": Action(
        "Delete",
        "delete",
        "jobs.delete_job",
        "Deleted",
        lambda job, _: control.delete(job.pk),
        forms.Form,
        "The results and the original file go too. This cannot be undone.",
    ),
}


def allowed(request: HttpRequest) -> dict[str, Action]:
    return {name: one for name, one in ACTIONS.items() if may(request, one.permission)}


@require_POST
def act(request: HttpRequest) -> HttpResponseBase:
    name = request.POST.get("action", "")
    if name not in allowed(request):
        raise PermissionDenied
    action, jobs = ACTIONS[name], _chosen(request)
    if not jobs:
        messages.warning(request, "Nothing was done, because no job was selected.")
        return redirect(_list_address(request))
    form = None
    if action.form:
        answers = request.POST if "confirmed" in request.POST else None
        form = action.form(answers, initial=_present_values(jobs))
        if not form.is_valid():
            return _ask(request, name, jobs, form)
    made = _perform(request, action, jobs, form)
    if name == "zip":
        prefetch_related_objects(jobs, "results", "document")
        return archive.download_jobs(jobs)
    if is_update(request):
        return HttpResponse(status=204)
    if "filters" in request.POST or name == "delete":
        return redirect(_list_address(request))
    return redirect("admin:job", (made or jobs)[0].pk)


def _chosen(request: HttpRequest) -> list[Job]:
    if "everything" in request.POST:
        jobs = Filters(QueryDict(request.POST.get("filters", ""))).jobs()
    else:
        ids = " ".join(request.POST.getlist("job")).split()
        if not all(map(is_number, ids)) or len(ids) > MOST_AT_ONCE:
            raise BadRequest("These are not the numbers of jobs.")
        jobs = Job.objects.filter(pk__in=ids)
    chosen = list(jobs.select_related("client").order_by("-id")[:MOST_AT_ONCE])
    return chosen[::-1]  # so that resubmitted jobs keep their order


def _present_values(jobs: list[Job]) -> dict[str, Any]:
    if len(jobs) > 1:
        return {}
    return {"priority": jobs[0].priority, "outputs": jobs[0].outputs}


def _ask(request: HttpRequest, name: str, jobs: list[Job], form: forms.Form) -> HttpResponse:
    from_list = "filters" in request.POST
    return page(
        request,
        "dashboard/confirm.html",
        f"{ACTIONS[name].label}: {counted(len(jobs), 'job')}",
        name=name,
        action=ACTIONS[name],
        jobs=jobs,
        form=form,
        filters=request.POST.get("filters"),
        back=_list_address(request) if from_list else reverse("admin:job", args=[jobs[0].pk]),
    )


def _perform(
    request: HttpRequest, action: Action, jobs: list[Job], form: forms.Form | None
) -> list[Job]:
    """Go on past a job that refuses, and say how it went. Returns the jobs that were made."""
    deed = action.deed.format_map(form.cleaned_data if form else {})
    outcomes, refusals = [], Counter[str]()
    for job in jobs:
        with suppress(Job.DoesNotExist):  # someone else has just deleted it
            try:
                outcomes.append(action.perform(job, form))
            except DocumentError as error:
                refusals[error.message] += 1
            else:
                audit.record(request, deed, job)
    if outcomes and not is_update(request) and action is not ACTIONS["zip"]:
        messages.success(request, f"{deed} {counted(len(outcomes), 'job')}.")
    for reason, count in refusals.items():
        messages.warning(request, f"Skipped {counted(count, 'job')}. {reason}")
    return [job for job in outcomes if job]


def _list_address(request: HttpRequest) -> str:
    query = QueryDict(request.POST.get("filters", "")).urlencode()
    return reverse("admin:jobs") + (f"?{query}" if query else "")
