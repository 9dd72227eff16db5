"""List or install languages: Tesseract's language files for OCR, and spaCy's models."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from analysis.nlp.spacy_models import installed as installed_spacy_models
from docflow.cli import spacy_models
from docflow.cli.downloads import NotInstalled, download, staging
from ocr import languages

SOURCE = "https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0"
CATALOGUE = Path(__file__).with_name("languages.tsv")


class LanguageFile(NamedTuple):
    language: str
    sha256: str


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the languages that are installed or can be")
    install = actions.add_parser("install", help="download languages and check their hashes")
    install.add_argument(
        "codes", nargs="+", metavar="CODE", help="such as spa for reading, or spacy_nl to annotate"
    )


def run(arguments: Namespace) -> int:
    if arguments.action == "list":
        _list(catalogue(), languages.installed())
        _list(spacy_models.catalogue(), installed_spacy_models())
        return 0
    status = 0
    for code in dict.fromkeys(re.findall(r"[^+,\s]+", " ".join(arguments.codes).lower())):
        module = spacy_models.module_for(code)
        try:
            print(f"{code}: {spacy_models.install(module) if module else _install(code)}")
        except NotInstalled as error:
            other_ways = spacy_models.other_ways() if module else _other_ways(code)
            print(f"{code}: error: {error} {other_ways}", file=sys.stderr)
            status = 1
    return status


def catalogue() -> dict[str, LanguageFile]:
    rows = (line.split("\t") for line in CATALOGUE.read_text(encoding="utf-8").splitlines())
    return {code: LanguageFile(name, sha256) for code, name, sha256 in rows}


def _list(known: Mapping[str, Any], installed: Mapping[str, Path]) -> None:
    for code in dict.fromkeys([*installed, *known]):
        language = known[code].language if code in known else ""
        print(f"{code:10}{language:22}{installed.get(code) or 'not installed'}")


def _install(code: str) -> str:
    if path := languages.installed().get(code):
        return f"already installed in {path.parent}"
    if (model := catalogue().get(code)) is None:
        raise NotInstalled("docflow has no hash for this code; see `docflow models list`.")
    folder, name = languages.install_folder(), code + languages.SUFFIX
    data = download(os.environ.get("DOCFLOW_TESSDATA_URL") or SOURCE, name, model.sha256)
    with staging(folder) as temporary:
        (temporary / name).write_bytes(data)
        (temporary / name).replace(folder / name)
    return f"installed in {folder}"


def _other_ways(code: str) -> str:
    return (
        f"You can also install Debian's package tesseract-ocr-{code.replace('_', '-')}, or put "
        f"{code}{languages.SUFFIX} from tessdata_fast in {languages.install_folder()}."
    )
