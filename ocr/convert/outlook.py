"""Read Outlook's .msg files, which hold MAPI properties in an OLE file (MS-OXMSG)."""

import struct
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from enum import IntEnum
from pathlib import Path

from olefile.olefile import OleFileError, OleFileIO

from ocr import limits
from ocr.convert import charsets, html, mime, rtf
from ocr.convert.message import Body, Member, Message
from ocr.errors import DocumentError

PROPERTIES = "__properties_version1.0"
# The bytes before the first property in that stream.
TOP_HEADER, EMBEDDED_HEADER, ITEM_HEADER = 32, 24, 8
UNICODE, EIGHT_BIT, BINARY, OBJECT = "001F", "001E", "0102", "000D"
RECIPIENT_HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}
# Properties are in Windows' code page for a language, whichever the message was sent in.
WINDOWS_CODE_PAGES = {
    50220: 932,
    50221: 932,
    50222: 932,
    51932: 932,
    51949: 949,
    20866: 1251,
    21866: 1251,
    28592: 1250,
    28595: 1251,
    28596: 1256,
    28597: 1253,
    28598: 1255,
    28605: 1252,
}
APPOINTMENT_TIMES = {"Start": 0x820D, "End": 0x820E}  # named properties
FIRST_NAMED_PROPERTY = 0x8000
EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
MAX_TICKS = 2 * 10**18  # of 100 ns: Python's dates end soon after


class Property(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHMENT_DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MIME_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01


class Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(self, file: OleFileIO, path: list[str], header: int, charset: str = "") -> None:
        self.file, self.path = file, path
        data = self.stream(PROPERTIES)[header:]
        entries = struct.iter_unpack("<2xH4xQ", data[: len(data) // 16 * 16])
        self.numbers: dict[int, int] = dict(entries)
        sent_in = self.number(Property.INTERNET_CODE_PAGE)
        own = self.number(Property.CODE_PAGE) or WINDOWS_CODE_PAGES.get(sent_in, sent_in)
        self.charset = charsets.of_code_page(own) or charset

    def stream(self, *names: str) -> bytes:
        path = [*self.path, *names]
        if not self.file.exists(path):
            return b""
        data = self.file.openstream(path).read()
        if len(data) < self.file.get_size(path):
            raise OleFileError("a stream is cut short")
        return data

    def number(self, key: Property) -> int:
        return self.numbers.get(key, 0) & 0xFFFFFFFF

    def binary(self, key: Property) -> bytes:
        return self.stream(_name(key, BINARY))

    def text(self, *keys: Property) -> str:
        """The first of these properties that is set."""
        for key in keys:
            wide = self.stream(_name(key, UNICODE)).decode("utf-16-le", "replace")
            narrow = self.stream(_name(key, EIGHT_BIT)).rstrip(b"\0")
            if text := wide.rstrip("\0") or charsets.decode(narrow, self.charset):
                return text
        return ""

    def named_properties(self) -> dict[int, int]:
        """The key that this file gives each named property, by that property's identifier."""
        path = "__nameid_version1.0/__substg1.0_00030102"
        data = self.file.openstream(path).read() if self.file.exists(path) else b""
        entries = struct.iter_unpack("<IHH", data[: len(data) // 8 * 8])
        # The lowest bit marks a property that is named by a string.
        return {name: FIRST_NAMED_PROPERTY + index for name, kind, index in entries if not kind & 1}

    def items(self, prefix: str) -> list["Storage"]:
        entry = self.file.root
        for name in self.path:
            entry = entry.kids_dict[name.lower()]
        names = sorted(kid.name for kid in entry.kids if kid.name.startswith(prefix))
        return [Storage(self.file, [*self.path, n], ITEM_HEADER, self.charset) for n in names]


def read_message(path: Path) -> Message:
    try:
        with path.open("rb") as source, OleFileIO(source) as file:
            return _message(Storage(file, [], TOP_HEADER))
    except OleFileError:
        message = "The Outlook file is damaged or cut short. Save or send it again."
        raise DocumentError("damaged_file", message) from None


def _name(key: Property, kind: str) -> str:
    return f"__substg1.0_{key:04X}{kind}"


def _message(storage: Storage) -> Message:
    limits.check_container(depth=len(storage.path) // 2)
    message = Message(_headers(storage))
    is_smime = storage.text(Property.MESSAGE_CLASS).upper().startswith("IPM.NOTE.SMIME")
    attachments = storage.items("__attach_version1.0_")
    limits.check_container(members=len(attachments))
    for attachment in attachments:
        data = attachment.binary(Property.ATTACHMENT_DATA)
        kind = attachment.text(Property.MIME_TYPE).lower()
        if kind.startswith("multipart/signed"):
            mime.add_content(message, data)
        elif kind.startswith(mime.SMIME_TYPES) or (is_smime and len(attachments) == 1):
            mime.add_smime(message, data)
        else:
            message.attachments.append(_attachment(attachment, data))
    message.bodies = message.bodies or [_body(storage)]
    return message


def _headers(storage: Storage) -> dict[str, str]:
    sender = (Property.SENDER_NAME, Property.SENDER_SMTP_ADDRESS, Property.SENDER_ADDRESS)
    recipient = (Property.DISPLAY_NAME, Property.SMTP_ADDRESS, Property.ADDRESS)
    headers = {"From": _mailbox(storage, *sender), "Subject": storage.text(Property.SUBJECT)}
    recipients = storage.items("__recip_version1.0_")
    for kind, name in RECIPIENT_HEADERS.items():
        own = [r for r in recipients if (r.number(Property.RECIPIENT_TYPE) & 3 or 1) == kind]
        headers[name] = ", ".join(_mailbox(each, *recipient) for each in own)
    ticks = storage.numbers.get(Property.SUBMIT_TIME) or storage.numbers.get(Property.DELIVERY_TIME)
    headers["Date"] = _date(ticks)
    named = storage.named_properties()
    for name, identifier in APPOINTMENT_TIMES.items():
        headers[name] = _date(storage.numbers.get(named.get(identifier, 0)))
    sent = mime.read_message(storage.text(Property.TRANSPORT_HEADERS).encode()).headers
    headers = sent | {name: value for name, value in headers.items() if value}
    headers["Date"] = sent["Date"] or headers["Date"]  # which has the sender's time zone
    headers["To"] = headers["To"] or storage.text(Property.DISPLAY_TO)
    return headers


def _date(ticks: int | None) -> str:
    if not ticks or ticks > MAX_TICKS:
        return ""
    return format_datetime(EPOCH + timedelta(seconds=ticks // 10**7))


def _mailbox(storage: Storage, name_key: Property, *address_keys: Property) -> str:
    name, address = storage.text(name_key), storage.text(*address_keys)
    if "@" not in address or address in name:  # Exchange's own addresses are directory paths
        return name or address
    return f"{name} <{address}>" if name else address


def _body(storage: Storage) -> Body:
    from compressed_rtf import decompress

    if data := storage.binary(Property.HTML_BODY):
        charset = charsets.of_code_page(storage.number(Property.INTERNET_CODE_PAGE))
        return Body(html.decode(data, charset), is_html=True)
    if text := storage.text(Property.HTML_BODY):
        return Body(text, is_html=True)
    text = storage.text(Property.BODY)
    if data := storage.binary(Property.RTF_BODY):
        try:
            source = decompress(data)
        except Exception:  # the library raises nothing more specific
            if text:
                return Body(text)
            raise DocumentError("damaged_file", "The message's body is damaged.") from None
        if rtf.holds_html(source) or not text:
            return Body(rtf.extract(source), rtf.holds_html(source))
    return Body(text)


def _attachment(storage: Storage, data: bytes) -> Member:
    name = storage.text(Property.FILE_NAME, Property.SHORT_FILE_NAME, Property.DISPLAY_NAME)
    inner = _name(Property.ATTACHMENT_DATA, OBJECT)
    if storage.file.exists([*storage.path, inner, PROPERTIES]):
        message = _message(
            Storage(storage.file, [*storage.path, inner], EMBEDDED_HEADER, storage.charset)
        )
        return Member(name or f"{message.headers['Subject'] or 'message'}.msg", message)
    name = name or "attachment"
    # An embedded object keeps its file in one of these streams.
    if data := data or storage.stream(inner, "CONTENTS") or storage.stream(inner, "Package"):
        return Member(name, data, (f"cid:{storage.text(Property.CONTENT_ID).strip('<>') or name}",))
    reason = "The message holds no file for it: it is empty, a link or an embedded object."
    return Member(name, DocumentError("empty_file", reason))
