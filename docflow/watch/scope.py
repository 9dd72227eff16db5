"""Which files a watch covers, and whether watches would move files in a loop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from docflow.accounts import grants
from docflow.buckets import keys
from ocr.errors import DocumentError
from ocr.formats import SUFFIXES

if TYPE_CHECKING:
    from docflow.watch.models import Watch

# Thumbnails and deleted files, as file servers keep them.
SERVER_FOLDERS = {"@eaDir", "@Recycle", "#recycle", "#snapshot", "$RECYCLE.BIN"}


@dataclass(frozen=True)
class Scope:
    folder: str
    excluded: tuple[str, ...]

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
        return cls(watch.folder, tuple(sorted(f"{folder}/" for folder in inner)))

    def covers(self, key: str) -> bool:
        if not key.lower().endswith(SUFFIXES) or key.startswith(self.excluded):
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
