"""Claim texts, run a module on them, and store what comes of it."""

import logging
import time
from contextlib import suppress

from analysis import nlp
from docflow.nlpipe.client import DONE, ERROR, Client, Ending, NLPipeError, Unreachable, without_bom
from docflow.pipeline.batch_size import BatchSize

logger = logging.getLogger(__name__)

IDLE_SECONDS = 1.0
UNAVAILABLE_SECONDS = 5.0
MAX_BATCH = 256


class Worker:
    def __init__(self, client: Client, module: nlp.Module) -> None:
        self._client, self._module = client, module
        self._batch_size = BatchSize()
        self._is_checked = False
        self._has_connected = False
        self._resting_until = 0.0
        self._complaint = ""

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
                    self._complain(f"{error} Trying again.")
                else:
                    if quit:
                        return
                time.sleep(IDLE_SECONDS)

    def take_turn(self) -> bool:
        """One batch, for a process that has other work too. False if there was nothing to do."""
        if time.monotonic() < self._resting_until:
            return False
        try:
            with self._client.working(self._module.name):
                return self._work_once()
        except nlp.Unavailable as error:
            self._report_missing(error)
            self._resting_until = time.monotonic() + UNAVAILABLE_SECONDS
            return False

    def _work_once(self) -> bool:
        """Process one batch. False if no text was waiting."""
        if not self._is_checked and (reason := nlp.why_unavailable(self._module)):
            raise nlp.Unavailable(reason)
        self._is_checked = True
        count = min(int(self._batch_size.count), MAX_BATCH)
        tasks = dict(self._client.get_tasks(self._module.name, count))
        self._has_connected = True
        if not tasks:
            return False
        started = time.monotonic()
        self._process(tasks)
        self._batch_size.adapt(tasks.values(), time.monotonic() - started)
        self._complaint = ""
        return True

    def _report_missing(self, error: nlp.Unavailable) -> None:
        self._complain(f"{self._module.name} is waiting for its back end. {error}")

    def _complain(self, message: str) -> None:
        if message != self._complaint:
            logger.warning("%s", message)
        self._complaint = message

    def _process(self, tasks: dict[str, str]) -> None:
        outcomes = nlp.process_all(self._module, [without_bom(text) for text in tasks.values()])
        try:
            self._store([self._ending(*pair) for pair in zip(tasks, outcomes, strict=True)])
        except (nlp.Unavailable, KeyboardInterrupt, OSError):
            self._is_checked = False
            with suppress(NLPipeError):  # then their leases run out
                self._client.give_back(self._module.name, tasks)
            raise

    def _ending(self, id: str, outcome: str | Exception) -> Ending:
        if isinstance(outcome, str):
            logger.debug("Processed %s/%s", self._module.name, id)
            return Ending(id, DONE, outcome)
        logger.error("Failed on %s/%s", self._module.name, id, exc_info=outcome)
        message = str(outcome) or type(outcome).__name__
        return Ending(id, ERROR, message.encode(errors="replace").decode())

    def _store(self, endings: list[Ending]) -> None:
        """One that is refused holds up no others."""
        try:
            self._store_patiently(endings)
        except NLPipeError as error:
            if len(endings) > 1:
                for ending in endings:
                    self._store([ending])
            elif endings[0].state == DONE:
                refusal = NLPipeError(f"The result could not be stored. {error}")
                self._store([self._ending(endings[0].id, refusal)])
            else:
                logger.error("Cannot store the error of %s. %s", endings[0].id, error)

    def _store_patiently(self, endings: list[Ending]) -> None:
        """Finished work outlasts a restart of the server."""
        while True:
            try:
                return self._client.store(self._module.name, endings)
            except Unreachable as error:
                self._complain(f"{error} Trying again.")
                time.sleep(IDLE_SECONDS)
