from tests.printing import LETTER, typeset
from tests.service import Receiver, eventually

PDF = typeset(LETTER)


def delivery(api, job):
    return api.history(job)["deliveries"][0]


def test_a_receiver_that_hangs_holds_up_neither_ocr_nor_other_receivers(api, receiver):
    with Receiver() as hanging:
        hanging.awake.clear()
        for _ in range(4):
            api.process(PDF, callback_url=hanging.url, outputs="text")
        hanging.wait(2)

        api.process(PDF, callback_url=receiver.url, outputs="text")

        assert receiver.wait()
        assert len(hanging.calls) == 2
        hanging.awake.set()
        assert hanging.wait(4)


def test_the_flag_set_by_sql_holds_a_delivery_until_it_is_cleared(api, receiver):
    receiver.status = 503
    job = api.process(PDF, callback_url=receiver.url, outputs="text")
    eventually(lambda: delivery(api, job)["tries"])
    receiver.status = 200

    api.service.sql(f"UPDATE ocr_requests SET request_stopped = 'Y' WHERE id = {job['id']}")
    api.service.sql(
        f"UPDATE deliveries_delivery SET due_at = '2000-01-01' WHERE job_id = {job['id']}"
    )

    eventually(lambda: delivery(api, job)["state"] == "held")
    assert len(receiver.calls) == 1
    api.service.sql(f"UPDATE ocr_requests SET request_stopped = 'N' WHERE id = {job['id']}")
    assert receiver.wait(2).headers["webhook-id"] == receiver.calls[0].headers["webhook-id"]
