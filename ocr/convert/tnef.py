"""Read winmail.dat, in which Outlook wraps a message's body and attachments."""

import logging

from ocr.convert import charsets, html, rtf
from ocr.convert.message import Body, Member, Message
from ocr.errors import DocumentError

logging.getLogger("tnefparse").addHandler(logging.NullHandler())


def add_content(message: Message, data: bytes) -> None:
    try:
        bodies, attachments = _read(data)
    except MemoryError:
        raise
    except Exception:  # the library has no error of its own
        damaged = DocumentError("damaged_file", "It is damaged and cannot be unpacked.")
        message.attachments.append(Member("winmail.dat", damaged))
        return
    # The message around it usually has the same body as plain text.
    if not any(body.text.strip() for body in message.bodies):
        message.bodies += bodies
    message.attachments += attachments


def _read(data: bytes) -> tuple[list[Body], list[Member]]:
    from tnefparse import TNEF
    from tnefparse.properties import MAPI_ATTACH_CONTENT_ID

    parsed = TNEF(data, do_checksum=False)

    def text(value: str | bytes) -> str:
        decoded = value if isinstance(value, str) else charsets.decode(value, parsed.codepage or "")
        return decoded.strip("\0")

    bodies = []
    if body := parsed.htmlbody:
        bodies.append(Body(body if isinstance(body, str) else html.decode(body), is_html=True))
    elif body := parsed.rtfbody:
        bodies.append(Body(rtf.extract(body), rtf.holds_html(body)))
    elif body := parsed.body:
        bodies.append(Body(text(body)))
    attachments = []
    for each in parsed.attachments:
        each._name = text(each._name)  # the library would decode it as UTF-8
        ids = (f"cid:{text(a.data)}" for a in each.mapi_attrs if a.name == MAPI_ATTACH_CONTENT_ID)
        attachments.append(
            Member(text(each.long_filename()) or "attachment", each.data, tuple(ids))
        )
    return bodies, attachments
