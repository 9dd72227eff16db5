"""Post deliveries, lease them to senders, and retry them until their receivers accept them."""

import logging
from collections.abc import Collection

import msgspec
from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from docflow.core.database import digest, from_now, transactional
from docflow.core.errors import RequestError
from docflow.core.wakeups import Topic, notify_on_commit
from docflow.deliveries.exchange import ANSWER_BYTES, Answer
from docflow.deliveries.messages import INVOICE_EVENT, Message, decode
from docflow.deliveries.models import Delivery, DeliveryAttempt
from ocr.errors import DocumentError

logger = logging.getLogger(__name__)
State = Delivery.State

# The back-off stops growing after this. With the default settings, the longest wait and an attempt
# that times out fit in five minutes together.
MAX_DOUBLINGS = 3
ATTEMPTS_KEPT = 50  # a receiver that never comes back must not fill the database
IS_INVOICE_EVENT = Q(message__type=INVOICE_EVENT)


def post(job_id: int, client_id: int, url: str, message: Message, priority: int = 0) -> Delivery:
    """Queue a message. Call this in the transaction that makes the change which it reports."""
    notify_on_commit(Topic.DELIVERIES)
    return Delivery.objects.create(
        job_id=job_id,
        client_id=client_id,
        url=url,
        receiver=digest(message.receiver(url)),
        message=msgspec.to_builtins(message),
        rank=-priority,
    )


def undelivered(job_id: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(job_id=job_id).exclude(state=State.DELIVERED)


def hold(deliveries: QuerySet[Delivery]) -> None:
    deliveries.filter(state__in=[State.WAITING, State.SENDING]).update(state=State.HELD)


def send_now(deliveries: QuerySet[Delivery]) -> None:
    _make_due(deliveries.filter(state__in=[State.WAITING, State.HELD, State.GONE]))


def send_again(job_id: int) -> None:
    """Queue the job's delivered messages again, except those that may be outdated."""
    _make_due(Delivery.objects.filter(~IS_INVOICE_EVENT, job_id=job_id, state=State.DELIVERED))


def claim(busy_receivers: Collection[str]) -> Delivery | None:
    """Lease the most urgent delivery that is due, or whose sender has died."""
    due = Delivery.objects.filter(state__in=[State.WAITING, State.SENDING], due_at__lte=Now())
    candidates = due.exclude(receiver__in=busy_receivers).order_by("rank", "id")
    while found := candidates.values_list("id", "attempt_count").first():
        pk, attempts = found
        lease = from_now(settings.LEASE_SECONDS)
        if due.filter(pk=pk, attempt_count=attempts).update(
            state=State.SENDING, due_at=lease, attempt_count=attempts + 1
        ):
            return Delivery.objects.select_related("client").filter(pk=pk).first()
    return None


def renew(delivery: Delivery) -> None:
    _leased(delivery).update(due_at=from_now(settings.LEASE_SECONDS))


def send(delivery: Delivery) -> None:
    """Make one attempt at a claimed delivery, and record its outcome."""
    message = decode(delivery.message)
    try:
        answer = message.send(delivery)
    except (OSError, DocumentError, RequestError) as error:
        answer = Answer(None, str(error)[:ANSWER_BYTES])
    except Exception:
        logger.exception("Job %s: its delivery could not be sent", delivery.job_id)
        answer = Answer(None, "Something went wrong. The server's log says what.")
    _record(delivery, message, answer)
    verdict = "taken" if message.is_accepted(answer) else "not taken"
    logger.info("Job %s: delivery %s (%s)", delivery.job_id, verdict, answer.status or answer.text)


def retry_seconds(attempts_made: int) -> int:
    return settings.RETRY_INTERVAL * 2 ** min(attempts_made - 1, MAX_DOUBLINGS)


@transactional
def _record(delivery: Delivery, message: Message, answer: Answer) -> None:
    is_accepted = message.is_accepted(answer)
    row = Delivery.objects.filter(pk=delivery.pk)
    if not row.select_for_update().exists():  # its job was deleted meanwhile
        return
    DeliveryAttempt.objects.create(
        delivery=delivery, taken=is_accepted, status=answer.status, answer=answer.text
    )
    _delete_old_attempts(delivery)
    if is_accepted:
        if row.filter(delivered_at=None).exists():
            message.on_accepted(delivery)
        row.update(state=State.DELIVERED, delivered_at=Now())
        _expedite_backlog(delivery.receiver)
    elif message.is_gone(answer):
        _leased(delivery).update(state=State.GONE)
    else:
        delay = max(retry_seconds(delivery.attempt_count), answer.retry_after)
        # A message that is refused while others are accepted must not be resent after each of their
        # successes. Nor may a message be sent before the time that Retry-After gave.
        may_expedite = not delivery.expedited and not answer.retry_after
        _leased(delivery).update(
            state=State.WAITING, due_at=from_now(delay), expedited=False, may_expedite=may_expedite
        )


def _make_due(deliveries: QuerySet[Delivery]) -> None:
    if deliveries.update(state=State.WAITING, due_at=Now()):
        notify_on_commit(Topic.DELIVERIES)


def _expedite_backlog(receiver: str) -> None:
    """The receiver works again, so its other pending deliveries skip their back-off."""
    backlog = Delivery.objects.filter(receiver=receiver, state=State.WAITING, due_at__gt=Now())
    backlog.filter(may_expedite=True).update(due_at=Now(), expedited=True)


def _delete_old_attempts(delivery: Delivery) -> None:
    if delivery.attempt_count > ATTEMPTS_KEPT:
        old = list(delivery.tries.order_by("-id").values_list("id", flat=True))[ATTEMPTS_KEPT:]
        DeliveryAttempt.objects.filter(pk__in=old).delete()


def _leased(delivery: Delivery) -> QuerySet[Delivery]:
    return Delivery.objects.filter(
        pk=delivery.pk, state=State.SENDING, attempt_count=delivery.attempt_count
    )
