"""Read Internet mail: .eml files, mailboxes and web archives."""

import base64
import email.message
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError
from email.header import decode_header

from ocr import limits
from ocr.convert import charsets, html, tnef
from ocr.convert.detection import TNEF
from ocr.convert.message import HEADERS, Body, Member, Message
from ocr.errors import DocumentError

Entity = email.message.Message

ENCODED_WORD = r"=\?[^?\s]+\?[BbQq]\?[^?]*\?="
ENCODED_WORDS = re.compile(rf"{ENCODED_WORD}(?:\s*{ENCODED_WORD})*")
MAILBOX_SEPARATOR = re.compile(rb"(?:\A|(?<=\n))From \S+ .*\d\d:\d\d.*\r?\n(?=[!-9;-~]+:)")
# Parts that serve the mail system and hold no document.
IGNORED_TYPES = re.compile(r"application/((x-)?pkcs7-signature|pgp-signature|applefile)|text/css")
SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
MESSAGE_TYPES = ("message/rfc822", "message/global")
ENCRYPTED = DocumentError(
    "unsupported_encryption",
    "It is encrypted for its recipient. Save it decrypted from a mail program.",
)
CUT_SHORT = DocumentError(
    "truncated_file",
    "The message stops short, so attachments may be missing. Send it again, whole.",
)


def split_mailbox(data: bytes) -> list[bytes]:
    """The messages of an mbox file. Any other file is one message."""
    if not MAILBOX_SEPARATOR.match(data):
        return [data]
    return MAILBOX_SEPARATOR.split(data, limits.MAX_MEMBERS + 2)[1:]


def read_message(data: bytes) -> Message:
    if data.startswith(tuple(charsets.BYTE_ORDER_MARKS)) or b"\0" in data[:2]:
        data = charsets.decode(data).encode()
    return _message(message_from_bytes(data.lstrip()))


def add_content(message: Message, data: bytes) -> None:
    """Add the bodies and attachments of a MIME entity, such as the one that a signature covers."""
    _add(message, message_from_bytes(data))


def add_smime(message: Message, data: bytes) -> None:
    """Add what an S/MIME envelope holds. The signature is not verified."""
    from asn1crypto.cms import ContentInfo

    signed = None
    with suppress(ValueError, TypeError, KeyError):
        envelope = ContentInfo.load(data)
        if envelope["content_type"].native == "signed_data":
            signed = envelope["content"]["encap_content_info"]["content"].native
    if isinstance(signed, bytes):
        add_content(message, signed)
    else:
        message.attachments.append(Member("smime.p7m", ENCRYPTED))


def _message(entity: Entity) -> Message:
    message = Message({name: _header(entity, name) for name in HEADERS})
    _add(message, entity)
    return message


def _add(message: Message, entity: Entity) -> None:
    kind = entity.get_content_type()
    if IGNORED_TYPES.fullmatch(kind):
        return
    if kind == "multipart/encrypted":
        message.attachments.append(Member("encrypted.asc", ENCRYPTED))
    elif not entity.is_multipart():
        _add_single(message, entity)
    elif kind in MESSAGE_TYPES:
        inner = _attached_message(entity)
        name = _file_name(entity) or f"{inner.headers['Subject'].strip() or 'message'}.eml"
        message.attachments.append(Member(name, inner))
    elif kind.startswith("message/"):  # a delivery report, whose fields were parsed as headers
        message.bodies.append(Body("\n".join(map(_as_text, _parts(entity)))))
    elif kind == "multipart/alternative":
        _add_alternatives(message, entity)
    else:
        for part in _parts(entity):
            _add(message, part)
        is_open = any(isinstance(each, CloseBoundaryNotFoundDefect) for each in entity.defects)
        if is_open and kind == "multipart/mixed":
            message.attachments.append(Member("the rest of the message", CUT_SHORT))


def _add_alternatives(message: Message, entity: Entity) -> None:
    """Show the last body that has content, as mail programs do, and keep every attachment."""
    bodies: list[Body] = []
    for part in _parts(entity):
        alternative = Message()
        _add(alternative, part)
        message.attachments += alternative.attachments
        if any(map(_has_content, alternative.bodies)):
            bodies = alternative.bodies
    message.bodies += bodies


def _has_content(body: Body) -> bool:
    if body.is_html:
        return "cid:" in body.text or bool(html.html_blocks(body.text))
    return bool(body.text.strip())


def _add_single(message: Message, entity: Entity) -> None:
    kind, name, data = entity.get_content_type(), _file_name(entity), _payload(entity)
    charset = entity.get_content_charset() or ""
    is_body = not name and entity.get_content_disposition() != "attachment"
    if kind in SMIME_TYPES or name.lower() == "smime.p7m":
        add_smime(message, data)
    elif data.startswith(TNEF):
        tnef.add_content(message, data)
    elif is_body and kind == "text/html":
        message.bodies.append(Body(html.decode(data, charset), is_html=True))
    elif is_body and (kind == "text/plain" or kind.startswith("multipart/")):  # without its parts
        message.bodies.append(Body(_unflowed(entity, charsets.decode(data, charset))))
    else:
        if charset and kind in ("text/plain", "text/csv", "text/html") and _is_text(data):
            data = charsets.decode(data, charset).encode("utf-8-sig", "replace")
        content_id, location = _header(entity, "Content-ID"), _header(entity, "Content-Location")
        addresses = (f"cid:{content_id.strip('<> ')}", location)
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        message.attachments.append(Member(name, data, tuple(filter(None, addresses))))


def _is_text(data: bytes) -> bool:
    """Mailers label files of any kind as text."""
    return b"\0" not in data and b"%PDF-" not in data[:1024]


def _unflowed(entity: Entity, text: str) -> str:
    """Undo the line breaks that RFC 3676 allows inside a word."""
    if str(entity.get_param("delsp", "")).lower() != "yes":
        return text
    return re.sub(r"(?m)^(?!>|-- \r?$)(.*) \r?\n", r"\1", text)


def _attached_message(entity: Entity) -> Message:
    inner = _parts(entity)[0]
    if _header(entity, "Content-Transfer-Encoding").lower() == "base64" and not inner.keys():
        with suppress(ValueError):
            return read_message(base64.b64decode(_payload(inner) + b"=="))
    return _message(inner)


def _parts(entity: Entity) -> list[Entity]:
    return [part for part in entity.get_payload() if isinstance(part, Entity)]


def _payload(entity: Entity) -> bytes:
    if encoding := _header(entity, "Content-Transfer-Encoding"):
        # The library decodes nothing if the name has a stray space or semicolon.
        entity.replace_header("Content-Transfer-Encoding", encoding.strip(' ;"'))
    data = entity.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _as_text(entity: Entity) -> str:
    fields = (f"{name}: {_decoded(value)}\n" for name, value in entity.raw_items())
    return "".join(fields) + charsets.decode(_payload(entity))


def _header(entity: Entity, name: str) -> str:
    values = (value for key, value in entity.raw_items() if key.lower() == name.lower())
    return ", ".join(_decoded(value, entity.get_content_charset() or "") for value in values)


def _file_name(entity: Entity) -> str:
    # The library replaces the bytes of a name that is not ASCII, so it gets decoded headers.
    headers = Entity()
    for key, value in entity.raw_items():
        if key.lower() in ("content-disposition", "content-type"):
            headers[key] = _raw_text(value)
    with suppress(ValueError, TypeError):
        return _decoded(headers.get_filename(""))
    return ""


def _raw_text(value: str, charset: str = "") -> str:
    unfolded = re.sub(r"\r?\n", "", str(value))
    return charsets.decode(unfolded.encode(errors="surrogateescape"), charset).strip()


def _decoded(value: str, charset: str = "") -> str:
    """A header's text, from raw bytes and from the encoded words of RFC 2047."""
    return ENCODED_WORDS.sub(lambda words: "".join(_words(words[0])), _raw_text(value, charset))


def _words(encoded: str) -> Iterator[str]:
    try:
        for data, charset in decode_header(encoded):
            yield data if isinstance(data, str) else charsets.decode(data, charset or "")
    except HeaderParseError:
        yield encoded
