"""Run disk or S3 operations in threads, so that their waits overlap."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

THREADS = 8
ITEMS_IN_MEMORY = 64


def in_parallel(function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Like `map`. When it raises, no call is still running."""
    rest = iter(items)
    while some := list(islice(rest, ITEMS_IN_MEMORY)):
        if len(some) == 1:  # starting a thread would take longer than many a call
            yield function(some[0])
            continue
        with ThreadPoolExecutor(THREADS) as pool:
            values = list(pool.map(function, some))
        yield from values


def for_each(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    for _ in in_parallel(function, items):
        pass
