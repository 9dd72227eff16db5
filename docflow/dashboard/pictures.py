"""Pictures of pages, drawn when they are asked for.

An uploaded file is never opened in the web process. Each web process keeps engine processes of its
own for this, with the workers' memory cap but outside their queue. A locked document cannot
be opened once its password is erased, so a worker keeps an encrypted picture of each page that it
reads. Those are decrypted in memory only. The admin site forbids browsers to keep any picture,
so none outlasts its job or a login.
"""

import os
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.templatetags.static import static

from docflow.core.crypto import cipher
from docflow.dashboard.pages import requires
from docflow.dashboard.viewer import stored_page
from docflow.jobs import originals
from docflow.jobs.models import Job
from docflow.pipeline.calls import Draw
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.pipeline.options import Options

PAGE_PIXELS, THUMBNAIL_PIXELS = 1800, 400
TIMEOUT_SECONDS = 20
DOCUMENT_OPEN_SECONDS = 10
IDLE_SECONDS = 600


class PageRenderer:
    """One engine process, started on demand and ended when it has long been idle."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engine: Engine | None = None
        self._timer: threading.Timer | None = None

    def draw(self, call: Draw) -> bytes:
        """Raises AttemptFailed or TimeoutError."""
        if not self._lock.acquire(timeout=TIMEOUT_SECONDS):
            raise TimeoutError
        deadline = time.monotonic() + TIMEOUT_SECONDS

        def check_deadline() -> None:
            if time.monotonic() > deadline:
                raise TimeoutError

        try:
            if not (self._engine and self._engine.is_alive):
                self._end_child()
                self._engine = Engine(self._scratch)
            return self._engine.call(call, bytes, check_deadline)
        finally:
            self._when_idle(DOCUMENT_OPEN_SECONDS, self._close_document)
            self._lock.release()

    def _when_idle(self, seconds: float, step: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, step)
        self._timer.daemon = True
        self._timer.start()

    def _close_document(self) -> None:
        """An open file would outlast the deletion of its job."""
        with self._lock:
            if self._engine:
                self._engine.close_document()
            self._when_idle(IDLE_SECONDS, self.stop)

    def stop(self) -> None:
        with self._lock:
            self._end_child()

    def _end_child(self) -> None:
        if self._engine:
            self._engine.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def _scratch(self) -> Path:
        return settings.RUN_DIR / "pictures" / f"{os.getpid()}-{id(self)}"


# Two, so that the viewer never waits for a screenful of thumbnails.
RENDERERS = {PAGE_PIXELS: PageRenderer(), THUMBNAIL_PIXELS: PageRenderer()}


@requires("jobs.view_job")
def picture(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    return _served(pk, number, PAGE_PIXELS)


@requires("jobs.view_job")
def thumbnail(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    return _served(pk, number, THUMBNAIL_PIXELS)


def _served(pk: int, number: int, side: int) -> HttpResponse:
    job = get_object_or_404(Job.objects.select_related("document"), pk=pk)
    if not job.document or not 1 <= number <= (job.pages or 0):
        raise Http404
    try:
        if default_storage.exists(key := job.picture_key(number)):  # it is the thumbnail too
            data = cipher().decrypt(_read(key))
        elif side == THUMBNAIL_PIXELS:
            data = _thumbnail(job, number)
        else:
            data = _drawn(job, number, side)
    except (AttemptFailed, InvalidToken, OSError):
        return redirect(static("dashboard/no-picture.svg"))
    return HttpResponse(data, content_type="image/jpeg")


def _read(key: str) -> bytes:
    with default_storage.open(key) as file:
        return file.read()


def _thumbnail(job: Job, number: int) -> bytes:
    key = f"{job.folder}/thumbnail-{number}"
    if default_storage.exists(key):
        return _read(key)
    data = _drawn(job, number, THUMBNAIL_PIXELS)
    default_storage.save(key, ContentFile(data))
    if not Job.objects.filter(pk=job.pk).exists():  # it was deleted while this was drawn
        default_storage.delete(key)
    return data


def _drawn(job: Job, number: int, side: int) -> bytes:
    analysed = stored_page(job, number)
    turn = analysed.page.turn if analysed else 0
    path = originals.source_path(job)
    return RENDERERS[side].draw(Draw(Path(path), Options(), number, side, turn))
