"""Stored files as one ZIP, written as it is sent."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.files.storage import default_storage
from django.http import Http404, StreamingHttpResponse

from analysis.writers.zip_buffer import ZipBuffer
from docflow.buckets.parallel import in_parallel
from docflow.core.errors import LostFile
from docflow.core.storage import local_paths
from docflow.invoices import exports
from docflow.jobs import originals
from docflow.jobs.models import Job
from docflow.web.downloads import portable_name, stream

OMISSIONS_FILE = "Not included.txt"
TEXT_SUFFIXES = (".txt", ".json", ".csv", ".html", ".md")
CHUNK_BYTES = 2**18
NO_RESULTS: dict[str, str] = {
    Job.Status.QUEUED: "It is still waiting, so it has no results yet.",
    Job.Status.RUNNING: "It is still running, so it has no results yet.",
    Job.Status.STOPPED: "It is stopped, so it has no results yet.",
    Job.Status.FAILED: "It failed, so it has no results.",
}


Omission = tuple[Job, str]  # with what the job lacks, as a sentence
File = tuple[str, str, bytes | None]  # its name, its local path, and any content that replaces it


class Contents(NamedTuple):
    keys: dict[str, str]  # the storage key for each name in the ZIP
    omissions: list[Omission]


def download_results(job: Job) -> StreamingHttpResponse:
    """For programs: the results alone, under their own names, and no time spent on packing."""
    if not (keys := dict(job.results.values_list("name", "key"))):
        raise Http404
    with originals.reporting_loss():
        paths = list(local_paths(keys.values()))
        for path in paths:
            Path(path).stat()  # a missing file must be an error, not a download that breaks off
    files = _with_corrections(zip(keys, paths, strict=True), {"": job})
    return stream(f"job-{job.pk}-results.zip", _zipped(files))


def contents_of(jobs: list[Job]) -> Contents:
    """For people: a folder for each job, with its results and its original."""
    members = [dict(_members(job)) for job in jobs]
    keys = {name: key for some in members for name, key in some.items()}
    is_stored = dict(zip(keys, in_parallel(default_storage.exists, keys.values()), strict=True))
    omissions = []
    for job, names in zip(jobs, members, strict=True):
        if job.is_batch:
            omissions.append((job, "It is a batch of texts, whose results the Texts page exports."))
        elif job.status in NO_RESULTS:
            omissions.append((job, NO_RESULTS[job.status]))
        if missing := [name.partition("/")[2] for name in names if not is_stored[name]]:
            omissions.append((job, f"Missing from the storage: {', '.join(missing)}."))
    return Contents({name: key for name, key in keys.items() if is_stored[name]}, omissions)


def download_jobs(jobs: list[Job], contents: Contents) -> StreamingHttpResponse:
    name = f"{_folder(jobs[0])}.zip" if len(jobs) == 1 else "jobs.zip"
    omissions = list(contents.omissions)
    paths = _intact_files(jobs, contents.keys, omissions)
    files = _with_corrections(paths, {_folder(job): job for job in jobs})
    return stream(name, _zipped(files, TEXT_SUFFIXES, omissions))


def _with_corrections(paths: Iterable[tuple[str, str]], folders: dict[str, Job]) -> Iterator[File]:
    """Give a job's invoices as they stand now. `folders` has the job of each folder in the ZIP."""
    for name, path in paths:
        folder, _, result = name.rpartition("/")
        current = exports.job_file(folders[folder].pk, result) if folder in folders else None
        yield name, path, current


def _intact_files(
    jobs: list[Job], keys: dict[str, str], omissions: list[Omission]
) -> Iterator[tuple[str, str]]:
    """Each name with its local path. A damaged original shows only now, and joins `omissions`."""
    owners = {_original_name(job): job for job in jobs}
    for name, path in zip(keys, local_paths(keys.values()), strict=True):
        try:
            if (job := owners.get(name)) and job.document:
                originals.verified_path(job.document)
        except LostFile as error:
            omissions.append((owners[name], str(error.strerror)))
        else:
            yield name, path


def _folder(job: Job) -> str:
    return f"{job.pk} {portable_name(job)[0]}"


def _original_name(job: Job) -> str:
    return f"{_folder(job)}/original/{''.join(portable_name(job))}"


def _members(job: Job) -> Iterator[tuple[str, str]]:
    folder = _folder(job)
    for result in job.results.all():
        yield f"{folder}/{result.name}", result.key
    if job.document:
        yield _original_name(job), job.document.key


def _zipped(
    files: Iterable[File],
    packed: tuple[str, ...] = (),
    omissions: Iterable[Omission] = (),
) -> Iterator[bytes]:
    buffer = ZipBuffer()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, path, content in files:
            entry = ZipInfo.from_file(path, name, strict_timestamps=False)
            # Level 0 only copies. Java's ZipInputStream refuses a streamed ZIP_STORED entry.
            entry.compress_type = ZIP_DEFLATED
            entry._compresslevel = 6 if name.endswith(packed) else 0  # type: ignore[attr-defined]
            source = io.BytesIO(content) if content else Path(path).open("rb")  # noqa: SIM115
            with source, archive.open(entry, "w") as target:
                while chunk := source.read(CHUNK_BYTES):
                    target.write(chunk)
                    if len(buffer.held) >= CHUNK_BYTES:
                        yield buffer.drain()
        if note := "".join(f"{job}, {job.file_name}: {why}\r\n" for job, why in omissions):
            archive.writestr(OMISSIONS_FILE, note)
    yield buffer.drain()
