"""Send varied files through a service with one worker, and report its engine's peak memory."""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from benchmarks import scoring
from benchmarks.service import peak_megabytes
from docflow.pipeline.capacity import ENGINE_MEMORY_BYTES, MEGABYTE
from tests.service import Service

SUFFIXES = scoring.IMAGE_SUFFIXES | {".pdf"}
OUTPUTS = "pdf,text,tables,forms,markdown,invoices"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="searched with its subfolders")
    parser.add_argument("--files", type=int, default=600, help="how many to pick at random")
    arguments = parser.parse_args()
    files = sorted(path for path in arguments.folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    files = random.Random(1).sample(files, min(arguments.files, len(files)))
    with tempfile.TemporaryDirectory() as folder, Service(folder, DOCFLOW_WORKERS=1) as service:
        peaks = {file: peak_while_reading(service, file) for file in files}
        (engine,) = service.engines()
        held = engine.memory_info().rss / MEGABYTE
    budget = ENGINE_MEMORY_BYTES // MEGABYTE
    print(f"{len(files)} files: the engine holds {held:.0f} MB afterwards, of {budget} MB budgeted")
    print(f"Peak for a file: median {statistics.median(peaks.values()):.0f} MB; the highest:")
    for file in sorted(peaks, key=peaks.get, reverse=True)[:10]:
        print(f"{peaks[file]:6.0f} MB  {file.relative_to(arguments.folder)}")


def peak_while_reading(service: Service, file: Path) -> float:
    for engine in service.engines():
        Path(f"/proc/{engine.pid}/clear_refs").write_text("5")  # resets the high-water mark
    job = service.api.submit(file.read_bytes(), outputs=OUTPUTS)
    while job["status"] in ("queued", "running"):
        job = service.api.job(job, wait=60)
    return max(map(peak_megabytes, service.engines()), default=0)


if __name__ == "__main__":
    main()
