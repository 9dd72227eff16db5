"""Call docflow as a Textract user does: with boto3, changed only by its endpoint."""

import os
from unittest import mock

import boto3
from botocore.config import Config

from tests.service import eventually

REGION = "eu-west-1"
# With these and an explicit endpoint, boto3 has no reason to look for any other host.
ISOLATION = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}
NO_RETRIES = Config(retries={"total_max_attempts": 1}, proxies={}, defaults_mode="legacy")

FIELDS = {"Invoice number:": "20417", "Customer:": "Harbour Supplies"}
TABLE = [
    ["Item", "Quantity", "Price"],
    ["Garden chair", "12", "84.50"],
    ["Folding table", "30", "129.00"],
    ["Parasol", "25", "45.90"],
]

_session = boto3.Session("unused", "unused", region_name=REGION)  # it caches the service models


def connect(url, credentials, service="textract", **options):
    return _session.client(
        service,
        endpoint_url=url,
        aws_access_key_id=credentials["access_key"],
        aws_secret_access_key=credentials["secret_key"],
        config=NO_RETRIES,
        **options,
    )


def connect_in_cbor(url, credentials):
    """As the SDKs do that prefer Smithy RPC v2 CBOR to JSON."""
    preference = ("smithy-rpc-v2-cbor", "json")
    with mock.patch("botocore.model.PRIORITY_ORDERED_SUPPORTED_PROTOCOLS", preference):
        client = connect(url, credentials)
    assert client.meta.service_model.resolved_protocol == preference[0]
    return client


def finished(get, job_id, **parameters):
    """The first reply of a job that is no longer in progress."""

    def poll():
        reply = get(JobId=job_id, **parameters)
        return reply["JobStatus"] != "IN_PROGRESS" and reply

    return eventually(poll)


def replies(get, job_id, **parameters):
    """Every reply of a job, in turn."""
    yield (reply := finished(get, job_id, **parameters))
    while "NextToken" in reply:
        yield (reply := get(JobId=job_id, NextToken=reply["NextToken"], **parameters))


def lines(blocks):
    return [block["Text"] for block in blocks if block["BlockType"] == "LINE"]


def invoice(canvas):
    """A page for `typeset`: a title, FIELDS, a sentence and TABLE."""
    canvas.setFont("Helvetica-Bold", 24)
    canvas.drawString(60, 770, "Invoice")
    canvas.setFont("Helvetica", 12)
    for row, (key, value) in enumerate(FIELDS.items()):
        canvas.drawString(60, 730 - 22 * row, f"{key} {value}")
    canvas.drawString(60, 660, "The goods below left our warehouse on Monday and are on their way.")
    canvas.grid([60, 220, 340, 460], [620 - 24 * row for row in range(len(TABLE) + 1)])
    for row, texts in enumerate(TABLE):
        for left, text in zip((66, 226, 346), texts, strict=True):
            canvas.drawString(left, 603 - 24 * row, text)


def bill(number, total="312.00"):
    """A page for `typeset`: an invoice with two items, which come to 312.00 with tax."""
    rows = [
        ("Description", "Quantity", "Unit price", "Amount"),
        ("Garden chair", "4", "35.00", "140.00"),
        ("Garden table", "1", "120.00", "120.00"),
        ("", "", "Subtotal", "260.00"),
        ("", "", "VAT 20%", "52.00"),
        ("", "", "Total EUR", total),
    ]

    def page(canvas):
        canvas.setFont("Helvetica", 11)
        head = ["Example Furniture Ltd", "", f"Invoice number: {number}", "Date: 14 March 2025"]
        for row, line in enumerate(head):
            canvas.drawString(60, 770 - 18 * row, line)
        for row, (description, *numbers) in enumerate(rows):
            canvas.drawString(60, 640 - 20 * row, description)
            for right, text in zip((330, 430, 520), numbers, strict=True):
                canvas.drawRightString(right, 640 - 20 * row, text)

    return page
