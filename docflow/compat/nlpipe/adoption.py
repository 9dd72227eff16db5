"""Copy the results and errors in an NLPipe directory into the service, as they appear."""

import logging
import time
from collections.abc import Iterator, Sequence

from analysis import nlp
from docflow.accounts.models import Client
from docflow.core import process_state
from docflow.core.database import chunks, surviving_errors
from docflow.jobs.models import Text, TextQueue
from docflow.jobs.texts.intake import adopt
from docflow.jobs.texts.lookup import states
from docflow.nlpipe.client import DONE, ERROR
from docflow.nlpipe.directory import FSClient

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5
PAUSE_TO_SCAN_RATIO = 5  # so that listing a huge directory takes only a small share of a core
FILES_PER_BATCH, BYTES_PER_BATCH = 1000, 8 * 2**20
# A folder's time stamp may not move for a second change within this many seconds of the first.
MTIME_RESOLUTION_SECONDS = 2


class Adopter:
    def __init__(self, directory: FSClient, owner: Client) -> None:
        self._directory, self._owner = directory, owner
        self._seen: dict[tuple[str, str], set[str]] = {}
        self._mtimes: dict[tuple[str, str], float] = {}

    def run(self) -> None:
        while not process_state.stopping.value:
            started = time.monotonic()
            with surviving_errors("adopting results"):
                self.adopt_new()
            time.sleep(max(POLL_SECONDS, PAUSE_TO_SCAN_RATIO * (time.monotonic() - started)))

    def adopt_new(self) -> None:
        for module in nlp.known_names():
            for state in (DONE, ERROR):
                self._adopt_folder(module, state)

    def unknown_modules(self) -> list[str]:
        used = {file.name for file in self._directory.result_dir.iterdir() if any(file.glob("*/*"))}
        return sorted(filter(nlp.is_name, used.difference(nlp.known_names())))

    def _adopt_folder(self, module: str, state: str) -> None:
        folders, key = self._directory.folders(module), (module, state)
        if not folders.path(state).is_dir():
            return
        mtime, now = folders.path(state).stat().st_mtime, time.time()
        if mtime == self._mtimes.get(key):
            return
        seen = self._seen.setdefault(key, set())
        unseen = [file.name for file in folders.files(state) if file.name not in seen]
        # NLPipe's worker fills the file in place, and only then removes the one in `inprogress`.
        complete = [id for id in unseen if folders.state(id) == state]
        for ids in chunks(complete, FILES_PER_BATCH):
            for outcomes in self._read(module, state, self._unfinished(module, ids)):
                adopt(self._owner, module, outcomes)
            seen.update(ids)
        if complete == unseen and now - mtime > MTIME_RESOLUTION_SECONDS:
            self._mtimes[key] = mtime

    def _unfinished(self, module: str, ids: Sequence[str]) -> list[str]:
        """Those that the service has no result for. A restart need not read the others again."""
        legal = list(filter(nlp.is_legal_id, ids))
        known = states(TextQueue.of(self._owner.namespace, module), legal)
        return [id for id in legal if known.get(id) != Text.State.DONE]

    def _read(
        self, module: str, state: str, ids: list[str]
    ) -> Iterator[list[tuple[str, str, bool]]]:
        folders = self._directory.folders(module)
        outcomes, size = [], 0
        for id in ids:
            try:
                text = folders.path(state, id).read_bytes().decode()
            except (OSError, UnicodeDecodeError) as error:
                logger.warning("Cannot adopt %s/%s: %s", module, id, error)
                continue
            outcomes.append((id, text, state == ERROR))
            if (size := size + len(text)) > BYTES_PER_BATCH:
                yield outcomes
                outcomes, size = [], 0
        if outcomes:
            yield outcomes
