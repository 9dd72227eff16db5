"""Run several workers: each in a process that is replaced if it crashes, or all in turn."""

import logging
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from types import FrameType

from analysis import nlp
from docflow.nlpipe.client import PENDING, STARTED, Client, NLPipeError
from docflow.nlpipe.directory import FSClient
from docflow.nlpipe.worker import ModuleWorker
from docflow.pipeline import children
from docflow.pipeline.capacity import manage_memory

logger = logging.getLogger(__name__)

# Exit statuses that a crashing module is unlikely to give.
FINISHED, GAVE_UP = 77, 78
RESTART_SECONDS = 0.1
SHUTDOWN_SECONDS = 5.0
POLL_SECONDS = 0.5


def run_workers(
    client: Client, modules: Sequence[nlp.Module], nprocesses: int = 1, quit: bool = False
) -> bool:
    """Return once every worker has ended. False if one of them could not go on."""
    running: dict[children.Child, nlp.Module] = {}

    def start(module: nlp.Module) -> None:
        work = partial(_work, ModuleWorker(client, module), quit)
        running[children.fork(work, orphan_signal=signal.SIGTERM)] = module

    succeeded = True
    try:
        for module in list(modules) * nprocesses:
            start(module)
        logger.info("Workers active and waiting for input")
        while running:
            time.sleep(RESTART_SECONDS)
            for child in [child for child in running if child.exit_status() is not None]:
                module = running.pop(child)
                succeeded &= child.exit_status() != GAVE_UP
                if child.exit_status() not in (FINISHED, GAVE_UP):
                    logger.error("A worker for %s died, and will start again", module.name)
                    start(module)
    finally:
        children.end(running, SHUTDOWN_SECONDS)
    return succeeded


def run_round_robin(directory: FSClient, names: Sequence[str]) -> None:
    """This process serves all the modules, and touches a back end only when texts need it."""
    manage_memory()
    signal.signal(signal.SIGTERM, _interrupt_once)
    workers = {name: ModuleWorker(directory, nlp.load(name)) for name in names}
    with suppress(KeyboardInterrupt):
        while True:
            worked = [
                workers[name].run_one_batch() for name in names if _has_texts(directory, name)
            ]
            if not any(worked):
                time.sleep(POLL_SECONDS)


def _has_texts(directory: FSClient, module: str) -> bool:
    return any(any(directory.folders(module).files(state)) for state in (PENDING, STARTED))


def _work(worker: ModuleWorker, quit: bool) -> None:
    signal.signal(signal.SIGTERM, _interrupt_once)
    try:
        worker.run(quit)
    except KeyboardInterrupt:
        pass
    except (NLPipeError, nlp.Unavailable, OSError, ValueError) as error:
        logger.error("%s", error)
        sys.exit(GAVE_UP)
    sys.exit(FINISHED)


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    """A second signal must not interrupt the release of claimed texts."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
