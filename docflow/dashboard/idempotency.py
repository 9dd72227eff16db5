"""Carry out a form that is sent twice only once, and tell the repeat what happened.

Django masks the CSRF token afresh for every page that it renders. Two POSTs with the same token
and the same fields are therefore one form, sent again by a double click or a reload. The first
inserts a `FormSubmission`, whose primary key settles a race between processes. A repeat waits for
the first one's answer, which is stored encrypted under a key that needs the browser's own token.
"""

import json
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.cookie import MessageDecoder, MessageEncoder
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import IntegrityError, transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from docflow.core.crypto import cipher
from docflow.core.database import from_now
from docflow.dashboard.models import FormSubmission
from docflow.dashboard.pages import error_page

WAIT_SECONDS = 25
POLL_SECONDS = 0.1
REPEATED = "This form was sent more than once. It was carried out only once."
UNFINISHED = (
    "This form was sent before, and that request is still running or was cut short. It was not "
    "carried out again. See what has been done, and open the form afresh for anything that is left."
)

View = Callable[..., Any]


def idempotent(
    view: View, show_again: Callable[[HttpRequest, Any], HttpResponse] | None = None
) -> View:
    """Make a view safe to POST to twice. Call it outside any transaction.

    A view that has acted must answer with a redirect, which a repeat gets too, with the same
    messages. It may instead set `receipt` on its response to a JSON value, from which
    `show_again` makes the repeat's page. Any other response, such as a form with errors or a
    download, means that nothing was changed, so a repeat runs the view again.
    """

    @wraps(view)
    def guarded_view(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if "csrfmiddlewaretoken" not in request.POST or request.FILES:
            return view(request, *args, **kwargs)
        form = json.dumps([request.user.pk, request.path, sorted(request.POST.lists())])
        key = salted_hmac("docflow.once", form, algorithm="sha256").hexdigest()
        submission = FormSubmission.objects.filter(key=key)
        deadline = time.monotonic() + WAIT_SECONDS
        while not _claim(key):
            earlier = submission.first()
            if earlier and earlier.encrypted_answer:
                answer = json.loads(
                    cipher(form).decrypt(earlier.encrypted_answer), cls=MessageDecoder
                )
                if show_again and answer["receipt"]:
                    return show_again(request, answer["receipt"])
                return _redirect_again(request, answer)
            if (earlier and earlier.has_failed) or time.monotonic() > deadline:
                return error_page(request, 409, "Already sent", UNFINISHED)
            time.sleep(POLL_SECONDS)
        try:
            response = view(request, *args, **kwargs)
        except (BadRequest, Http404, PermissionDenied):
            submission.delete()
            raise
        except Exception:  # part of the work may have been done
            submission.update(has_failed=True)
            raise
        if answer := _answer(request, response):
            encrypted = cipher(form).encrypt(json.dumps(answer, cls=MessageEncoder).encode())
            submission.update(encrypted_answer=encrypted.decode())
        else:
            submission.delete()
        return response

    return guarded_view


def _claim(key: str) -> bool:
    if FormSubmission.objects.filter(key=key).exists():
        return False
    # A form cannot outlive its session, because every login changes the CSRF secret.
    FormSubmission.objects.filter(at__lt=from_now(-settings.SESSION_COOKIE_AGE)).delete()
    try:
        with transaction.atomic():
            FormSubmission.objects.create(key=key)
    except IntegrityError:
        return False
    return True


def _answer(request: HttpRequest, response: HttpResponse) -> dict[str, Any] | None:
    if receipt := getattr(response, "receipt", None):
        return {"receipt": receipt}
    if isinstance(response, HttpResponseRedirect):
        return {"receipt": None, "location": response.url, "messages": _merge_messages(request, [])}
    return None


def _redirect_again(request: HttpRequest, answer: dict[str, Any]) -> HttpResponse:
    _merge_messages(request, [*answer["messages"], Message(messages.INFO, REPEATED)])
    return HttpResponseRedirect(answer["location"])


def _merge_messages(request: HttpRequest, more: list[Any]) -> list[Any]:
    """Queue those of `more` that are not waiting to be shown already, and return all that are."""
    waiting = list(messages.get_messages(request))  # reading them takes them off the queue
    waiting += [message for message in more if message not in waiting]
    for message in waiting:
        messages.add_message(request, message.level, message.message, message.extra_tags or "")
    return waiting
