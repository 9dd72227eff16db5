"""Which files are a watch's to take, and whether watches would pass files round in a loop."""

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
        """Without the folders inside it that take results or have a watch of their own."""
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


def _feeds(giver: "Watch", taker: "Watch", watches: Sequence["Watch"]) -> bool:
    """Real locations are compared, since one folder may be in two buckets."""
    buckets = grants.configured()
    if not (giver.done_folder and giver.is_active and taker.is_active):
        return False
    if giver.bucket not in buckets or taker.bucket not in buckets:
        return False
    moved = f"{grants.location(giver.bucket)}/{giver.done_folder}/original.pdf"
    key = moved.removeprefix(f"{grants.location(taker.bucket)}/")
    return key != moved and Scope.of(taker, watches).covers(key)
