"""Things from outside the project that some tests need. A missing one skips, but fails in CI."""

import functools
import importlib
import os
import shutil
from pathlib import Path

import pytest

from analysis import nlp
from ocr import languages

FONT_FOLDERS = ("/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts")


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is not installed, and CI has to run every test")
    pytest.skip(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"the program {name}")


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(f"the Python module {name}")


def language(code):
    return languages.installed().get(code) or missing(f"the language {code}")


def spacy_model():
    """The English module, which loads its model once for all the tests of a process."""
    module = nlp.load("spacy")
    return missing("spaCy with its English model") if nlp.why_unavailable(module) else module


@functools.cache
def font(file_name):
    found = (path for folder in FONT_FOLDERS for path in Path(folder).rglob(file_name))
    return next(found, None) or missing(f"the font {file_name}")
