"""The faults of the fault run. Only processes that the run itself started are ever signalled."""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

import psutil

from tests.service import Receiver, Service, is_running, send_signal

Fault = Callable[[], AbstractContextManager[object]]
ROLES = ("worker", "engine", "web server", "other part")


class FaultInjector:
    """Faults overlap, but each target has one at a time. The seed fixes their order and lengths."""

    def __init__(
        self,
        service: Service,
        receiver: Receiver,
        database: Any,
        storage_outages: dict[str, Fault],
        seed: int,
    ):
        self.service, self.receiver, self.database = service, receiver, database
        self.schedule, self.targets = random.Random(seed), random.Random(seed)
        self.done: Counter[str] = Counter()
        self.seen: set[psutil.Process] = set()
        self.lease = int(service.environment["DOCFLOW_LEASE"])
        self.faults: list[tuple[str, str, Fault]] = [
            *((role, "killed", partial(self._killed, role)) for role in ROLES),
            *((role, "frozen", partial(self._frozen, role)) for role in ROLES),
            ("receiver", "down", self._receiver_down),
            ("receiver", "hanging", self._receiver_hanging),
            ("receiver", "answering 500", self._receiver_failing),
            ("database", "killed", self._database_killed),
            ("database", "frozen", self._database_frozen),
            *(("storage", what, fault) for what, fault in storage_outages.items()),
        ]

    def inject(self, is_over: threading.Event, gap: float) -> None:
        """Go through all the faults, shuffled, again and again. Return when each has ended."""
        lasting: dict[str, Future[None]] = {}
        with ThreadPoolExecutor(len(self.faults)) as pool:
            while not is_over.is_set():
                for target, what, fault in self.schedule.sample(self.faults, len(self.faults)):
                    seconds = self.schedule.uniform(0.1, 2) * self.lease
                    time.sleep(self.schedule.uniform(0.5, 1.5) * gap)
                    if target in lasting:
                        lasting[target].result()
                    self.seen.update(self.service.processes())
                    lasting[target] = pool.submit(self._apply, f"{target} {what}", fault, seconds)
        for last in lasting.values():
            last.result()

    def _apply(self, name: str, fault: Fault, seconds: float) -> None:
        with fault() as lasts:
            if lasts is not None:
                self.done[name] += 1
            time.sleep(seconds if lasts else 0)

    def _pick(self, role: str) -> list[psutil.Process]:
        """One process in this role, if there is one just now."""
        for _ in range(30):
            with suppress(psutil.Error, IndexError):
                return [self.targets.choice(_by_role(self.service.processes())[role])]
            time.sleep(0.1)
        return []

    @contextmanager
    def _killed(self, role: str) -> Iterator[bool | None]:
        send_signal(targets := self._pick(role), signal.SIGKILL)
        yield False if targets else None

    @contextmanager
    def _frozen(self, role: str) -> Iterator[bool | None]:
        with _stopped(targets := self._pick(role)):
            yield True if targets else None

    @contextmanager
    def _database_killed(self) -> Iterator[bool]:
        """SQLite lives in the service's processes, so there it takes killing them all."""
        server = self.database or self.service
        server.kill()
        yield bool(self.database)
        server.start()

    @contextmanager
    def _database_frozen(self) -> Iterator[bool]:
        server = [psutil.Process(self.database.process.pid)] if self.database else []
        with _stopped(server) if server else self.service.writes_blocked():
            yield True

    @contextmanager
    def _receiver_down(self) -> Iterator[bool]:
        self.receiver.go_down()
        yield True
        self.receiver.come_up()

    @contextmanager
    def _receiver_hanging(self) -> Iterator[bool]:
        self.receiver.awake.clear()
        yield True
        self.receiver.awake.set()

    @contextmanager
    def _receiver_failing(self) -> Iterator[bool]:
        self.receiver.status = 500
        yield True
        self.receiver.status = 200


@contextmanager
def _stopped(processes: list[psutil.Process]) -> Iterator[None]:
    send_signal(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        send_signal(processes, signal.SIGCONT)


def _by_role(family: list[psutil.Process]) -> dict[str, list[psutil.Process]]:
    """Forks share a command line, so all but the engines are known by their place in the tree."""
    supervisor, *others = list(filter(is_running, family)) or [None]
    engines = [one for one in others if "docflow.pipeline.calls" in " ".join(one.cmdline())]
    workers = [engine.parent() for engine in engines]
    web = [
        process
        for part in others
        if part.parent() == supervisor and 0 < len(part.children()) == len(part.children(True))
        for process in (part, *part.children())
    ]
    rest = [one for one in others if one not in (*engines, *workers, *web)]
    return dict(zip(ROLES, (workers, engines, web, rest), strict=True))
