"""List languages, or install Tesseract's tessdata_fast files for the fast reader."""

import hashlib
import os
import re
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from ocr import languages

SOURCE = "https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0"
CATALOGUE = Path(__file__).with_name("languages.tsv")
TIMEOUT = 30
MAX_BYTES = 64 * 2**20  # several times the largest file


class Model(NamedTuple):
    name: str
    sha256: str


class NotInstalled(Exception):
    pass


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the languages that are installed or can be")
    install = actions.add_parser("install", help="download languages and check their hashes")
    install.add_argument("codes", nargs="+", metavar="CODE", help="such as spa or chi_sim")


def run(arguments: Namespace) -> int:
    if arguments.action == "list":
        _list()
        return 0
    status = 0
    for code in dict.fromkeys(re.findall(r"[^+,\s]+", " ".join(arguments.codes).lower())):
        try:
            print(f"{code}: {_install(code)}")
        except NotInstalled as error:
            print(f"{code}: error: {error} {_other_ways(code)}", file=sys.stderr)
            status = 1
    return status


def catalogue() -> dict[str, Model]:
    rows = (line.split("\t") for line in CATALOGUE.read_text(encoding="utf-8").splitlines())
    return {code: Model(name, sha256) for code, name, sha256 in rows}


def _list() -> None:
    known, installed = catalogue(), languages.installed()
    for code in dict.fromkeys([*installed, *known]):
        name = known[code].name if code in known else ""
        print(f"{code:10}{name:22}{installed.get(code, 'not installed')}")


def _install(code: str) -> str:
    if path := languages.installed().get(code):
        return f"already installed in {path.parent}"
    if (model := catalogue().get(code)) is None:
        raise NotInstalled("docflow has no hash for this code; see `docflow models list`.")
    folder, name = languages.install_folder(), code + languages.SUFFIX
    data = _download(name)
    if hashlib.sha256(data).hexdigest() != model.sha256:
        raise NotInstalled("The download does not have the expected SHA-256 hash.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # A running service must never see half of the file.
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            Path(staging, name).write_bytes(data)
            Path(staging, name).replace(folder / name)
    except OSError as error:
        raise NotInstalled(f"Cannot write to {folder}: {error.strerror}.") from error
    return f"installed in {folder}"


def _download(name: str) -> bytes:
    url = f"{(os.environ.get('DOCFLOW_TESSDATA_URL') or SOURCE).rstrip('/')}/{name}"
    try:
        with urlopen(url, timeout=TIMEOUT) as reply:
            return reply.read(MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise NotInstalled(f"Cannot download {url}: {error}.") from error


def _other_ways(code: str) -> str:
    return (
        f"You can also install Debian's package tesseract-ocr-{code.replace('_', '-')}, or put "
        f"{code}{languages.SUFFIX} from tessdata_fast in {languages.install_folder()}."
    )
