"""Every operation and its errors over Smithy RPC v2 CBOR, compared with the answers in JSON."""

import json
import re

import cbor2
import pytest
from botocore.exceptions import ClientError

from tests.printing import LETTER, typeset
from tests.textract import connect, connect_in_cbor, invoice, lines, replies

PDF = typeset(invoice)
FEATURES = {"FeatureTypes": ["TABLES", "FORMS", "LAYOUT"]}
HEADERS = {"Smithy-Protocol": "rpc-v2-cbor", "Content-Type": "application/cbor"}
PATH = "/service/Textract/operation/GetDocumentAnalysis"


@pytest.fixture(scope="module")
def cbor(site):
    return connect_in_cbor(site.service.url, site.api.credentials)


def content(reply):
    return {name: value for name, value in reply.items() if name != "ResponseMetadata"}


def error_of(operation, **parameters):
    with pytest.raises(ClientError) as caught:
        operation(**parameters)
    response = caught.value.response
    return type(caught.value).__name__, response["Error"], response["ResponseMetadata"]


@pytest.mark.parametrize(
    ("operation", "parameters"), [("detect_document_text", {}), ("analyze_document", FEATURES)]
)
def test_a_synchronous_call_gives_what_it_gives_in_json(cbor, textract, operation, parameters):
    reply, in_json = (
        getattr(client, operation)(Document={"Bytes": PDF}, **parameters)
        for client in (cbor, textract)
    )

    assert lines(reply["Blocks"])[0] == "Invoice"
    assert content(reply) == content(in_json)
    headers = reply["ResponseMetadata"]["HTTPHeaders"]
    assert {name: headers[name.lower()] for name in HEADERS} == HEADERS


@pytest.mark.parametrize(
    ("kind", "parameters"), [("document_text_detection", {}), ("document_analysis", FEATURES)]
)
def test_a_job_and_its_token_serve_both_protocols(site, cbor, textract, put, kind, parameters):
    output = {"S3Bucket": "results", "S3Prefix": "cbor"}
    common = {"DocumentLocation": put(PDF), "ClientRequestToken": "both", "OutputConfig": output}
    job_id, again = (
        getattr(client, f"start_{kind}")(**common, **parameters)["JobId"]
        for client in (cbor, textract)
    )
    parts, in_json = (
        [content(part) for part in replies(getattr(client, f"get_{kind}"), job_id, MaxResults=25)]
        for client in (cbor, textract)
    )

    assert job_id == again
    assert len(parts) > 1
    assert parts == in_json
    written = json.loads((site.results / "cbor" / job_id / "1").read_bytes())
    assert written["Blocks"] == [block for part in parts for block in part["Blocks"]]


def test_each_error_is_the_one_that_json_gives(cbor, textract, put):
    missing = {"S3Object": {"Bucket": "scans", "Name": "missing.pdf"}}
    first = {"DocumentLocation": put(PDF), "ClientRequestToken": "used-in-cbor"}
    cbor.start_document_text_detection(**first)
    calls = {
        "InvalidJobIdException": ("get_document_analysis", {"JobId": "a"}),
        "InvalidParameterException": ("get_document_text_detection", {"JobId": "a b"}),
        "InvalidS3ObjectException": ("analyze_document", {"Document": missing, **FEATURES}),
        "BadDocumentException": ("detect_document_text", {"Document": put(b"")}),
        "UnsupportedDocumentException": ("detect_document_text", {"Document": {"Bytes": b"text"}}),
        "DocumentTooLargeException": (
            "detect_document_text",
            {"Document": {"Bytes": bytes(10 * 2**20 + 1)}},
        ),
        "IdempotentParameterMismatchException": (
            "start_document_text_detection",
            first | {"JobTag": "other"},
        ),
        "UnknownOperationException": ("analyze_id", {"DocumentPages": [missing]}),
    }
    for code, (operation, parameters) in calls.items():
        got, in_json = (error_of(getattr(one, operation), **parameters) for one in (cbor, textract))
        assert (got[1]["Code"], got[2]["HTTPStatusCode"]) == (code, 400)
        assert got[:2] == in_json[:2]
        assert got[2]["HTTPHeaders"]["smithy-protocol"] == "rpc-v2-cbor"


@pytest.mark.parametrize(
    ("wrong", "code"),
    [("secret_key", "InvalidSignatureException"), ("access_key", "UnrecognizedClientException")],
)
def test_wrong_keys_are_refused(site, error_of, wrong, code):
    for connecting in (connect_in_cbor, connect):
        client = connecting(site.service.url, site.api.credentials | {wrong: "wrong"})
        assert error_of(client.get_document_analysis, JobId="a")[0] == code


@pytest.mark.parametrize("path", ["/textract", "/textract/"])
def test_the_endpoint_may_end_in_textract(site, path):
    client = connect_in_cbor(site.service.url + path, site.api.credentials)
    reply = client.detect_document_text(Document={"Bytes": typeset(LETTER)})
    assert lines(reply["Blocks"]) == LETTER


JOB = cbor2.dumps({"JobId": "a"})


@pytest.mark.parametrize(
    ("request_", "kind"),
    [
        ({"data": cbor2.dumps({"JobId": "a"}, indefinite_containers=True)}, "InvalidJobId"),
        ({"data": cbor2.dumps({"JobId": "a", "NextToken": cbor2.undefined})}, "InvalidJobId"),
        ({"url": PATH.replace("Textract", "com.amazonaws.textract.Textract")}, "InvalidJobId"),
        ({"data": b""}, "Serialization"),
        ({"data": JOB[:-1]}, "Serialization"),
        ({"data": b'{"JobId": "a"}'}, "Serialization"),
        ({"data": cbor2.dumps([])}, "Serialization"),
        ({"data": b"\x81" * 100_000}, "Serialization"),
        ({"data": cbor2.dumps({"JobId": re.compile("a")})}, "Serialization"),
        ({"data": cbor2.dumps({"JobId": b"a"})}, "InvalidParameter"),
        ({"url": PATH.replace("Textract", "Comprehend")}, "UnknownOperation"),
        ({"headers": {}}, "UnknownOperation"),
        ({"headers": HEADERS | {"X-Amz-Target": "Textract.AnalyzeID"}}, "UnknownOperation"),
        ({"headers": HEADERS | {"Authorization": None}}, "MissingAuthenticationToken"),
    ],
)
def test_a_request_made_by_hand_is_answered_in_cbor(site, request_, kind):
    response = site.api.post(**{"url": PATH, "data": JOB, "headers": HEADERS} | request_)

    assert response.status_code == 400
    assert cbor2.loads(response.content)["__type"] == f"com.amazonaws.textract#{kind}Exception"
