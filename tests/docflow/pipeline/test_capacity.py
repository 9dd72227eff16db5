import gc
import os
import weakref

import numpy as np
import pytest

from docflow.pipeline import capacity
from tests.commands import written


@pytest.mark.parametrize(
    ("files", "workers"),
    [
        ({}, 4),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 4),
        ({"cpu.max": "150000 100000"}, 2),
        ({"slice/cpu.max": "100000 100000", "slice/unit/cpu.max": "max 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"slice/unit/memory.max": str(1300 * 2**20)}, 2),
        ({"memory/memory.limit_in_bytes": str(2**20)}, 1),
    ],
)
def test_workers_follow_affinity_and_a_containers_limits(tmp_path, monkeypatch, files, workers):
    for name, text in files.items():
        written(tmp_path / name, text.encode())
    monkeypatch.setattr(capacity, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(capacity, "OWN_CGROUPS", written(tmp_path / "own", b"0::/slice/unit\n"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 2, 4, 6}, raising=False)
    monkeypatch.setattr(os, "sysconf", lambda name: 2**20)
    assert capacity.default_workers() == workers


def test_pixels_that_only_a_cycle_holds_are_freed_after_a_call():
    gc.collect(generation=1)  # so that no automatic collection ages the cycle meanwhile
    cycle = [np.zeros(1)]
    cycle.append(cycle)
    pixels = weakref.ref(cycle[0])
    del cycle
    assert pixels() is not None
    capacity.collect_garbage()
    assert pixels() is None
