"""An e-mail message, whichever format it came in, and how it is shown."""

import io
from contextlib import suppress
from urllib.parse import unquote

from msgspec import Struct

from ocr import limits
from ocr.convert.content import Block, Paragraph, Picture, Run, Style
from ocr.convert.html import html_blocks
from ocr.convert.plain import text_blocks
from ocr.errors import DocumentError

HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject", "Start", "End")
# A picture in the body that is this many pixels both ways may be a photographed or scanned page,
# so it is read as an attachment.
MIN_PAGE_PICTURE_SIDE = 800


class Member(Struct):
    """A file in a container, a message in a message, or why one cannot be had."""

    name: str
    content: "bytes | Message | DocumentError"
    addresses: tuple[str, ...] = ()  # by which a message's HTML may show it, such as cid:logo


class Body(Struct):
    text: str
    is_html: bool = False


class Message(Struct):
    headers: dict[str, str] = {}
    bodies: list[Body] = []
    attachments: list[Member] = []


def shown(message: Message) -> tuple[list[Block], list[Member]]:
    """The headers and the body, and the attachments that are not pictures in that body."""
    by_address = {address: each for each in message.attachments for address in each.addresses}
    placed: set[int] = set()

    def find_picture(address: str) -> Picture | None:
        member = by_address.get(address) or by_address.get(unquote(address))
        if not (member and isinstance(member.content, bytes) and _fits_in_body(member.content)):
            return None
        placed.add(id(member))
        return Picture(member.name, member.content)

    blocks: list[Block] = []
    for body in message.bodies:
        limits.check_bytes(len(body.text) or 1, limits.MAX_TEXT_BYTES)
        blocks += html_blocks(body.text, find_picture) if body.is_html else text_blocks(body.text)
    attachments = [each for each in message.attachments if id(each) not in placed]
    fields = {name: message.headers.get(name, "") for name in HEADERS}
    fields["Attachments"] = ", ".join(each.name for each in attachments)
    headers: list[Block] = [
        Paragraph([Run(f"{name}: ", Style(bold=True)), Run(" ".join(value.split()))])
        for name, value in fields.items()
        if value.strip()
    ]
    return headers + blocks, attachments


def _fits_in_body(data: bytes) -> bool:
    from PIL import Image

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        size = Image.open(io.BytesIO(data), formats=["JPEG", "PNG", "GIF", "BMP", "WEBP"]).size
        return min(size) < MIN_PAGE_PICTURE_SIDE
    return False
