import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from tests.faults import CRASHING_PAGE
from tests.printing import LETTER, typeset
from tests.service import eventually
from tests.textract import finished, lines, replies

DENSE = [" ".join(["word"] * 20)] * 30  # 631 blocks
ROLE = "arn:aws:iam::123456789012:role/textract"
LONG_AGO = "2020-01-01 00:00:00"


def start(textract, place, **parameters):
    return textract.start_document_text_detection(DocumentLocation=place, **parameters)["JobId"]


def number(job_id):
    return int(job_id[-16:], 16)


def channel(site, topic):
    return {"SNSTopicArn": site.topic + topic, "RoleArn": ROLE}


def notices(site, job_id):
    return [call for call in site.subscriber.calls if job_id.encode() in call.body]


def job_count(site):
    return site.service.sql("SELECT COUNT(*) FROM ocr_requests")[0][0]


def test_a_job_is_in_progress_without_blocks_until_it_succeeds(site, textract, put, gate):
    job_id = start(textract, put(typeset(gate.page)))
    gate.wait()

    early = textract.get_document_text_detection(JobId=job_id)
    gate.open()

    assert re.fullmatch("[0-9a-f]{64}", job_id)
    assert early["JobStatus"] == "IN_PROGRESS" and "Blocks" not in early
    late = finished(textract.get_document_text_detection, job_id)
    assert late["JobStatus"] == "SUCCEEDED"
    assert not {"NextToken", "Warnings", "StatusMessage"} & late.keys()


def test_paging_gives_the_same_blocks_at_any_size(textract, put, error_of):
    get = textract.get_document_text_detection
    job_id, other = (start(textract, put(typeset(DENSE, DENSE, points=8))) for _ in range(2))

    def parts(**size):
        found = list(replies(get, job_id, **size))
        for reply in found:
            assert (reply["JobStatus"], reply["DocumentMetadata"]) == ("SUCCEEDED", {"Pages": 2})
        return [reply["Blocks"] for reply in found]

    first, rest = parts()
    assert (len(first), len(rest)) == (1000, 262)
    assert parts(MaxResults=5000) == [first, rest]
    assert parts(MaxResults=631) == [first[:631], first[631:] + rest]

    token = get(JobId=job_id, MaxResults=1)["NextToken"]
    assert get(JobId=job_id, MaxResults=2, NextToken=token)["Blocks"] == first[1:3]
    assert error_of(get, JobId=job_id, NextToken=f"1{token}")[0] == "InvalidParameterException"
    assert error_of(get, JobId=other, NextToken=token)[0] == "InvalidParameterException"


def test_a_job_id_works_only_for_its_client_and_its_kind(textract, other_client, put, error_of):
    job_id = start(textract, put(typeset(LETTER)))
    finished(textract.get_document_text_detection, job_id)
    misses = [
        (other_client.get_document_text_detection, job_id),
        (textract.get_document_analysis, job_id),
        (textract.get_document_text_detection, job_id[-16:].zfill(64)),
        (textract.get_document_text_detection, "f" * 64),
        (textract.get_document_text_detection, "no-such-job"),
    ]
    assert {error_of(get, JobId=wrong)[0] for get, wrong in misses} == {"InvalidJobIdException"}


@pytest.mark.parametrize(
    ("bucket", "name"),
    [
        ("private", "secret.pdf"),
        ("unheard-of", "secret.pdf"),
        ("scans", "../private/secret.pdf"),
        ("scans", "missing.pdf"),
    ],
)
def test_an_object_out_of_reach_is_refused_at_once(site, textract, error_of, bucket, name):
    (site.private / "secret.pdf").write_bytes(typeset(LETTER))
    place = {"S3Object": {"Bucket": bucket, "Name": name}}
    codes = [
        error_of(textract.start_document_text_detection, DocumentLocation=place)[0],
        error_of(textract.detect_document_text, Document=place)[0],
    ]
    assert codes == ["InvalidS3ObjectException"] * 2


@pytest.mark.parametrize(("head", "megabytes"), [(b"\xff\xd8\xff", 10), (b"%PDF-", 500)])
def test_an_object_over_its_formats_limit_is_refused(
    site, textract, put, error_of, head, megabytes
):
    place = put(head, "large")
    os.truncate(site.scans / "large", megabytes * 2**20 + 1)

    code, message = error_of(textract.start_document_text_detection, DocumentLocation=place)

    assert code == "DocumentTooLargeException"
    assert f"limit of {megabytes} MB" in message


def test_an_earlier_version_of_an_object_can_be_named(s3, site, textract):
    s3.client.put_bucket_versioning(
        Bucket=site.store, VersioningConfiguration={"Status": "Enabled"}
    )
    first, _ = (
        s3.client.put_object(Bucket=site.store, Key="März+1.pdf", Body=typeset([text]))["VersionId"]
        for text in ("First draft", "Final text")
    )
    place = {"S3Object": {"Bucket": site.store, "Name": "März+1.pdf", "Version": first}}

    reply = finished(textract.get_document_text_detection, start(textract, place))

    assert lines(reply["Blocks"]) == ["First draft"]


def test_a_repeated_token_runs_nothing_and_announces_nothing(site, textract, put):
    place, before = put(typeset(LETTER), "once.pdf"), job_count(site)
    same = {"ClientRequestToken": "once", "NotificationChannel": channel(site, "mapped")}

    with ThreadPoolExecutor(4) as pool:
        (job_id,) = set(pool.map(lambda _: start(textract, place, **same), range(4)))
    eventually(lambda: notices(site, job_id))
    (site.scans / "once.pdf").unlink()

    assert start(textract, place, **same) == job_id
    assert job_count(site) == before + 1
    assert len(site.api.history({"id": number(job_id)})["deliveries"]) == 1


def test_a_token_is_bound_to_its_parameters_operation_and_client(
    textract, other_client, put, error_of
):
    same = {"DocumentLocation": put(typeset(LETTER)), "ClientRequestToken": "bound"}
    started = [
        textract.start_document_text_detection(**same),
        other_client.start_document_text_detection(**same),
        textract.start_document_analysis(**same, FeatureTypes=["FORMS", "TABLES"]),
    ]
    assert len({reply["JobId"] for reply in started}) == 3
    reordered = textract.start_document_analysis(**same, FeatureTypes=["TABLES", "FORMS"])
    assert reordered["JobId"] == started[2]["JobId"]

    for change in (
        {"JobTag": "new"},
        {"DocumentLocation": put(typeset(LETTER))},
        {"OutputConfig": {"S3Bucket": "results"}},
    ):
        code, _ = error_of(textract.start_document_text_detection, **same | change)
        assert code == "IdempotentParameterMismatchException"


def test_ids_and_tokens_expire(site, textract, put, error_of):
    get, place = textract.get_document_text_detection, put(typeset(LETTER))
    finished(get, old := start(textract, place, ClientRequestToken="weekly"))

    site.service.sql(f"UPDATE ocr_requests SET ended_at = '{LONG_AGO}' WHERE id = {number(old)}")

    assert error_of(get, JobId=old)[0] == "InvalidJobIdException"
    assert start(textract, place, ClientRequestToken="weekly", JobTag="changed") != old


def test_a_failed_job_says_why_and_is_announced_as_failed(site, textract, put):
    job_id = start(
        textract,
        put(b"Dear Sir"),
        NotificationChannel=channel(site, "mapped"),
        OutputConfig={"S3Bucket": "results"},
    )

    reply = finished(textract.get_document_text_detection, job_id)

    assert reply["JobStatus"] == "FAILED" and "Blocks" not in reply
    assert "not a PDF or an image" in reply["StatusMessage"]
    message = json.loads(eventually(lambda: notices(site, job_id))[0].json()["Message"])
    assert message["Status"] == "FAILED" and "JobTag" not in message


def test_a_page_that_cannot_be_read_makes_a_partial_success(textract, put):
    job_id = start(textract, put(typeset(LETTER, CRASHING_PAGE)))

    reply = finished(textract.get_document_text_detection, job_id)

    assert reply["JobStatus"] == "PARTIAL_SUCCESS"
    assert reply["Warnings"] == [{"ErrorCode": "PAGE_UNREAD", "Pages": [2]}]
    assert lines(reply["Blocks"]) == LETTER
    assert [block["Page"] for block in reply["Blocks"] if block["BlockType"] == "PAGE"] == [1, 2]


def test_the_output_bucket_gets_each_reply_as_a_numbered_object(site, textract, put):
    job_id = start(
        textract, put(typeset(DENSE, DENSE, points=8)), OutputConfig={"S3Bucket": "results"}
    )

    expected = list(replies(textract.get_document_text_detection, job_id))

    folder = site.results / "textract_output" / job_id
    assert sorted(path.name for path in folder.iterdir()) == [".s3_access_check", "1", "2"]
    for name, reply in zip("12", expected, strict=True):
        del reply["ResponseMetadata"]
        assert json.loads((folder / name).read_bytes()) == reply


def test_success_is_not_told_until_the_output_is_written(site, textract, put, gate):
    job_id = start(
        textract,
        put(typeset(gate.page)),
        OutputConfig={"S3Bucket": "results", "S3Prefix": "late/"},
        NotificationChannel=channel(site, "mapped"),
    )
    part = site.results / "late" / job_id / "1"
    part.mkdir()  # which no file can replace
    gate.open()

    def deliveries():
        return site.api.history({"id": number(job_id)})["deliveries"]

    eventually(lambda: any(delivery["tries"] for delivery in deliveries()))
    assert len(deliveries()) == 1
    assert textract.get_document_text_detection(JobId=job_id)["JobStatus"] == "IN_PROGRESS"

    part.rmdir()
    eventually(lambda: notices(site, job_id))
    assert textract.get_document_text_detection(JobId=job_id)["JobStatus"] == "SUCCEEDED"
    assert json.loads(part.read_bytes())["JobStatus"] == "SUCCEEDED"


@pytest.mark.parametrize(
    ("bucket", "prefix"), [("private", "out"), ("results", "../private"), ("results", "a-file")]
)
def test_an_unusable_output_is_refused_and_leaves_no_job(
    site, textract, put, error_of, bucket, prefix
):
    (site.results / "a-file").touch()
    before = job_count(site)

    code, _ = error_of(
        textract.start_document_text_detection,
        DocumentLocation=put(typeset(LETTER)),
        OutputConfig={"S3Bucket": bucket, "S3Prefix": prefix},
    )

    assert (code, job_count(site)) == ("InvalidS3ObjectException", before)


def test_a_mapped_endpoint_gets_the_message_as_sns_would_post_it(site, textract, put):
    job_id = textract.start_document_analysis(
        DocumentLocation=put(typeset(LETTER), "bill é.pdf"),
        FeatureTypes=["FORMS"],
        JobTag="bills:2027",
        NotificationChannel=channel(site, "mapped"),
    )["JobId"]

    (call,) = eventually(lambda: notices(site, job_id))

    envelope = call.json()
    assert call.headers.get_all("Content-Type") == ["text/plain; charset=UTF-8"]
    assert call.headers["x-amz-sns-message-type"] == envelope["Type"] == "Notification"
    assert call.headers["x-amz-sns-message-id"] == envelope["MessageId"]
    assert envelope["TopicArn"] == f"{site.topic}mapped"
    message = json.loads(envelope["Message"])
    sent_at = datetime.fromisoformat(envelope["Timestamp"]).timestamp()
    assert message == {
        "JobId": job_id,
        "Status": "SUCCEEDED",
        "API": "StartDocumentAnalysis",
        "JobTag": "bills:2027",
        "Timestamp": pytest.approx(sent_at * 1000, abs=60_000),
        "DocumentLocation": {"S3ObjectName": "bill é.pdf", "S3Bucket": "scans"},
    }
    assert textract.get_document_analysis(JobId=job_id)["JobStatus"] == "SUCCEEDED"
    assert site.subscriber.url not in json.dumps(site.api.history({"id": number(job_id)}))


def test_mapping_a_topic_does_not_open_its_host_to_callbacks(site):
    response = site.api.upload(typeset(LETTER), callback_url=site.subscriber.url)
    assert response.json()["error"]["code"] == "callback_not_allowed"


def test_a_real_topic_gets_the_message_once_sns_takes_it(site, textract, put, aws):
    sns, sqs = aws("sns"), aws("sqs")
    job_id = start(textract, put(typeset(LETTER)), NotificationChannel=channel(site, "real"))
    job = {"id": number(job_id)}
    refused = eventually(
        lambda: [t for d in site.api.history(job)["deliveries"] for t in d["tries"]]
    )
    assert not refused[0]["taken"]

    site.api.act(job, "stop")  # which holds the message until the topic has its subscriber
    queue = sqs.create_queue(QueueName="done")["QueueUrl"]
    topic = sns.create_topic(Name="real")["TopicArn"]
    sns.subscribe(
        TopicArn=topic, Protocol="sqs", Endpoint=site.topic.replace("sns", "sqs") + "done"
    )
    site.api.act(job, "resume")

    received = eventually(lambda: sqs.receive_message(QueueUrl=queue).get("Messages"))
    message = json.loads(json.loads(received[0]["Body"])["Message"])
    assert (message["JobId"], message["Status"]) == (job_id, "SUCCEEDED")
    assert message["API"] == "StartDocumentTextDetection"


def test_a_topic_that_is_not_mapped_is_refused(site, textract, put, error_of):
    code, message = error_of(
        textract.start_document_text_detection,
        DocumentLocation=put(typeset(LETTER)),
        NotificationChannel=channel(site, "unmapped"),
    )
    assert code == "InvalidParameterException"
    assert "DOCFLOW_TOPICS" in message


def test_a_job_that_staff_resubmit_is_announced_under_a_new_id(site, textract, put):
    first = start(textract, put(typeset(LETTER)), NotificationChannel=channel(site, "mapped"))
    eventually(lambda: notices(site, first))

    again = site.api.act({"id": number(first)}, "resubmit")

    second = f"{first[:-16]}{again['id']:016x}"
    eventually(lambda: notices(site, second))
    assert lines(textract.get_document_text_detection(JobId=second)["Blocks"]) == LETTER
