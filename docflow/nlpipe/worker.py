"""Claim texts, run a module on them, and store the results."""

import logging
import time
from contextlib import suppress

from analysis import nlp
from docflow.nlpipe.client import (
    DONE,
    ERROR,
    Client,
    Completion,
    NLPipeError,
    Unreachable,
    without_bom,
)
from docflow.pipeline.batch_size import BatchSize

logger = logging.getLogger(__name__)

IDLE_SECONDS = 1.0
UNAVAILABLE_SECONDS = 5.0
MAX_BATCH_TEXTS = 256


class ModuleWorker:
    def __init__(self, client: Client, module: nlp.Module) -> None:
        self._client, self._module = client, module
        self._batch_size = BatchSize()
        self._is_checked = False
        self._has_connected = False
        self._paused_until = 0.0
        self._last_warning = ""

    def run(self, quit: bool = False) -> None:
        """Work for ever. With `quit`, only while there are texts and a way to process them."""
        with self._client.working(self._module.name):
            while True:
                try:
                    if self._work_once():
                        continue
                except nlp.Unavailable as error:
                    if quit:
                        raise
                    self._report_missing(error)
                    time.sleep(UNAVAILABLE_SECONDS)
                    continue
                except Unreachable as error:
                    if quit and not self._has_connected:
                        raise
                    self._warn_once(f"{error} Trying again.")
                else:
                    if quit:
                        return
                time.sleep(IDLE_SECONDS)

    def run_one_batch(self) -> bool:
        """One batch, for a process that has other work too. False if there was nothing to do."""
        if time.monotonic() < self._paused_until:
            return False
        try:
            with self._client.working(self._module.name):
                return self._work_once()
        except nlp.Unavailable as error:
            self._report_missing(error)
            self._paused_until = time.monotonic() + UNAVAILABLE_SECONDS
            return False

    def _work_once(self) -> bool:
        """Process one batch. False if no text was waiting."""
        if not self._is_checked and (reason := nlp.why_unavailable(self._module)):
            raise nlp.Unavailable(reason)
        self._is_checked = True
        count = min(int(self._batch_size.count), MAX_BATCH_TEXTS)
        tasks = dict(self._client.get_tasks(self._module.name, count))
        self._has_connected = True
        if not tasks:
            return False
        started = time.monotonic()
        self._process(tasks)
        self._batch_size.adapt(tasks.values(), time.monotonic() - started)
        self._last_warning = ""
        return True

    def _report_missing(self, error: nlp.Unavailable) -> None:
        self._warn_once(f"{self._module.name} is waiting for its back end. {error}")

    def _warn_once(self, message: str) -> None:
        if message != self._last_warning:
            logger.warning("%s", message)
        self._last_warning = message

    def _process(self, tasks: dict[str, str]) -> None:
        outcomes = nlp.process_all(self._module, [without_bom(text) for text in tasks.values()])
        try:
            self._store([self._completion(*pair) for pair in zip(tasks, outcomes, strict=True)])
        except (nlp.Unavailable, KeyboardInterrupt, OSError):
            self._is_checked = False
            with suppress(NLPipeError):  # then their leases expire
                self._client.release(self._module.name, tasks)
            raise

    def _completion(self, id: str, outcome: str | Exception) -> Completion:
        if isinstance(outcome, str):
            logger.debug("Processed %s/%s", self._module.name, id)
            return Completion(id, DONE, outcome)
        logger.error("Failed on %s/%s", self._module.name, id, exc_info=outcome)
        message = str(outcome) or type(outcome).__name__
        return Completion(id, ERROR, message.encode(errors="replace").decode())

    def _store(self, completions: list[Completion]) -> None:
        """Store the completions. If one is refused, the others are still stored."""
        try:
            self._store_with_retries(completions)
        except NLPipeError as error:
            if len(completions) > 1:
                for completion in completions:
                    self._store([completion])
            elif completions[0].state == DONE:
                failure = NLPipeError(f"The result could not be stored. {error}")
                self._store([self._completion(completions[0].id, failure)])
            else:
                logger.error("Cannot store the error of %s. %s", completions[0].id, error)

    def _store_with_retries(self, completions: list[Completion]) -> None:
        """Retry while the server is unreachable, so that its restart loses no finished work."""
        while True:
            try:
                return self._client.store(self._module.name, completions)
            except Unreachable as error:
                self._warn_once(f"{error} Trying again.")
                time.sleep(IDLE_SECONDS)
