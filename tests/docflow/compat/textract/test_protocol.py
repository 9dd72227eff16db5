import pytest
import requests

from tests.printing import LETTER, typeset
from tests.textract import connect, lines

PLACE = {"S3Object": {"Bucket": "scans", "Name": "a.pdf"}}
QUERIES = {"Queries": [{"Text": "What is the total?"}]}
HUMAN_LOOP = {"HumanLoopName": "loop", "FlowDefinitionArn": "arn"}


def post(site, body, target="Textract.GetDocumentAnalysis", **headers):
    return site.api.post("/", data=body, headers={"X-Amz-Target": target} | headers)


def test_callers_without_the_right_keys_are_refused(site, error_of):
    def code(**wrong):
        client = connect(site.service.url, site.api.credentials | wrong)
        return error_of(client.get_document_analysis, JobId="a")[0]

    assert code(secret_key="wrong") == "InvalidSignatureException"
    assert code(access_key="unknown") == "UnrecognizedClientException"
    unsigned = post(site, b"{}", Authorization=None)
    assert unsigned.status_code == 400
    assert unsigned.json()["__type"] == "MissingAuthenticationTokenException"


@pytest.mark.parametrize("path", ["/", "/textract", "/textract/"])
def test_any_region_and_temporary_credentials_work_at_each_address(site, path):
    options = {"region_name": "sa-east-1", "aws_session_token": "temporary"}
    client = connect(site.service.url + path, site.api.credentials, **options)
    reply = client.detect_document_text(Document={"Bytes": typeset(LETTER)})
    assert lines(reply["Blocks"]) == LETTER


def test_an_absent_operation_is_refused_by_name(textract, error_of):
    code, message = error_of(textract.analyze_id, DocumentPages=[PLACE])
    assert code == "UnknownOperationException"
    assert "does not support the operation AnalyzeID" in message


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"FeatureTypes": ["TABLES", "QUERIES"]}, "feature QUERIES"),
        ({"FeatureTypes": ["QUERIES"], "QueriesConfig": QUERIES}, "feature QUERIES"),
        ({"FeatureTypes": ["tables"]}, "feature tables"),
        ({"FeatureTypes": []}, "FeatureTypes is empty"),
        ({"QueriesConfig": QUERIES}, "QueriesConfig"),
        ({"HumanLoopConfig": HUMAN_LOOP}, "HumanLoopConfig"),
        ({"Document": {}}, "either Bytes or S3Object"),
        ({"Document": PLACE | {"Bytes": b"%PDF-"}}, "either Bytes or S3Object"),
        ({"Document": {"S3Object": {"Bucket": "a/b", "Name": "a"}}}, "Bucket"),
        ({"Document": {"S3Object": {"Bucket": "scans", "Name": "a" * 1025}}}, "Name"),
    ],
)
def test_an_analysis_names_the_parameter_that_it_refuses(textract, error_of, parameters, named):
    usual = {"Document": PLACE, "FeatureTypes": ["TABLES"]}
    code, message = error_of(textract.analyze_document, **usual | parameters)
    assert code == "InvalidParameterException"
    assert named in message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KMSKeyId", "alias/key"),
        ("JobTag", "two words"),
        ("JobTag", "tag\n"),
        ("ClientRequestToken", "a" * 65),
        ("NotificationChannel", {"SNSTopicArn": "a" * 20, "RoleArn": "b" * 20}),
        ("OutputConfig", {"S3Bucket": "results", "S3Prefix": " "}),
    ],
)
def test_a_start_names_the_parameter_that_it_refuses(textract, error_of, name, value):
    start = textract.start_document_text_detection
    code, message = error_of(start, DocumentLocation=PLACE, **{name: value})
    assert code == "InvalidParameterException"
    assert name in message


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (b"", "SerializationException"),
        (b"[]", "SerializationException"),
        (b'{"JobId": "\xff"}', "SerializationException"),
        (b'{"JobId": ' + b"[" * 100_000, "SerializationException"),
        (b"{}", "InvalidParameterException"),
        (b'{"JobId": "a", "MaxResults": 0}', "InvalidParameterException"),
        (b'{"JobId": "a", "Colour": "red"}', "InvalidParameterException"),
    ],
    ids=lambda value: str(value[:40]),
)
def test_a_malformed_body_gets_an_error_in_textracts_shape(site, body, kind):
    response = post(site, body)
    assert (response.status_code, response.json()["__type"]) == (400, kind)
    assert response.json().keys() == {"__type", "Message"}


def test_the_root_leads_browsers_to_the_dashboard_and_others_to_nlpipe(site):
    browser = site.api.get("/", headers={"Accept": "text/html,*/*"}, allow_redirects=False)
    program = site.api.get("/", allow_redirects=False)

    assert browser.headers["Location"] == "/admin/"
    assert program.status_code == requests.codes.ok
    assert "PENDING" in program.text
