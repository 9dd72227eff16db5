"""Each operation's input. SDKs check no enum, pattern or maximum length, so these classes do."""

from typing import Annotated, Any, ClassVar

import msgspec
from msgspec import Meta, Struct, field

from docflow.compat.textract.errors import ErrorType, TextractError

FEATURES = ("TABLES", "FORMS", "SIGNATURES", "LAYOUT")
ABSENT_OPTIONS = {
    "AdaptersConfig": "adapters",
    "HumanLoopConfig": "human review",
    "KMSKeyId": "encryption by KMS",
    "QueriesConfig": "the feature QUERIES",
}

Identifier = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9_-]{1,64}\Z")]
Tag = Annotated[str, Meta(pattern=r"^[a-zA-Z0-9_.:-]{1,64}\Z")]
BucketName = Annotated[str, Meta(pattern=r"^[0-9A-Za-z._-]{3,255}\Z")]
Text = Annotated[str, Meta(pattern=r"\S", max_length=1024)]
TopicArn = Annotated[str, Meta(pattern=r"^arn:[a-z\d-]+:sns:[\w-]+:\d{12}:.+\Z", max_length=1024)]
RoleArn = Annotated[str, Meta(pattern=r"^arn:[a-z\d-]+:iam::\d{12}:role/.+\Z", max_length=2048)]


class Structure(Struct, rename="pascal", forbid_unknown_fields=True):
    """A member that we do not know is refused: ignoring it could give a wrong result."""


class S3Object(Structure):
    bucket: BucketName
    name: Text
    version: Text | None = None


class DocumentInput(Structure):
    content: Annotated[bytes, Meta(min_length=1)] | None = field(default=None, name="Bytes")
    s3_object: S3Object | None = None

    def __post_init__(self) -> None:
        if (self.content is None) == (self.s3_object is None):
            raise ValueError("Give either Bytes or S3Object")


class DocumentLocation(Structure):
    s3_object: S3Object


class NotificationChannel(Structure):
    topic: TopicArn = field(name="SNSTopicArn")
    role_arn: RoleArn


class OutputConfig(Structure):
    s3_bucket: BucketName
    s3_prefix: Text = "textract_output"


class Call(Structure):
    operation: ClassVar[str]


class Detect(Call):
    operation = "DetectDocumentText"
    document: DocumentInput


class Analyze(Detect):
    operation = "AnalyzeDocument"
    feature_types: list[str]


class AnalyzeExpense(Detect):
    operation = "AnalyzeExpense"


class StartDetection(Call):
    operation = "StartDocumentTextDetection"
    document_location: DocumentLocation
    client_request_token: Identifier | None = None
    job_tag: Tag | None = None
    notification_channel: NotificationChannel | None = None
    output_config: OutputConfig | None = None


class StartAnalysis(StartDetection, kw_only=True):
    operation = "StartDocumentAnalysis"
    feature_types: list[str]


class StartExpenseAnalysis(StartDetection):
    operation = "StartExpenseAnalysis"


class Get(Call):
    started_by: ClassVar[str]
    job_id: Identifier
    max_results: Annotated[int, Meta(ge=1)] | None = None
    next_token: Text | None = None


class GetDetection(Get):
    operation = "GetDocumentTextDetection"
    started_by = StartDetection.operation


class GetAnalysis(Get):
    operation = "GetDocumentAnalysis"
    started_by = StartAnalysis.operation


class GetExpenseAnalysis(Get):
    operation = "GetExpenseAnalysis"
    started_by = StartExpenseAnalysis.operation


EXPENSE_OPERATIONS = (AnalyzeExpense.operation, StartExpenseAnalysis.operation)


def parse(members: dict[str, Any], shape: type[Call]) -> Call:
    for name, ability in ABSENT_OPTIONS.items():
        if name in members:
            raise TextractError(
                ErrorType.INVALID_PARAMETER, f"docflow does not support {ability} ({name})."
            )
    try:
        call = msgspec.convert(members, shape)
        if isinstance(call, Analyze | StartAnalysis):
            call.feature_types = _checked(call.feature_types)
    except (msgspec.ValidationError, ValueError) as error:
        raise TextractError(ErrorType.INVALID_PARAMETER, f"{error}.") from None
    return call


def features_of(call: Call) -> list[str]:
    return call.feature_types if isinstance(call, Analyze | StartAnalysis) else []


def _checked(features: list[str]) -> list[str]:
    """In a fixed order, so that two requests for the same features are equal."""
    choice = f"Choose from {', '.join(FEATURES)}"
    if absent := sorted(set(features).difference(FEATURES)):
        raise ValueError(f"docflow does not support the feature {' or '.join(absent)}. {choice}")
    if not features:
        raise ValueError(f"FeatureTypes is empty. {choice}")
    return [feature for feature in FEATURES if feature in features]
