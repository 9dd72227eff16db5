"""Which files a watch covers, and whether watches would move files in a loop."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from docflow.accounts import grants
from docflow.buckets import keys
from docflow.pipeline import folders
from ocr.errors import DocumentError

if TYPE_CHECKING:
    from docflow.watch.models import Watch

# Thumbnails and deleted files, as file servers keep them.
SERVER_FOLDERS = {"@eaDir", "@Recycle", "#recycle", "#snapshot", "$RECYCLE.BIN"}
# What Windows leaves in folders, and the replies that the Enhancer writes under a job's id.
SYSTEM_FILE = re.compile(r"(?i)(^|/)(thumbs\.db|desktop\.ini|[0-9a-f]{64}/[^/]+\.json)$")


@dataclass(frozen=True)
class Scope:
    folder: str
    excluded: tuple[str, ...]
    formats: str = folders.ALL

    @classmethod
    def of(cls, watch: "Watch", watches: Iterable["Watch"]) -> "Scope":
        """The watch's scope, without inner folders that receive results or have their own watch."""
        inner = {
            folder
            for other in watches
            if other.bucket == watch.bucket
            for folder in (other.folder, other.output_folder, other.done_folder)
            if folder and keys.is_inside(folder, watch.folder)
        }
        formats = folders.SCANS if watch.is_enhancer else watch.formats
        return cls(watch.folder, tuple(sorted(f"{folder}/" for folder in inner)), formats)

    def covers(self, key: str) -> bool:
        return not folders.why_skipped(key.rpartition("/")[2], self.formats) and self._reaches(key)

    def why_skipped(self, key: str) -> str:
        """Why a file that someone may have meant for the watch gets no job, if that is so."""
        reason = folders.why_skipped(key.rpartition("/")[2], self.formats)
        is_news = reason in (folders.OTHER_FORMAT, folders.ONLY_SCANS)
        return reason if is_news and self._reaches(key) and not SYSTEM_FILE.search(key) else ""

    def _reaches(self, key: str) -> bool:
        if key.startswith(self.excluded):
            return False
        parts = key[len(self.folder) :].split("/")
        is_hidden = any(part.startswith(".") or part in SERVER_FOLDERS for part in parts)
        return keys.is_inside(key, self.folder) and not is_hidden


def check_no_loop(watch: "Watch", others: Iterable["Watch"]) -> None:
    """Raise if an original that leaves this watch would come back to it through done folders."""
    watches = [watch, *others]
    routes, reached = [[watch]], set()
    for route in routes:
        for index, following in enumerate(watches):
            if index in reached or not _feeds(route[-1], following, watches):
                continue
            if following is watch:
                loop = " → ".join(map(str, [*route, watch]))
                raise DocumentError(
                    "watch_loop",
                    f"The done folders form a loop ({loop}), so files would be processed for "
                    "ever. Choose another done folder.",
                )
            reached.add(index)
            routes.append([*route, following])


def _feeds(source: "Watch", target: "Watch", watches: Sequence["Watch"]) -> bool:
    """Real locations are compared, since one folder may be in two buckets."""
    buckets = grants.configured()
    if not (source.done_folder and source.is_active and target.is_active):
        return False
    if source.bucket not in buckets or target.bucket not in buckets:
        return False
    moved = f"{grants.location(source.bucket)}/{source.done_folder}/original.pdf"
    key = moved.removeprefix(f"{grants.location(target.bucket)}/")
    return key != moved and Scope.of(target, watches).covers(key)
