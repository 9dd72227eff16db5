"""Process texts: claim a batch, run a module on it, and store the outcomes.

Modules run in an engine process of their own, which starts on demand and ends when idle.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from django.conf import settings

from docflow.core.database import surviving_errors
from docflow.jobs.models import TextQueue
from docflow.jobs.texts import claims
from docflow.jobs.texts.claims import Claimed, TextOutcome
from docflow.pipeline.batch_size import BatchSize
from docflow.pipeline.calls import Annotate, Annotated, CheckModule
from docflow.pipeline.engine import AttemptFailed, Engine
from docflow.workers.deadline import Deadline, Interrupted
from docflow.workers.heartbeat import Heartbeat

logger = logging.getLogger(__name__)

Value = TypeVar("Value")

TIMEOUT_SECONDS = 30  # for a check or a batch; one text alone has the task timeout
MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 1, 15  # seconds between checks of a missing back end
IDLE_SECONDS = 60


class QueueHead(NamedTuple):
    """A queue, with the rank of its first text."""

    queue: TextQueue
    rank: int


@dataclass
class ModuleState(BatchSize):
    """What this worker knows of a module: its batch size and whether it is available."""

    is_ready: bool = False
    next_check: float = 0
    pause: float = MIN_PAUSE_SECONDS

    def note_check(self, is_ready: bool) -> None:
        self.is_ready = is_ready
        if not is_ready:
            self.next_check = time.monotonic() + self.pause
        self.pause = MIN_PAUSE_SECONDS if is_ready else min(2 * self.pause, MAX_PAUSE_SECONDS)


class TextWork:
    """`run_urgent_task(rank)` runs a document task of that rank or better, if there is one."""

    def __init__(
        self, name: str, scratch: Path, heartbeat: Heartbeat, run_urgent_task: Callable[[int], bool]
    ) -> None:
        self.name, self.scratch, self.heartbeat = name, scratch, heartbeat
        self.run_urgent_task = run_urgent_task
        self.child: Engine | None = None
        self.last_call = 0.0
        self.module_states: defaultdict[str, ModuleState] = defaultdict(ModuleState)
        self.last_turns: defaultdict[str, float] = defaultdict(float)

    def first(self) -> QueueHead | None:
        """The best-ranked queue. Equals take turns, so one backlog holds up nobody else."""
        heads = [
            QueueHead(queue, rank)
            for queue, rank in claims.waiting_queues(settings.TEXT_MODULES)
            if time.monotonic() >= self.module_states[queue.module].next_check
        ]
        return min(heads, key=lambda one: (one.rank, self.last_turns[one.queue.pk]), default=None)

    def take(self, head: QueueHead) -> None:
        queue, state = head.queue, self.module_states[head.queue.module]
        self.last_turns[queue.pk] = time.monotonic()
        is_ready = state.is_ready and not queue.problem and self.child and self.child.is_alive
        # The module is checked before any claim. If it is unavailable, the texts stay free for
        # external workers, and its start-up time counts against no text's timeout.
        if not (is_ready or self._check(head)):
            return
        limits = int(state.count), state.characters
        if texts := claims.claim(queue, self.name, settings.LEASE_SECONDS, *limits):
            with self.heartbeat.renewing(claims.held(texts, self.name)):
                self._attempt(head, texts)

    def close_if_idle(self) -> None:
        if time.monotonic() > self.last_call + IDLE_SECONDS:
            self.close()

    def close(self) -> None:
        if self.child:
            self.child.kill()
        self.child = None

    def _check(self, head: QueueHead) -> bool:
        module = head.queue.module
        try:
            problem = self._call(CheckModule(module), str, Deadline(TIMEOUT_SECONDS), head.rank)
        except Interrupted:
            return False
        except AttemptFailed as error:
            problem = f"Its check failed. {error.failure.message}"
        self._report(head.queue, problem)
        return not problem

    def _report(self, queue: TextQueue, problem: str) -> None:
        self.module_states[queue.module].note_check(not problem)
        outdated = TextQueue.objects.filter(module=queue.module).exclude(problem=problem)
        if outdated.update(problem=problem) and problem:
            logger.warning("Texts for %s are left for outside workers: %s", queue.module, problem)

    def _attempt(self, head: QueueHead, texts: list[Claimed]) -> None:
        held, is_alone = claims.held(texts, self.name), len(texts) == 1
        seconds = settings.TASK_TIMEOUT if is_alone else min(settings.TASK_TIMEOUT, TIMEOUT_SECONDS)
        deadline = Deadline(seconds, held.exists)
        call = Annotate(head.queue.module, [text.input for text in texts])
        try:
            annotated = self._call(call, Annotated, deadline, head.rank)
        except Interrupted:
            deadline.retry_on_outage(lambda: claims.hand_back(held))
        except AttemptFailed as error:
            failure = error.failure
            logger.warning("%s failed on %s text(s): %s", call.module, len(texts), failure.code)
            if is_alone:
                deadline.retry_on_outage(lambda: claims.fail(held, failure.message))
            else:  # the culprit is unknown, so no attempt is counted and each is retried alone
                deadline.retry_on_outage(lambda: claims.hand_back(held, is_suspect=True))
        else:
            self._record(head.queue, texts, annotated, deadline)

    def _record(
        self, queue: TextQueue, texts: list[Claimed], annotated: Annotated, deadline: Deadline
    ) -> None:
        outcomes = [TextOutcome(*outcome) for outcome in annotated.outcomes]
        deadline.retry_on_outage(lambda: claims.finish(zip(texts, outcomes, strict=False)))
        if annotated.problem:
            deadline.retry_on_outage(lambda: claims.hand_back(claims.held(texts, self.name)))
            self._report(queue, annotated.problem)
        else:
            self.module_states[queue.module].adapt(
                [text.input for text in texts], annotated.seconds
            )

    def _call(
        self, call: CheckModule | Annotate, returns: type[Value], deadline: Deadline, rank: int
    ) -> Value:
        def while_waiting() -> None:
            """Run urgent document tasks while the module's process is busy."""
            while not child.has_answered:
                deadline.check()
                has_worked = False
                with surviving_errors("working"):
                    has_worked = self.run_urgent_task(rank)
                if not has_worked:
                    return

        if self.child and self.child.is_alive:
            child = self.child
        else:
            self.close()
            child = self.child = Engine(self.scratch / "modules")
        try:
            return child.call(call, returns, while_waiting)
        finally:
            self.last_call = time.monotonic()
