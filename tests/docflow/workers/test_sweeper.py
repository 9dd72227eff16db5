import fcntl
import os

from docflow.workers import sweeper


def test_leases_are_not_reclaimed_until_workers_have_had_time_to_renew(monkeypatch):
    now = 0
    monkeypatch.setattr(sweeper.time, "monotonic", lambda: now)
    contact, steady = sweeper.DatabaseContact(), []

    for now in [*range(20), *range(60, 80)]:
        contact.note()
        steady += [now] * contact.is_steady

    assert steady == [*range(13, 20), *range(73, 80)]


def test_a_dead_servers_upload_is_removed_but_not_a_slow_clients(db, settings, tmp_path):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path
    for name in ("dead", "slow", "new"):
        (tmp_path / name).touch()
    for name in ("dead", "slow"):
        os.utime(tmp_path / name, (0, 0))

    with (tmp_path / "slow").open() as receiving:
        fcntl.flock(receiving, fcntl.LOCK_SH)
        sweeper._clean_up()

    assert {path.name for path in tmp_path.iterdir()} == {"slow", "new"}
