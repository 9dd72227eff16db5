"""Hand out a job's stored files."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404

from docflow.jobs.models import Job, Result
from docflow.pipeline.options import media_type


def download_result(result: Result) -> FileResponse:
    return _download(result.key, result.name, media_type(result.name))


def download_original(job: Job) -> FileResponse:
    if not job.document:
        raise Http404
    return _download(job.document.key, job.file_name, "application/octet-stream")


def _download(key: str, name: str, content_type: str) -> FileResponse:
    file = default_storage.open(key)
    response = FileResponse(file, as_attachment=True, filename=name, content_type=content_type)
    # The bytes are a stranger's: a browser must not run them as part of this site.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response["Cache-Control"] = "private"
    return response
