from tests.printing import LETTER, typeset
from tests.service import eventually


def test_a_text_that_raises_or_crashes_harms_no_other(obedient):
    texts = [f"fine {number}" for number in range(60)]
    ids = obedient.bulk("process", [*texts[:30], "CRASH", "RAISE No verb", *texts[30:]], priority=3)
    assert obedient.wait(ids) == ["DONE"] * 30 + ["ERROR"] * 2 + ["DONE"] * 30
    assert list(obedient.bulk("result", ids[:30] + ids[32:]).values()) == texts
    assert obedient.error(ids[30]) == "The engine crashed (exit status 9). It was tried 3 time(s)."
    assert obedient.error(ids[31]) == "No verb"
    job = obedient.api.wait(obedient.jobs()[-1])
    assert (job["status"], job["warnings"][0]["message"]) == ("done", "2 of 62 texts failed.")


def test_a_document_is_done_while_the_only_worker_has_a_slow_text(nlpipe, obedient, gate):
    id = obedient.submit(f"WAIT {gate.folder}")
    gate.wait()
    assert nlpipe.api.process(typeset(LETTER), outputs="text")["status"] == "done"
    assert obedient.status(id) == "STARTED"
    gate.open()
    assert obedient.wait([id]) == ["DONE"]
    assert len(gate.arrivals) == 1


def test_stop_kills_the_module_and_resume_runs_it_again(obedient, gate):
    id = obedient.submit(f"WAIT {gate.folder}", priority=4)
    child, job = gate.wait(), obedient.jobs()[-1]
    obedient.api.act(job, "stop")
    eventually(lambda: not child.is_running())
    assert obedient.status(id) == "ERROR"
    gate.open()
    obedient.api.act(job, "resume")
    assert obedient.wait([id]) == ["DONE"]


def test_a_killed_workers_text_is_taken_up_again(obedient, gate):
    id = obedient.submit(f"WAIT {gate.folder}")
    gate.wait().parent().kill()
    gate.wait(2)
    gate.open()
    assert obedient.wait([id]) == ["DONE"]


def test_a_lost_back_end_is_reported_and_its_texts_wait(nlpipe, obedient, tmp_path):
    ids = obedient.bulk("process", [f"UNPLUG {tmp_path / 'once'}", "after the loss"])
    browser = nlpipe.log_in()
    try:
        eventually(lambda: "port 9" in browser.get(f"{nlpipe.url}/admin/texts/").text)
        assert set(obedient.bulk("status", ids).values()) == {"PENDING"}
        assert obedient.claim().headers["ID"] == ids[0]
        assert obedient.request("PUT", ids[0], "done outside").status_code == 204
    finally:
        (nlpipe.folder / "gone").unlink()
    assert obedient.wait(ids) == ["DONE", "DONE"]
    assert "port 9" not in browser.get(f"{nlpipe.url}/admin/texts/").text
