"""Keep the files in a former done or output folder from being taken for new ones.

A watch leaves out the folders that watches write to. When such a folder loses that role, the
watch around it starts to cover it, and first marks what it holds as processed.
"""

from itertools import islice

from docflow.buckets import keys
from docflow.buckets.bucket import Bucket
from docflow.core.database import BATCH_ROWS, digest
from docflow.watch import known_files
from docflow.watch.models import Destination, Watch
from docflow.watch.scope import Scope


def record(bucket: Bucket, key: str) -> bool:
    """Remember the done or output folders that hold this new file, and say if there is one."""
    pairs = Watch.objects.filter(bucket=bucket.name).values_list("done_folder", "output_folder")
    folders = {each for pair in pairs for each in pair if each and keys.is_inside(key, each)}
    for folder in folders:
        fields = {"bucket": bucket.name, "folder": folder}
        Destination.objects.get_or_create(fields, digest=digest(f"{bucket.name}/{folder}"))
    return bool(folders)


def record_original(bucket: Bucket, key: str) -> None:
    """Record a moved original. Its done folder may have lost that role since the job began."""
    if not record(bucket, key) and (entry := bucket.stat(key)):
        known_files.mark_processed(bucket, entry)


def mark_former(bucket: Bucket, scope: Scope) -> None:
    """Mark the files of former destinations inside the scope as processed, before any ingest.

    A watch on such a folder itself is exempt, and ingests everything in it.
    """
    for destination in Destination.objects.filter(bucket=bucket.name):
        folder = destination.folder
        if not keys.is_inside(folder, scope.folder) or f"{folder}/".startswith(scope.excluded):
            continue
        entries = (entry for entry in bucket.entries(folder) if scope.covers(entry.key))
        while batch := list(islice(entries, BATCH_ROWS)):
            for entry in known_files.unknown(bucket, batch):
                known_files.mark_processed(bucket, entry)
        if bucket.has_folder(folder):  # or else its share may only be unmounted
            destination.delete()
