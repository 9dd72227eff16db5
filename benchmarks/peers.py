"""Compare docflow with RapidOCR or Tesseract on a folder of images: CPU time and word F1.

Each reads on one thread with its defaults, start-up included. docflow and RapidOCR read the whole
folder in one process, and the `tesseract` command is run once for each image.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.scoring import pages_with_truth, score_pages

RAPIDOCR = """
import os, pathlib, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from rapidocr import RapidOCR

threads = "EngineConfig.onnxruntime.intra_op_num_threads"
read = RapidOCR(params={threads: 1, "Global.log_level": "error"})
out, *images = map(pathlib.Path, sys.argv[1:])
for image in images:
    (out / image.stem).mkdir()
    (out / image.stem / "text.txt").write_text("\\n".join(read(image).txts or ()), "utf-8")
"""
TESSERACT = """
export OMP_THREAD_LIMIT=1
for image; do
    name=${image##*/}
    mkdir "$0/${name%.*}" && tesseract "$image" "$0/${name%.*}/text" quiet || exit
done
"""
PEERS = {"RapidOCR": [sys.executable, "-c", RAPIDOCR], "Tesseract": ["sh", "-c", TESSERACT]}
DOCFLOW = ["-m", "docflow", "process", "--outputs", "text", "--workers", "1", "--out"]


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name, command, pages):
    """Run a command that takes an output folder and images. Returns its CPU seconds a page."""
    with tempfile.TemporaryDirectory() as out:
        before = children_cpu()
        subprocess.run([*command, out, *pages], check=True, stdout=subprocess.DEVNULL)
        seconds = (children_cpu() - before) / len(pages)
        texts = [Path(out, image.stem, "text.txt").read_text("utf-8") for image in pages]
    score = score_pages(pages.values(), texts)
    print(f"{name}: {len(pages)} pages, {seconds:.3f} CPU s a page, {score}")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="page images, each with a truth file")
    parser.add_argument("--peer", choices=PEERS, default="RapidOCR")
    parser.add_argument("--pages", type=int, help="only the first so many (default: all)")
    arguments = parser.parse_args()
    pages = dict(list(pages_with_truth(arguments.folder).items())[: arguments.pages])
    if not pages:
        parser.error(f"{arguments.folder} has no image with a truth file beside it")
    ours = measure("docflow", [sys.executable, *DOCFLOW], pages)
    theirs = measure(arguments.peer, PEERS[arguments.peer], pages)
    print(f"docflow takes {ours / theirs:.2f} of {arguments.peer}'s CPU time")


if __name__ == "__main__":
    main()
