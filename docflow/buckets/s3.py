"""A bucket in Amazon S3, or in any store that speaks its protocol."""

import base64
import hashlib
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import cache
from importlib.util import find_spec
from typing import IO, Any
from urllib.parse import parse_qsl, unquote_plus, urlsplit
from xml.etree import ElementTree

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from docflow.buckets import keys
from docflow.buckets.bucket import Bucket, BucketEntry, NoSuchObject, UnreadableObject
from docflow.buckets.parallel import for_each
from docflow.pipeline.outputs import media_type

ABSENT = ("404", "NoSuchKey", "NoSuchVersion")
UNREADABLE = {
    **dict.fromkeys(
        ("InvalidArgument", "InvalidURI", "KeyTooLongError"), "the store rejects its key or version"
    ),
    "403": "the store denies docflow access",
    "AccessDenied": "the store denies docflow access",
    "InvalidObjectState": "it is archived",
}
CONNECT_SECONDS, READ_SECONDS = 5, 30
CONNECTIONS = 32
PROBE_KEY = ".docflow-write-test"
CONNECTION_OPTIONS = {"endpoint", "profile"}
ENCRYPTION_OPTIONS = {"sse": "ServerSideEncryption", "kms_key": "SSEKMSKeyId"}


class S3Error(OSError):
    """`code` is S3's, and empty if the store gave no answer."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.strerror = f"the S3 store answered {code}" if code else "the S3 store did not answer"


class VersionsKept(OSError):
    """The files are deleted, but the store refuses to delete their old versions."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self.strerror = (
            f"The S3 store keeps old versions of deleted files: it answered {code}. Allow "
            "s3:ListBucketVersions and s3:DeleteObjectVersion, or wait for Object Lock to end."
        )


class S3Bucket(Bucket):
    """`url` is s3://bucket/prefix?endpoint=...&profile=..., of which only the bucket is needed."""

    def __init__(self, name: str, url: str) -> None:
        super().__init__(name)
        parts = urlsplit(url)
        self.real_name, self.prefix = parts.netloc, parts.path.strip("/")
        self._options = dict(parse_qsl(parts.query))
        if "kms_key" in self._options:
            self._options.setdefault("sse", "aws:kms")
        self._encryption = {
            parameter: self._options.pop(option)
            for option, parameter in ENCRYPTION_OPTIONS.items()
            if option in self._options
        }
        is_bucket = self.real_name and "@" not in self.real_name
        is_url = self._options.get("endpoint", "https://").startswith(("http://", "https://"))
        if not is_bucket or not is_url or self._options.keys() - CONNECTION_OPTIONS:
            raise ImproperlyConfigured(
                f"The address of {name} must be like "
                "s3://bucket/prefix?endpoint=https://host&profile=name&sse=aws:kms&kms_key=id."
            )
        if not find_spec("boto3"):
            raise ImproperlyConfigured(f"{name} is in S3, so run: pip install boto3")

    def stat(self, key: str, version_id: str = "") -> BucketEntry | None:
        with suppress(NoSuchObject), self._reading(key):
            address = self._address(key, version_id)
            try:
                return _described(key, self._client.head_object(**address))
            except self._client.exceptions.ClientError as error:
                # An answer to HEAD has no body to tell a bad key from, say, expired credentials.
                if error.response["Error"]["Code"] == "400":
                    self._client.get_object(**address)["Body"].close()
                raise
        return None

    def entries(self, folder: str = "") -> Iterator[BucketEntry]:
        return self.starting_with(folder and f"{folder}/")

    def starting_with(self, start: str) -> Iterator[BucketEntry]:
        root = self.prefix and f"{self.prefix}/"
        with self._as_s3_errors():
            listing = self._client.get_paginator("list_objects_v2")
            for page in listing.paginate(Bucket=self.real_name, Prefix=root + start):
                for key, size, modified, tag in page["Rows"]:
                    if not key.endswith("/"):  # such a key only marks a folder
                        yield _entry(key[len(root) :], size, modified, tag)

    def download(self, key: str, target: IO[bytes], version_id: str = "") -> BucketEntry:
        with self._reading(key):
            reply = self._client.get_object(**self._address(key, version_id))
            with closing(reply["Body"]) as body:
                shutil.copyfileobj(body, target, 2**20)
        return _described(key, reply)

    def write(self, key: str, content: IO[bytes]) -> None:
        with self._as_s3_errors():
            self._client.put_object(
                **self._address(key),
                **self._encryption,
                Body=content,
                ContentType=media_type(key),
                ContentMD5=_md5(content),  # Object Lock demands a checksum; all stores know this
            )

    def move(self, entry: BucketEntry, key: str) -> None:
        if self.stat(entry.key) != entry:
            return
        with self._as_s3_errors():
            self._client.copy_object(
                **self._address(key), **self._encryption, CopySource=self._address(entry.key)
            )
        if self.stat(entry.key) != entry:  # replaced during the copy
            return
        # With IfMatch, a store that supports it keeps an object that was uploaded meanwhile.
        tag = entry.version.partition("@")[0]
        try:
            with self._as_s3_errors():
                self._client.delete_object(**self._address(entry.key), IfMatch=f'"{tag}"')
        except S3Error as error:
            if error.code == "NotImplemented":
                self.delete(entry.key)
            elif error.code not in ("PreconditionFailed", *ABSENT):
                raise

    def delete(self, key: str) -> bool:
        """Return whether the bucket has versions, and so may still hold the file."""
        with self._as_s3_errors():
            reply = self._client.delete_object(**self._address(key))
        return bool(reply.get("DeleteMarker") or reply.get("VersionId"))

    def delete_versions(self, key: str, is_prefix: bool) -> None:
        """Delete every version and delete marker of the key, or of the keys that start so."""
        start = (self.prefix and f"{self.prefix}/") + key

        def delete(version: dict[str, Any]) -> None:
            self._client.delete_object(
                Bucket=self.real_name, Key=version["Key"], VersionId=version["VersionId"]
            )

        try:
            with self._as_s3_errors():
                listing = self._client.get_paginator("list_object_versions")
                pages = list(listing.paginate(Bucket=self.real_name, Prefix=start))
                # Delete markers go last. Otherwise a version that cannot be deleted would become
                # the current one again.
                for kind in ("Versions", "DeleteMarkers"):
                    found = (version for page in pages for version in page.get(kind, []))
                    for_each(delete, (one for one in found if is_prefix or one["Key"] == start))
        except S3Error as error:
            if error.code in ("AccessDenied", "InvalidRequest", "NotImplemented"):
                raise VersionsKept(error.code) from error
            raise

    def check_writable(self) -> None:
        self.write(PROBE_KEY, io.BytesIO(b"A test."))
        with suppress(S3Error):  # results need no permission to delete
            self.delete(PROBE_KEY)

    def holds(self, other: "S3Bucket") -> bool:
        """Whether `other` lies in this bucket. A store can have many endpoints, so any matches."""
        return self.key_of(other.real_name, f"{other.prefix}/") is not None

    def key_of(self, real_name: str, real_key: str) -> str | None:
        """Translate the store's own bucket name and key into our key, if it is in this bucket."""
        if real_name != self.real_name or not keys.is_inside(real_key, self.prefix):
            return None
        return real_key.removeprefix(f"{self.prefix}/")

    @property
    def _client(self) -> Any:
        return _connect(os.getpid(), **self._options)  # a fork must not share connections

    def _address(self, key: str, version_id: str = "") -> dict[str, str]:
        keys.check_key(key, empty_parts=True)  # some stores resolve `..`, into another bucket
        version = {"VersionId": version_id} if version_id else {}
        return {"Bucket": self.real_name, "Key": keys.join(self.prefix, key)} | version

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        try:
            with self._as_s3_errors():
                yield
        except S3Error as error:
            if error.code in ABSENT:
                raise NoSuchObject(self.name, key) from None
            if error.code in UNREADABLE:
                raise UnreadableObject(self.name, key, UNREADABLE[error.code]) from None
            raise

    @contextmanager
    def _as_s3_errors(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code", "")
            raise S3Error(f"The bucket {self.name} refused: {error}", code) from error
        except BotoCoreError as error:
            raise S3Error(f"The bucket {self.name} cannot be reached: {error}") from error


@cache
def _connect(pid: int, endpoint: str | None = None, profile: str | None = None) -> Any:
    import boto3
    from botocore.config import Config

    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=READ_SECONDS,
        max_pool_connections=CONNECTIONS,
        retries={"mode": "standard", "total_max_attempts": settings.ATTEMPTS},
        # Many other stores refuse the newer checksums.
        request_checksum_calculation="when_required",
    )
    client = boto3.Session(profile_name=profile).client("s3", endpoint_url=endpoint, config=config)
    client.meta.events.register("before-parse.s3.ListObjectsV2", _parse_listing)
    return client


def _parse_listing(response_dict: dict, customized_response_dict: dict, **_: Any) -> None:
    """Read a listing's objects here and leave botocore the rest: its parser is far slower."""
    if response_dict["status_code"] != 200:
        return
    root = ElementTree.fromstring(response_dict["body"])
    space = root.tag[: root.tag.find("}") + 1]
    contents, key, size, modified, tag = (
        space + name for name in ("Contents", "Key", "Size", "LastModified", "ETag")
    )
    decode = unquote_plus if root.findtext(f"{space}EncodingType") == "url" else str
    customized_response_dict["Rows"] = [
        (
            decode(row.findtext(key, "")),
            int(row.findtext(size, "0")),
            datetime.fromisoformat(row.findtext(modified, "")),
            row.findtext(tag, ""),
        )
        for row in root.findall(contents)
    ]
    root[:] = [child for child in root if child.tag != contents]
    response_dict["body"] = ElementTree.tostring(root)


def _md5(content: IO[bytes]) -> str:
    start, digest = content.tell(), hashlib.md5(usedforsecurity=False)
    while chunk := content.read(2**20):
        digest.update(chunk)
    content.seek(start)
    return base64.b64encode(digest.digest()).decode()


def _described(key: str, reply: dict[str, Any]) -> BucketEntry:
    return _entry(key, reply["ContentLength"], reply["LastModified"], reply["ETag"])


def _entry(key: str, size: int, modified: datetime, tag: str) -> BucketEntry:
    seconds = int(modified.timestamp())  # a listing may be more exact than a header
    return BucketEntry(key, size, seconds * 10**9, tag.strip('"') + f"@{seconds}")
