"""Unpack a file into the documents that it holds, within the limits on containers.

All is unpacked before anything is converted, so a file that is past a limit is refused quickly.
"""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from msgspec import Struct

from ocr import limits
from ocr.convert import archives, message, mime, outlook, tnef
from ocr.convert.content import Block
from ocr.convert.detection import Kind, detect, is_zip, open_zip
from ocr.convert.message import Member, Message
from ocr.document import is_portfolio, open_original
from ocr.errors import DocumentError

Trail = tuple[str, ...]  # the names that lead to a member. It is empty for the file itself
MAX_NAME_LENGTH = 255


class File(Struct):
    trail: Trail
    path: Path
    kind: Kind


class MessageText(Struct):
    trail: Trail
    blocks: list[Block]


class Unpacker:
    def __init__(self, folder: Path, password: str) -> None:
        self._folder, self._password = folder, password
        self._members = self._size = 0
        self._numbers = count()
        self.documents: list[File | MessageText] = []
        self.failures: list[tuple[Trail, DocumentError]] = []
        self.is_container = False
        self.used_password = False

    def add_file(self, path: Path, name: str, trail: Trail = ()) -> None:
        kind = detect(path, name)
        if kind is Kind.ZIP:
            self._add_archive(path, trail)
        elif kind in (Kind.MAIL, Kind.OUTLOOK, Kind.TNEF):
            self._add_mail(path, kind, trail)
        elif kind is Kind.PAGES:
            self._add_pages(path, trail)
        else:
            if kind is Kind.OFFICE and is_zip(path):
                with open_zip(path) as package:
                    self._count(size=sum(entry.file_size for entry in package.infolist()))
            self.documents.append(File(trail, path, kind))

    @contextmanager
    def noting_failure(self, trail: Trail) -> Iterator[None]:
        """Let a member fail without the others. The file itself and the machine may still fail."""
        try:
            yield
        except Exception as error:
            is_machine = isinstance(error, MemoryError) or getattr(error, "errno", None)
            if not trail or is_machine or isinstance(error, limits.ContainerTooLarge):
                raise
            unparsed = DocumentError(
                "damaged_file", f"It cannot be parsed ({type(error).__name__})."
            )
            self.failures.append((trail, error if isinstance(error, DocumentError) else unparsed))

    def _add_archive(self, path: Path, trail: Trail) -> None:
        with open_zip(path) as archive:
            entries = archives.zip_entries(archive)
            if not entries:
                raise DocumentError("empty_file", "The archive holds no file.")
            self._count(len(entries), sum(entry.file_size for entry in entries))
            for entry in entries:
                member = archives.zip_member(archive, entry, self._password)
                self.used_password |= archives.is_locked(entry) and isinstance(
                    member.content, bytes
                )
                self._add_member(member, trail)

    def _add_pages(self, path: Path, trail: Trail) -> None:
        with open_original(path, self._password) as document:
            self.documents.append(File(trail, path, Kind.PAGES))
            if is_portfolio(document):
                with document.as_pdf() as pdf:
                    for member in archives.portfolio_members(pdf):
                        self._count(1, _size(member))
                        self._add_member(member, trail)

    def _add_mail(self, path: Path, kind: Kind, trail: Trail) -> None:
        limits.check_bytes(path.stat().st_size, limits.MAX_MESSAGE_BYTES)
        try:
            messages = _read_mail(path, kind)
        except RecursionError:
            raise limits.ContainerTooLarge("has its parts nested too deeply") from None
        if len(messages) == 1:
            self._add_message(messages[0], trail)
            return
        self._count(len(messages))
        for number, each in enumerate(messages, start=1):
            self._add_member(Member(f"{each.headers['Subject'] or number}.eml", each), trail)

    def _add_message(self, mail: Message, trail: Trail) -> None:
        self.is_container = True
        blocks, attachments = message.shown(mail)
        self._count(len(attachments), sum(map(_size, attachments)))
        self.documents.append(MessageText(trail, blocks))
        for attachment in attachments:
            self._add_member(attachment, trail)

    def _add_member(self, member: Member, outer: Trail) -> None:
        self.is_container = True
        name = _readable(member.name)
        trail = (*outer, name)
        limits.check_container(depth=len(trail))
        with self.noting_failure(trail):
            if isinstance(member.content, DocumentError):
                self.failures.append((trail, member.content))
            elif isinstance(member.content, Message):
                self._add_message(member.content, trail)
            else:
                # Never under its own name, which may be a path to anywhere.
                path = self._folder / f"member-{next(self._numbers)}"
                path.write_bytes(member.content)
                member.content = b""  # which frees its memory
                self.add_file(path, name, trail)

    def _count(self, members: int = 0, size: int = 0) -> None:
        self._members, self._size = self._members + members, self._size + size
        limits.check_container(members=self._members, size=self._size)


def _read_mail(path: Path, kind: Kind) -> list[Message]:
    if kind is Kind.OUTLOOK:
        return [outlook.read_message(path)]
    if kind is Kind.TNEF:
        tnef.add_content(unwrapped := Message(), path.read_bytes())
        return [unwrapped]
    return list(map(mime.read_message, mime.split_mailbox(path.read_bytes())))


def _size(member: Member) -> int:
    return len(member.content) if isinstance(member.content, bytes) else 0


def _readable(name: str) -> str:
    shown = "".join(each if each.isprintable() else " " for each in name)
    return unicodedata.normalize("NFC", " ".join(shown.split()))[-MAX_NAME_LENGTH:] or "attachment"
