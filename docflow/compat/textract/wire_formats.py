"""The two wire formats in which SDKs call Textract: AWS JSON 1.1 and Smithy RPC v2 CBOR."""

import codecs
import uuid
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

import cbor2
import msgspec
from django.http import HttpResponse

from docflow.compat.textract.errors import ErrorType, TextractError, error_type, status_of
from docflow.compat.textract.replies import Reply
from docflow.core.errors import RequestError

NAMESPACE = "com.amazonaws.textract"
MAX_DEPTH = 16  # far deeper than any operation's input


class WireFormat(NamedTuple):
    name: str
    headers: dict[str, str]
    decode: Callable[[bytes], Any]
    encode: Callable[[Reply], bytes]
    error_prefix: str = ""

    def members(self, body: bytes) -> dict[str, Any]:
        try:
            return msgspec.convert(self.decode(body), dict[str, Any])
        except (msgspec.DecodeError, cbor2.CBORError, UnicodeError, RecursionError) as error:
            raise TextractError(
                ErrorType.BAD_BODY, f"The body is not a {self.name} object: {error}."
            ) from None

    def respond(self, reply: Reply, status: int = 200) -> HttpResponse:
        headers = self.headers | {"x-amzn-RequestId": str(uuid.uuid4())}
        return HttpResponse(self.encode(reply), status=status, headers=headers)

    def error_response(self, error: RequestError) -> HttpResponse:
        body = {"__type": self.error_prefix + error_type(error), "Message": error.message}
        return self.respond(body, status_of(error))


def _decode_json(body: bytes) -> Any:
    return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8))


class _NoTags(dict[int, Any]):
    """Rejects CBOR tags, with which a caller could make cbor2 compile huge regular expressions."""

    def __missing__(self, tag: int) -> NoReturn:
        raise cbor2.CBORDecodeError(f"no operation takes a value with the tag {tag}")


def _decode_cbor(body: bytes) -> Any:
    return cbor2.loads(
        body,
        object_hook=_without_undefined,
        semantic_decoders=_NoTags(),
        max_depth=MAX_DEPTH,
        strict_hashable_types=True,
    )


def _without_undefined(members: Mapping[Any, Any], _: bool) -> dict[Any, Any]:
    """Smithy reads `undefined` as a member that is absent."""
    return {name: value for name, value in members.items() if value is not cbor2.undefined}


def _encode_cbor(reply: Reply) -> bytes:
    """By way of JSON, since a reply holds its blocks as the JSON in which they are stored."""
    return cbor2.dumps(msgspec.json.decode(msgspec.json.encode(reply)))


JSON = WireFormat(
    "JSON", {"Content-Type": "application/x-amz-json-1.1"}, _decode_json, msgspec.json.encode
)
CBOR = WireFormat(
    "CBOR",
    {"Content-Type": "application/cbor", "Smithy-Protocol": "rpc-v2-cbor"},
    _decode_cbor,
    _encode_cbor,
    error_prefix=f"{NAMESPACE}#",
)
